"""The page as its reader meets it."""

import csv
import io

import polars as pl

import punnet as pn
from punnet.api.reporting import report_on
from tests.support import spelled

NAMES = "#rows td:first-child > button:first-child"


def names(page):
    return page.locator(NAMES).all_text_contents()


def column(page, title):
    place = page.locator("#head th").all_text_contents().index(title) + 1
    texts = page.locator(f"#rows td:nth-child({place})").all_text_contents()
    return [float(text.replace(",", "").replace("never", "0").rstrip("x%")) for text in texts]


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    return list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))


def test_it_opens_with_the_answer_and_a_finding_shows_its_table(visit, shop_page, shop, taxonomy):
    found = pn.dependencies(shop, taxonomy=taxonomy, level="all").to_polars()
    best = found.filter(pl.col("inherited_from").is_null(), direction="positive").row(0, named=True)
    page = visit(shop_page)
    first = page.locator("#answer li").first.inner_text()
    assert " + ".join(best["items"]) in first
    assert f"{best['count']} baskets, where {best['expected']:.0f} would be expected" in first
    assert f"customers: {best['n_customers']}" in first
    assert "Read 4,000 baskets" in page.inner_text("#summary")

    page.locator("#answer button").first.press("Enter")
    cells = page.locator("#detail .heatmap-label text").all_text_contents()
    assert f"{best['count']}expected{best['expected']:.0f}" in cells
    assert sorted(int(cell.split("expected")[0].replace(",", "")) for cell in cells) == sorted(best["cells"])
    # White must mean chance, whatever the range of the figure's own lifts.
    scales = page.eval_on_selector_all(
        ".contingency, div.heatmap", "plots => plots.map(p => [p._fullData[0].zmin, p._fullData[0].zmax])"
    )
    assert scales == [[-3, 3], [-3, 3]]
    page.keyboard.press("Escape")
    assert page.is_hidden("#detail")


def test_search_filters_sorting_and_download_agree(visit, shop_page):
    page = visit(shop_page)
    page.fill("#search", "SPAGH")
    assert "pasta sauce + spaghetti" in names(page)
    assert all("spaghetti" in name for name in names(page))
    page.fill("#search", "")
    page.select_option("#direction", "apart")
    assert "oat milk vs whole milk (substitutes)" in names(page)
    assert max(column(page, "lift")) < 1

    page.click("#tabs >> text=Rules")
    everything = downloaded(page)
    for label, value in (("Lift from", "2"), ("Support from, %", "1.5"), ("Confidence from, %", "40")):
        page.get_by_label(label).fill(value)
    wanted = [
        row
        for row in everything
        if float(row["lift"]) >= 2 and float(row["support"]) >= 0.015 and float(row["confidence"]) >= 0.4
    ]
    assert 1 < len(wanted) < len(everything)
    assert downloaded(page) == wanted
    page.click("#head >> text=confidence")
    falling = column(page, "confidence")
    assert falling == sorted(falling, reverse=True)
    assert falling[0] == round(100 * max(float(row["confidence"]) for row in wanted), 1)
    page.click("#head >> text=confidence")
    assert column(page, "confidence") == sorted(column(page, "confidence"))


def test_a_rule_and_its_reverse_show_once_until_unfolded(visit, shop_page):
    page = visit(shop_page)
    page.click("#tabs >> text=Rules")
    page.fill("#search", "gin tonic")
    both = {"gin => tonic water", "tonic water => gin"}
    assert len(both & set(names(page))) == 1
    page.locator(".unfold").first.click()
    assert both <= set(names(page))


def test_drilling_down_leads_from_a_department_to_what_a_product_goes_with(visit, shop_page):
    page = visit(shop_page)
    n_all = len(downloaded(page))
    for name in ("chilled", "milk and cream", "oat milk"):
        page.locator("#children button", has_text=name).press("Enter")
        assert page.inner_text("#trail strong") == name
    assert "whole milk" in page.locator("#partners .apart button").all_text_contents()
    assert all("oat milk" in name for name in names(page))
    page.click("#trail >> text=Everything")
    assert len(downloaded(page)) == n_all

    page.locator(".network .annotation", has_text="spaghetti").locator("rect.bg").click(force=True)
    assert page.inner_text("#trail strong") == "spaghetti"
    page.fill("#item", "Tonic Water")
    page.press("#item", "Enter")
    assert "gin" in page.locator("#partners .together button").all_text_contents()


def test_a_narrow_screen_needs_no_sideways_scrolling_of_the_page(visit, shop_page):
    page = visit(shop_page)
    page.set_viewport_size({"width": 360, "height": 700})
    page.click("#tabs >> text=Rules")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_names_stay_text_in_the_page_its_figures_and_its_download(visit, tmp_path):
    tag, formula = "</script><img src=x onerror=alert(1)>", "=1+1"
    others = ["<b>$x$</b>", "%{z} &amp;", "<!--", '@a,"b"']
    groups = [[tag, formula], others[:2], others[2:], [tag], *([f"filler {n}"] for n in range(4))]
    report_on([group for group in groups for _ in range(40)], tmp_path / "a.html", tag, control="none")
    page = visit(tmp_path / "a.html")
    assert page.title() == page.inner_text("h1") == tag
    assert f"{tag} + {formula}" in names(page)
    boxes = "".join(page.locator(".network .annotation-text").all_text_contents()).replace(" ", "")
    assert all(name.replace(" ", "") in boxes for name in [tag, formula, *others])
    page.locator(NAMES, has_text=formula).first.click()
    assert formula in page.inner_text("#detail-name")
    assert page.locator("img, b, #figures a").count() == 0
    page.click("#close")

    page.click("#tabs >> text=Rules")
    rows = downloaded(page)
    assert {f"'{formula}", tag, f"'{others[3]}"} <= {row["antecedent"] for row in rows}
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row.values())


def test_a_state_shows_a_rules_course(visit, stream, tmp_path):
    report_on(stream, tmp_path / "a.html", None)
    page = visit(tmp_path / "a.html")
    page.click("#tabs >> text=Rules")
    page.fill("#search", "bathroom")
    assert any("shampoo" in name for name in names(page))
    page.fill("#search", "")
    page.click("#children >> text=pantry")
    page.click("#children >> text=baking")
    page.locator(NAMES, has_text="yeast").first.click()
    assert page.locator("#detail .course .scatterlayer .point").count() == 2 * 12


def test_every_other_kind_of_result_has_a_page(visit, shop, tmp_path):
    table = pl.DataFrame({"sky": ["grey", "blue", "pink"] * 50, "coat": ["yes", "no", "no"] * 50})
    rows = pn.read(table, layout="table")
    expected = {
        "No dependencies found.": pn.dependencies([["a", "b"], ["b", "c"], ["a", "c"]]),
        "What bears on coat": pn.dependencies(rows, target="coat"),
        "Related columns": pn.dependencies(rows, of="columns"),
        "Which sets are commonest?": pn.itemsets(shop, min_support=0.05),
        "Observed against expected": pn.contingency(shop, ["gin", "tonic water"]),
    }
    for number, (words, result) in enumerate(expected.items()):
        result.report(tmp_path / f"{number}.html")
        page = visit(tmp_path / f"{number}.html")
        assert words in page.inner_text("body")
        assert bool(names(page)) == page.is_visible("#listing") == bool(len(result))
        page.close()


def test_a_typed_name_is_not_found_in_the_middle_of_a_word(visit, tmp_path):
    baskets = [["female guest", "tea"], ["male guest", "jam"]] * 40
    report_on(baskets, tmp_path / "a.html", None, control="none")
    page = visit(tmp_path / "a.html")
    for tab, sides in (("Together and apart", 2), ("Rules", 1)):
        page.click(f"#tabs >> text={tab}")
        page.fill("#item", "male")
        page.press("#item", "Enter")
        assert page.inner_text("#trail strong") == "male guest"
        # Rules are not searched for what keeps apart, so they must not claim that nothing does.
        assert page.locator("#partners > .together, #partners > .apart").count() == sides


def test_a_change_is_found_by_its_items_code(visit, tmp_path):
    def read(baskets):
        rows = [(n, f"code-{item}", item) for n, basket in enumerate(baskets) for item in basket]
        return pn.read(pl.DataFrame(rows, [*"bcn"], orient="row"), basket="b", item="c", label="n")

    old, new = read(spelled(ab=40, a=40, b=40, c=40)), read(spelled(ab=80, c=80))
    pn.compare(old, new, control="none").report(tmp_path / "a.html")
    page = visit(tmp_path / "a.html")
    page.fill("#search", "code-b")
    assert names(page) == ["a + b"]


def test_a_course_is_drawn_for_items_that_are_integers(visit, tmp_path):
    catalogue = pl.DataFrame({"item": [1, 2, 3], "class": [*"xxy"]})
    stream = pn.Stream(pn.Taxonomy.read(catalogue, item="item", levels=["class"]), period="month")
    for day in ("2025-01-01", "2025-02-01"):
        stream.update([[1, 2], [3]] * 40, time=day)
    report_on(stream, tmp_path / "a.html", None)
    page = visit(tmp_path / "a.html")
    page.click("#tabs >> text=Rules")
    page.locator(NAMES, has_text="1").first.click()
    assert page.locator("#detail .course .scatterlayer .point").count() == 2 * 2
