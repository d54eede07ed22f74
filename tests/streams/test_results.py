"""Results from a stream's groups do all that those from baskets do: saved, compared, evaluated, recommended from."""

import polars as pl
import pytest

import punnet as pn
from punnet.cli.app import run
from tests.support import spelled

ORDERS = {"basket": "basket", "item": "item", "time": "date"}
JANUARY_AND_FEBRUARY = {"old_until": "2025-01", "new_since": "2025-02", "new_until": "2025-02"}


@pytest.fixture(scope="module")
def lines():
    return pn.generate(baskets=4000)


@pytest.fixture(scope="module")
def taxonomy(lines):
    return pn.Taxonomy.read(lines, item="item", levels=["department", "aisle"])


@pytest.fixture(scope="module")
def stream(lines, taxonomy):
    return pn.Stream(taxonomy, period="month", **ORDERS).track("gin + tonic water + flour").update(lines)


@pytest.mark.parametrize(
    ("verb", "options"),
    [
        (pn.dependencies, {}),
        (pn.dependencies, {"containing": "flour"}),
        (pn.dependencies, {"target": "flour"}),
        (pn.dependencies, {"excluding": "gin"}),
        (pn.dependencies, {"within": "gin + tonic water + flour"}),
        (pn.itemsets, {"containing": "flour", "min_count": 5}),
        (pn.rules, {"antecedent": "flour", "min_count": 5, "min_confidence": 0}),
    ],
)
def test_a_result_is_saved_whole_and_holds_on_its_own_baskets(tmp_path, lines, taxonomy, stream, verb, options):
    found = verb(stream, **options)
    found.write(tmp_path / "found.parquet")
    loaded = pn.load(tmp_path / "found.parquet")
    assert len(found)
    assert loaded.to_polars().equals(found.to_polars())
    for judged in (loaded.evaluate(stream), loaded.evaluate(pn.read(lines, **ORDERS), taxonomy=taxonomy)):
        assert judged.to_polars().select(pl.col("held") & (pl.col("new_count") == pl.col("old_count"))).min().item()
        assert not judged.to_polars()["held"].has_nulls()


def test_the_command_line_asks_a_state_about_a_target(tmp_path, stream, capsys):
    stream.save(tmp_path / "s.punnet")
    assert run(["dependencies", f"{tmp_path}/s.punnet", "--target", "flour"]) == 0
    assert "base_rate" in capsys.readouterr().out


def test_findings_controlled_for_the_month_need_months(lines, taxonomy, stream):
    with pytest.raises(pn.PunnetError, match="`period` is hour, day or month"):
        pn.dependencies(stream).evaluate(pn.Stream(taxonomy, period="week", **ORDERS).update(lines))


MEATS = pl.DataFrame({"item": [*"shfb"], "class": [*"sssx"]})
"""The class s has an item s."""


@pytest.mark.parametrize("within", [None, "s"])
def test_an_item_does_not_stand_for_the_class_of_its_name(within):
    taxonomy = pn.Taxonomy.read(MEATS, item="item", levels=["class"])
    stream = pn.Stream(taxonomy).update(spelled(sf=5, h=5))
    rules = pn.rules(stream, within=within, min_count=1)
    from_kept = pn.rules(pn.itemsets(stream, within="s", min_count=1))
    for found in (rules, from_kept):
        assert len(found.recommend(["h"], taxonomy=taxonomy)) == 0
        assert found.recommend(["s"], taxonomy=taxonomy).to_polars()["item"].to_list() == ["f"]


def test_letter_case_is_ignored_by_whatever_was_read_so():
    baskets = [["Milk", "Jam"]]
    exact, folded = (pn.rules(pn.read(baskets, ignore_case=flag), min_count=1) for flag in (False, True))
    assert exact.evaluate(pn.Stream(ignore_case=True).update(baskets)).to_polars()["held"].all()
    assert folded.recommend(["MILK"]).to_polars()["item"].to_list() == ["jam"]
    with pytest.raises(pn.PunnetError, match="Did you mean 'Milk'"):
        exact.recommend(["MILK"])
    with pytest.raises(pn.PunnetError, match="`ignore_case`"):
        folded.evaluate(baskets)


@pytest.mark.parametrize("options", [{}, {"excluding": "x"}, {"containing": "h"}, {"containing": "s"}])
def test_every_group_is_compared(tmp_path, options):
    stream = pn.Stream(pn.Taxonomy.read(MEATS, item="item", levels=["class"]), period="month")
    stream.update(spelled(hf=25, h=25, f=25, b=25), time="2025-01-09").update(spelled(hf=50, b=50), time="2025-02-09")
    changes = pn.compare(stream, **JANUARY_AND_FEBRUARY, **options)
    assert changes.to_polars()["group", "items", "old_count", "new_count"].rows() == [("s", ["f", "h"], 25, 50)]
    changes.write(tmp_path / "changes.parquet")
    assert repr(pn.load(tmp_path / "changes.parquet")) == repr(changes)


def test_sides_that_overlap_or_are_empty_are_refused(lines, stream):
    with pytest.raises(pn.PunnetError, match="whole weeks, and both hold 2025-01-27 to 2025-02-02"):
        pn.compare(pn.Stream(period="week", **ORDERS).update(lines), **JANUARY_AND_FEBRUARY)
    with pytest.raises(pn.PunnetError, match="no old baskets"):
        pn.compare(stream, old_until="2020", new_since="2021")
    copy = pn.Stream.from_bytes(stream.to_bytes())
    with pytest.raises(pn.PunnetError, match="in both"):
        pn.compare(stream, copy)
    assert pn.compare(stream, copy, **JANUARY_AND_FEBRUARY).parameters["alpha"] == 0.05


def test_a_side_that_ignores_case_is_not_compared_with_one_that_does_not():
    baskets = spelled(AB=20, A=5, C=20)
    for make in (pn.read, lambda data, **options: pn.Stream(**options).update(data)):
        with pytest.raises(pn.PunnetError, match="Only one side"):
            pn.compare(make(baskets), make(baskets[1:], ignore_case=True))


def test_a_group_that_only_one_side_counted_is_named():
    taxonomy = pn.Taxonomy.read(MEATS, item="item", levels=["class"])
    old, new = pn.Stream(taxonomy).update(spelled(hf=9)), pn.Stream(taxonomy).track("h + b").update(spelled(hb=9))
    assert "Left out 1 group counted on one side only: 'b + h'." in pn.compare(old, new).summary


@pytest.mark.parametrize("items", [["s", "f"], ["s", "x"], ["h", "f"]])
def test_a_named_set_is_counted_in_the_group_that_has_it(items):
    taxonomy = pn.Taxonomy.read(MEATS, item="item", levels=["class"])
    stream = pn.Stream(taxonomy).update(spelled(sf=5, h=3, hb=2, b=7))
    group, cells = {"f": ("s", [12, 0, 0, 5] if "s" in items else [7, 5, 5, 0]), "x": ("(root)", [0, 8, 7, 2])}[
        items[1]
    ]
    table = pn.contingency(stream, items)
    assert table.to_polars()["observed"].to_list() == cells
    assert f"Counted in the group {group!r}." in table.summary


def test_an_item_of_another_group_is_said_to_be_so(stream):
    with pytest.raises(pn.PunnetError, match=r"`containing` names 'gin' \(.*\), which was never counted in the group"):
        pn.itemsets(stream, within="(root)", containing="gin")
    with pytest.raises(pn.PunnetError, match="`items` names 'gni'"):
        pn.contingency(stream, ["gni", "flour"])


SHOP = pl.DataFrame({"sku": [*"abcd"], "department": [*"BBBD"], "aisle": [*"BBCE"]})
"""The department B has an aisle B."""


@pytest.mark.parametrize("scope", [{"level": "aisle"}, {"level": "all"}, {"within": "D", "level": "item"}, {}])
def test_findings_from_baskets_are_rechecked_on_their_own_nodes_of_a_stream(scope):
    baskets = spelled(ab=3, ad=4, c=5, cd=2, ac=1)
    taxonomy = pn.Taxonomy.read(SHOP, item="sku", levels=["department", "aisle"])
    found = pn.itemsets(baskets, taxonomy=taxonomy, min_count=1, **scope)
    judged = found.evaluate(pn.Stream(taxonomy).track("department", "aisle").update(baskets)).to_polars()
    counted = judged.drop_nulls("held")
    assert counted.height
    assert counted["new_count"].to_list() == counted["old_count"].to_list()


def test_a_picked_item_may_hold_the_joiner():
    baskets = [["salt + pepper", "oil"]] * 3 + [["oil"]]
    found = pn.itemsets(pn.Stream().track(["salt + pepper", "oil"]).update(baskets), min_count=1)
    assert found.evaluate(baskets).to_polars()["new_count"].to_list() == found.to_polars()["count"].to_list()


@pytest.mark.parametrize("option", ["excluding", "containing", "antecedent", "consequent"])
@pytest.mark.parametrize("name", ["B", "B > B", "B/C", "d", "D"])
@pytest.mark.parametrize("level", ["all", "item"])
def test_rules_from_kept_itemsets_take_a_class_as_those_from_baskets_do(option, name, level):
    baskets = spelled(ab=3, ad=4, c=5, cd=2, abc=1)
    scope = {"taxonomy": pn.Taxonomy.read(SHOP, item="sku", levels=["department", "aisle"]), "level": level}
    asked = {option: name, "min_count": 1, "min_confidence": 0}
    kept = pn.rules(pn.itemsets(baskets, min_count=1, **scope), **asked)
    assert sorted(kept.to_polars().rows()) == sorted(pn.rules(baskets, **asked, **scope).to_polars().rows())


def test_a_typed_basket_may_name_products_and_classes():
    rows = [(n, sku, f"name of {sku}") for n, basket in enumerate(spelled(ad=6, bd=2, c=5)) for sku in basket]
    lines = pl.DataFrame(rows, ["order", "sku", "name"], orient="row")
    taxonomy = pn.Taxonomy.read(SHOP, item="sku", levels=["department", "aisle"])
    baskets = pn.read(lines, basket="order", item="sku", label="name")
    rules = pn.rules(baskets, taxonomy=taxonomy, level="all", min_count=1)

    def suggested(*basket):
        return rules.recommend(list(basket), taxonomy=taxonomy).to_polars().select("item", "score").rows()

    assert suggested("name of a") == suggested("a") == suggested("a", "B > B") == [("name of d", 1.0)]
    assert suggested("B > B", "nonsense") == suggested("B/B") == suggested("B > B > a") == [("name of d", 1.0)]
    with pytest.raises(pn.PunnetError, match="Did you mean 'name of a'"):
        suggested("naem of a")


@pytest.mark.parametrize("within", ["root", "(root)", "B/B"])
def test_a_group_is_rechecked_however_it_was_spelt(within):
    taxonomy = pn.Taxonomy.read(SHOP.with_columns(sku=pl.Series([*"BbcD"])), item="sku", levels=["department", "aisle"])
    stream = pn.Stream(taxonomy).update(spelled(Bb=3, BD=4, c=5))
    judged = pn.itemsets(stream, within=within, min_count=1).evaluate(stream).to_polars()
    assert judged["new_count"].to_list() == judged["old_count"].to_list()


def test_a_named_set_may_not_leave_open_whether_it_is_of_classes():
    taxonomy = pn.Taxonomy.read(SHOP.with_columns(sku=pl.Series([*"abCd"])), item="sku", levels=["department", "aisle"])
    stream = pn.Stream(taxonomy).update(spelled(aC=3, b=4, d=2))
    with pytest.raises(pn.PunnetError, match="'C', which is ambiguous"):
        pn.contingency(stream, ["B > B", "C"])
    assert pn.contingency(stream, ["B > B", "B > C"]).to_polars()["observed"].to_list() == [2, 4, 0, 3]


def test_groups_are_compared_by_path():
    products = pl.DataFrame({"sku": [*"adfe"], "department": [*"BDDB"], "aisle": [*"CEEE"]})
    taxonomy, wider = (pn.Taxonomy.read(products[:n], item="sku", levels=["department", "aisle"]) for n in (3, 4))
    old, new = pn.Stream(taxonomy).update(spelled(d=50, f=50, a=50)), pn.Stream(wider).update(spelled(df=50, a=100))
    assert pn.compare(old, new).to_polars().select("group", "items").rows() == [("D > E", ["d", "f"])]
    with pytest.raises(pn.PunnetError, match="Only one of these states has a `taxonomy`"):
        pn.compare(old, pn.Stream().update(spelled(df=5)))


@pytest.mark.parametrize(("control", "is_said"), [("size", True), ("none", False)])
def test_size_control_is_said_to_blind_a_group_of_two(control, is_said):
    stream = pn.Stream().track("a + b").update(spelled(ab=50, c=50))
    found = pn.dependencies(stream, within="a + b", control=control)
    assert len(found) == (not is_said)
    assert any(sentence.startswith("In a group of two") for sentence in found.summary) == is_said
