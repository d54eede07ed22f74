"""What the options select, what they refuse, and what the summary says."""

from functools import partial
from itertools import pairwise

import numpy as np
import polars as pl
import pytest

import punnet as pn
from punnet.mining.dependence import climbing, triples
from tests.dependence import naive
from tests.support import spelled

PARITY = naive.baskets_from_cells([25, 0, 0, 25, 0, 25, 25, 0])


@pytest.fixture(scope="module")
def baskets():
    return pn.read(
        [[*basket, *extra] for basket, extra in zip(PARITY * 2, spelled(xy=80, z=120), strict=True)][::-1]
        + spelled(xy=30, z=30, xz=4, r=2)
    )


def said(result, words):
    return any(words in sentence for sentence in result.summary)


def test_two_items_that_only_come_together_go_together():
    frame = pn.dependencies(spelled(ab=50, c=50)).to_polars()
    assert frame.select("items", "direction", "count", "expected", "lift").row(0) == (
        ["a", "b"],
        "positive",
        50,
        25,
        2,
    )


def test_a_parity_is_found_with_none_of_its_pairs():
    found = pn.dependencies(PARITY)
    row = found.to_polars().row(0, named=True)
    assert (len(found), row["items"], row["direction"], row["count"]) == (1, ["a", "b", "c"], "negative", 0)
    assert row["p_adjusted"] == pytest.approx(4 * np.exp(-62.400188353))
    assert row["cells"] == [25, 0, 0, 25, 0, 25, 25, 0]
    assert found.by_size.rows() == [(2, 3, 3, 0, 0, 3), (3, 1, 1, 0, 1, 0)]


@pytest.mark.parametrize(
    ("options", "condition"),
    [
        ({"direction": "negative"}, pl.col("direction") == "negative"),
        ({"min_size": 3}, pl.col("items").list.len() >= 3),
        ({"min_lift": 1.5}, pl.col("lift") >= 1.5),
        ({"containing": "x"}, pl.col("items").list.contains("x")),
        ({"containing": ["x", "z"]}, pl.col("items").list.contains("x") & pl.col("items").list.contains("z")),
        ({"top": 2}, pl.int_range(pl.len()) < 2),
    ],
)
def test_selecting_rows_changes_no_p(baskets, options, condition):
    everything, selected = (
        pn.dependencies(baskets).to_polars(),
        pn.dependencies(baskets, **options).to_polars(),
    )
    assert 0 < selected.height < everything.height
    assert selected.equals(everything.filter(condition))


def test_rows_come_by_log_p_then_labels(baskets):
    rows = pn.dependencies(baskets).to_polars().select("log_p", "items").rows()
    assert rows == sorted(rows)
    assert pn.dependencies(baskets, sort="lift").to_polars()["lift"].is_sorted(descending=True)
    assert pn.dependencies(baskets, sort="p_adjusted").to_polars()["log_p"].is_sorted()
    assert said(pn.dependencies(baskets, top=1), "Kept the best 1")


@pytest.mark.parametrize("options", [{"min_count": 3}, {"min_support": 0.01}, {"excluding": "r"}])
def test_item_filters_set_the_number_of_items(baskets, options):
    found = pn.dependencies(baskets, **options)
    row = found.to_polars().filter(pl.col("items").list.len() == 2).row(-1, named=True)
    assert row["p_adjusted"] == pytest.approx(np.exp(row["log_p"]) * 2 * 15)
    assert said(found, "Left out 1 item")


@pytest.mark.parametrize("data", [[["a", "b"]], [["a"]], [[]], [["a", "b"]] * 9, [["a"], []]])
@pytest.mark.parametrize(
    "options", [{}, {"control": "size"}, {"method": "classic"}, {"correction": "fdr"}, {"max_size": 4}]
)
def test_too_little_data_gives_an_empty_result_of_the_usual_shape(data, options):
    found = pn.dependencies(data, **options)
    assert len(found) == 0
    assert found.to_polars().columns == pn.dependencies(PARITY).to_polars().columns
    assert repr(found)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"alpha": 0.95}, "`alpha` must be a number from 0 to 0.5"),
        ({"alpha": 0}, "`alpha` must be above 0"),
        ({"alpha": None}, "`alpha` must be above 0"),
        ({"method": "apriori"}, "one of exact, classic"),
        ({"max_size": 1}, "at least 2"),
        ({"correction": "fdr", "max_size": 3}, "at most 2"),
        ({"method": "classic", "cell_fraction": 0.25}, "above 0.25"),
        ({"method": "classic", "control": "size"}, "no control"),
        ({"cell_fraction": 0.5}, "give both"),
        ({"control": ["none", "size"]}, "cannot be crossed"),
        ({"control": "month"}, "`time`"),
        ({"control": "store"}, "not a column"),
        ({"containing": "xx"}, "Did you mean 'x'"),
        ({"min_customers": 3}, "`customer`"),
        ({"of": "columns"}, 'layout="table"'),
        ({"sort": "colour"}, "`sort` must be one of"),
        ({"max_results": 1}, "`max_results`.*`min_count`"),
    ],
)
def test_refusals_name_the_cause(baskets, options, words):
    with pytest.raises(pn.PunnetError, match=words):
        pn.dependencies(baskets, **options)


def test_every_column_of_a_result_may_be_sorted_by():
    lines = pn.generate(baskets=300)
    shop = pn.read(lines, basket="basket", item="item", customer="customer", value="quantity * price")
    classes = pn.Taxonomy.read(lines, item="item", levels=["aisle"])
    table = pn.read(lines.select("department", "quantity"), layout="table")
    searches = [
        partial(pn.dependencies, shop, taxonomy=classes, max_size=2),
        partial(pn.dependencies, table, target="department"),
        partial(pn.dependencies, table, of="columns"),
        partial(pn.compare, shop, shop),
    ]
    for search in searches:
        unsorted = search().to_polars()
        for column in unsorted.columns:
            assert len(search(sort=column)) == len(unsorted)


def test_max_results_counts_only_the_rows_asked_for(baskets):
    assert len(pn.dependencies(baskets, top=1, max_results=1)) == 1


@pytest.mark.parametrize("budget", ["PAIR_BUDGET", "COUNTING_BUDGET", "SCREENING_BUDGET"])
def test_the_budget_stops_before_triples_and_says_so_unless_max_size_is_given(monkeypatch, budget):
    monkeypatch.setattr(triples, budget, 0.5)
    found = pn.dependencies(PARITY)
    assert len(found) == 0
    assert said(found, "Did not test triples")
    assert len(pn.dependencies(PARITY, max_size=3)) == 1


def test_the_classic_method_has_a_budget_too(monkeypatch):
    monkeypatch.setattr(climbing, "CELL_BUDGET", 30)
    assert said(pn.dependencies(naive.planted_baskets(0), method="classic"), "Did not test pairs")


def test_a_level_too_large_to_hold_is_refused(monkeypatch):
    monkeypatch.setattr(climbing, "MOST_KEPT_CELLS", 120)
    with pytest.raises(pn.PunnetError, match="`max_size=3`"):
        pn.dependencies(naive.planted_baskets(0), max_size=5)


def test_auto_control_says_what_it_chose_and_why():
    letters = "abcdefghijklmnopq"
    ragged = [list(letters[start : start + start % 4 + 1]) for start in range(17)]
    assert pn.dependencies(ragged).parameters["control"] == ["size"]
    assert said(pn.dependencies([sorted(set(basket) - {"q"}) for basket in ragged]), "only 16 items")
    assert said(pn.dependencies(list(map(list, pairwise(letters)))), "the largest size")


def test_seasons_are_not_substitutes_once_time_is_named():
    random = np.random.default_rng(0)
    orders = [(n, f"2024-{'12' if n % 2 else '07'}-15") for n in range(600)]
    lines = [(n, day, "scarf" if n % 2 else "sun hat") for n, day in orders if random.random() < 0.5]
    lines += [(n, day, "bag") for n, day in orders]
    frame = pl.DataFrame(lines, ["order", "day", "item"], orient="row")
    unaware = pn.dependencies(pn.read(frame, basket="order", item="item"))
    aware = pn.dependencies(pn.read(frame, basket="order", item="item", time="day"))
    assert unaware.to_polars()["direction"].to_list() == ["negative"]
    assert said(unaware, '`time="day"`')
    assert (len(aware), aware.parameters["control"]) == (0, ["month"])


def test_contingency_of_a_set_that_is_not_dependent():
    table = pn.contingency(PARITY, ["b", "a"], control="size")
    assert table.to_polars().select("present", "observed", "expected").rows() == [
        ([], 25, 25),
        (["a"], 25, 25),
        (["b"], 25, 25),
        (["a", "b"], 25, 25),
    ]
    assert (table.phi, table.confidences["confidence"].to_list()) == (0, [0.5] * 8)
    assert table.tests["test"].to_list() == ["exact, controlled for size", "exact", "chi-squared"]
    triple = pn.contingency(PARITY, ["a", "b", "c"])
    assert triple.tests.select("statistic", "degrees_of_freedom").row(1) == (100, 4)
    assert (triple.tests["log_p"][0], triple.confidences) == (pytest.approx(-62.400188353), None)


@pytest.mark.parametrize(
    ("items", "words"), [(["a"], "from 2 to 16"), (["a", "a"], "twice"), (["a", "e"], "`items` names 'e'")]
)
def test_contingency_refusals(items, words):
    with pytest.raises(pn.PunnetError, match=words):
        pn.contingency(PARITY, items)
