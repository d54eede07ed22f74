import math
import random

import polars as pl
import pytest

import punnet as pn
from tests.support import data_file, spelled


def shop(seed, count=600, n_items=20):
    rng = random.Random(seed)
    baskets = [{item for item in range(3, n_items) if rng.random() < 0.25} for _ in range(count)]
    for basket in baskets:
        a, b = rng.random() < 0.5, rng.random() < 0.5
        basket |= {item for item, is_in in enumerate([a, b, a != b]) if is_in}
        basket |= {4} if 3 in basket and rng.random() < 0.7 else set()
        basket -= {6} if 5 in basket else set()
    return [sorted(basket) for basket in baskets]


def count(baskets, items):
    return sum(set(items) <= set(basket) for basket in baskets)


def assert_nothing_changed(result, data, **options):
    frame = result.evaluate(data, **options).to_polars()
    assert frame.height == len(result) > 0
    assert frame["held"].all(ignore_nulls=False)
    for old in frame.select("^old_.*$").drop("old_p_adjusted", strict=False):
        new = frame[old.name.replace("old", "new", 1)]
        assert new.to_list() == (pytest.approx(old.to_list()) if old.dtype.is_float() else old.to_list())


@pytest.mark.parametrize("seed", range(3))
def test_rules_and_itemsets_agree_with_plain_counts(seed):
    old, new = shop(seed), [[item for item in basket if item != 4] for basket in shop(seed + 9, 200)]
    rules = pn.rules(old, min_count=36, min_confidence=0.45, max_consequent_size=0).evaluate(new)
    for row in rules.to_polars().to_dicts():
        whole = row["antecedent"] + row["consequent"]
        both, given = count(new, whole), count(new, row["antecedent"])
        assert (row["new_count"], row["new_antecedent_count"]) == (both, given)
        assert row["new_confidence"] == (both / given if given else None)
        assert row["held"] == (both >= 12 and both / given >= 0.45)
        assert row["absent"] == [4] * (4 in whole)
    assert 0 < len(rules.filter(held=True)) < len(rules)
    assert f"{len(rules.filter(held=True))} of {len(rules)} rules held" in " ".join(rules.summary)
    for row in pn.itemsets(old, min_support=0.06).evaluate(new).to_polars().to_dicts():
        assert (row["new_count"], row["held"]) == (count(new, row["items"]), count(new, row["items"]) >= 12)


@pytest.mark.parametrize("control", ["size", "none"])
def test_dependencies_agree_with_their_contingency_tables(control):
    found, new = pn.dependencies(shop(0), control=control), pn.read(shop(1, 90))
    rows = found.evaluate(new).to_polars().to_dicts()
    assert {len(row["items"]) for row in rows} == {2, 3}
    for row in rows:
        test = pn.contingency(new, row["items"], control=control).tests.row(0, named=True)
        assert (row["new_log_p"], row["new_direction"]) == (pytest.approx(test["log_p"]), test["direction"])
        is_significant = math.exp(test["log_p"]) * len(rows) <= 0.05
        assert row["held"] == (is_significant and test["direction"] == row["old_direction"])


def test_a_reversal_does_not_hold_and_an_absent_item_is_named():
    found = pn.dependencies(spelled(ab=50, cd=50), direction="positive")
    checked = found.evaluate(spelled(a=50, bc=50))
    assert checked.to_polars().select("held", "new_direction", "absent").rows() == [
        (False, "negative", []),
        (False, None, ["d"]),
    ]
    assert "now leans the other way" in repr(checked)
    assert "absent: d" in repr(checked)
    assert len(found.filter(count=-1).evaluate([["a"]])) == 0


def test_the_same_baskets_give_the_same_figures(tmp_path):
    baskets = shop(0)
    for result in (
        pn.itemsets(baskets, top=50),
        pn.rules(baskets),
        pn.dependencies(baskets),
        pn.dependencies(baskets, target="3"),
    ):
        result.write(tmp_path / "result.parquet")
        assert_nothing_changed(pn.load(tmp_path / "result.parquet"), baskets)
        assert_nothing_changed(result, pn.Stream().update(baskets))


def test_the_month_is_controlled_again():
    lines = [(n, item, f"2024-0{1 + n % 3}-05") for n, basket in enumerate(shop(0)) for item in basket]
    lines = pl.DataFrame(lines, ["order", "sku", "day"], orient="row")
    dated = pn.read(lines, basket="order", item="sku", time="day")
    found = pn.dependencies(dated)
    assert_nothing_changed(found, dated)
    with pytest.raises(pn.PunnetError, match=r"controlled for size and month.*`time`"):
        found.evaluate(pn.read(lines, basket="order", item="sku"))


def test_items_match_by_code_whatever_their_names():
    def read(skus, names):
        lines = pl.DataFrame({"order": [1, 1], "sku": skus, "name": names})
        return pn.read(lines, basket="order", item="sku", label="name")

    pair = pn.itemsets(read(["1", "2"], ["tea", "milk"]), min_count=1, min_size=2)
    assert_nothing_changed(pair, read(["1", "2"], ["Tea, loose", "Whole milk"]))
    assert_nothing_changed(pair, [[1, 2]])
    assert_nothing_changed(pair, [["tea", "milk"]])
    assert pair.evaluate(read(["1", "3"], ["tea", "milk"])).to_polars()["absent"].to_list() == [["milk"]]


def test_tables_targets_and_bins():
    path = data_file("tables/titanic.csv")
    table = pn.read(path, target="Survived")
    for options in {"target": "Survived"}, {"of": "columns"}, {}:
        assert_nothing_changed(pn.dependencies(table, **options), table)
    halves = ["PassengerId <= 450", "PassengerId > 450"]
    old, new = (pn.read(path, layout="table", columns=["Age", "Pclass"], where=half) for half in halves)
    with pytest.raises(pn.PunnetError, match=r"'Age' was cut into other bins.*`bins`"):
        pn.itemsets(old).evaluate(new)
    with pytest.raises(pn.PunnetError, match="other bins"):
        pn.rules(old, min_count=5).recommend(new)
    assert pn.itemsets(old, excluding="Age").evaluate(new).to_polars()["new_count"].sum() == 441
    edges = {"Age": [18, 40]}
    old, new = (pn.read(path, layout="table", columns=["Pclass"], bins=edges, where=half) for half in halves)
    assert_nothing_changed(pn.itemsets(old), old)
    assert pn.itemsets(old).evaluate(new).to_polars()["absent"].list.len().sum() == 0


@pytest.fixture(scope="module")
def groceries():
    catalogue = data_file("shops/groceries_taxonomy.csv")
    item, *levels = pl.read_csv(catalogue, n_rows=0).columns
    taxonomy = pn.Taxonomy.read(catalogue, item=item, levels=levels[::-1])
    return pn.read(data_file("shops/groceries.csv")), taxonomy, levels[0]


def test_classes_of_a_taxonomy(groceries):
    baskets, taxonomy, level = groceries
    for scope in {"level": level}, {"level": "all"}, {"within": "dairy produce"}:
        found = pn.dependencies(baskets, taxonomy=taxonomy, max_size=2, **scope)
        assert_nothing_changed(found, baskets, taxonomy=taxonomy)
        with pytest.raises(pn.PunnetError, match="`taxonomy`"):
            found.evaluate(baskets)


def test_a_class_left_with_one_child_is_still_counted():
    catalogue = pl.DataFrame({"sku": list("abc"), "aisle": list("XXY")})
    taxonomy = pn.Taxonomy.read(catalogue, item="sku", levels=["aisle"])
    found = pn.itemsets(spelled(a=1, bc=1), min_count=1, max_size=1, taxonomy=taxonomy, level="all")
    checked = found.evaluate(spelled(a=3), taxonomy=taxonomy)
    assert sorted(checked.to_polars().select("items", "new_count").rows()) == [
        (["X"], 3),
        (["a"], 3),
        (["b"], 0),
        (["c"], 0),
    ]


def test_streams_on_either_side(groceries):
    baskets, taxonomy, _ = groceries
    stream = pn.Stream(taxonomy).update(baskets)
    for result in (
        pn.rules(stream, min_count=50, min_confidence=0.3),
        pn.dependencies(stream, max_size=2),
        pn.itemsets(stream, within="dairy produce", min_count=20),
        pn.itemsets(stream, containing="whole milk", min_count=20),
    ):
        assert_nothing_changed(result, stream)
        assert_nothing_changed(result, baskets, taxonomy=taxonomy)
    checked = pn.itemsets(baskets, min_count=20).evaluate(stream)
    counted = checked.filter(pl.col("held").is_not_null()).to_polars()
    assert 0 < counted.height < len(checked)
    assert counted["old_count"].to_list() == counted["new_count"].to_list()
    assert "could not be rechecked" in checked.summary[-1]


def test_a_range_of_a_stream():
    stream = pn.Stream(period="month")
    stream.update(spelled(ab=5), time="2024-01-10").update(spelled(a=5), time="2024-02-10")
    rules = pn.rules(stream, until="2024-01-31", min_count=1, antecedent="a")
    checked = rules.evaluate(stream, since="2024-02-01").to_polars()
    assert checked.select("held", "new_antecedent_count", "absent").rows() == [(False, 5, ["b"])]
    with pytest.raises(pn.PunnetError, match="no baskets"):
        rules.evaluate(stream, since="2025-01-01")
    with pytest.raises(pn.PunnetError, match="no baskets"):
        rules.evaluate([])


def test_a_group_of_pair_counts_rechecks_only_what_it_can():
    rng = random.Random(0)
    baskets = [[*rng.sample(range(3, 60), rng.randint(4, 12)), *range(3 * (row % 2))] for row in range(60_000)]
    stream = pn.Stream(memory_mb=1).update(baskets)
    assert stream.groups()[0][1].pairs_only
    checked = pn.itemsets(baskets, min_support=0.4).evaluate(stream).to_polars()
    assert sorted(zip(checked["items"].list.len(), checked["held"], checked["new_count"], strict=True)) == [
        *[(1, True, 30_000)] * 3,
        *[(2, True, 30_000)] * 3,
        (3, None, None),
    ]
    for control, held in ("none", True), ("size", None):
        found = pn.dependencies(baskets[:2000], control=control, max_size=2, containing=0, direction="positive")
        assert found.evaluate(stream).to_polars()["held"].to_list() == [held] * 2
