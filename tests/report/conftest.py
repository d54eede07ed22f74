"""One headless browser, and pages in it that must stay silent and offline."""

import shutil

import pytest

import punnet as pn
from punnet.api.reporting import report_on


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    if not (program := shutil.which("chromium")):
        pytest.skip("there is no chromium to open the page in")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails on a console error, an alert, or any request but for the page itself."""
    context, faults = browser.new_context(viewport={"width": 1200, "height": 900}, offline=True), []
    context.set_default_timeout(120_000)

    def opened(path):
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url != path.as_uri() and faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield opened
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def lines():
    return pn.generate(baskets=4_000)


@pytest.fixture(scope="module")
def shop(lines):
    return pn.read(lines, basket="basket", item="item", customer="customer", value="quantity * price")


@pytest.fixture(scope="module")
def taxonomy(lines):
    return pn.Taxonomy.read(lines, item="item", levels=["department", "aisle"])


@pytest.fixture(scope="module")
def shop_page(shop, taxonomy, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "shop.html"
    report_on(shop, path, None, taxonomy=taxonomy)
    return path


@pytest.fixture(scope="module")
def stream(lines, taxonomy):
    return pn.Stream(taxonomy, basket="basket", item="item", time="date", period="month").update(lines)
