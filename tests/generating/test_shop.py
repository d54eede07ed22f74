from itertools import combinations

import polars as pl
import pytest

import punnet as pn
from punnet.generating.catalogue import COMPLEMENTS, SUBSTITUTES, THREE_WAY, products

PLANTED = {
    *((frozenset(pair), "positive") for pair in COMPLEMENTS),
    *((frozenset(pair), "negative") for pair in SUBSTITUTES),
    (frozenset(THREE_WAY), "positive"),
}


def findings(lines, control="auto", **columns):
    found = pn.dependencies(pn.read(lines, basket="basket", item="item", **columns), control=control)
    return {(frozenset(items), way) for items, way in found.to_polars()["items", "direction"].iter_rows()}


@pytest.fixture(scope="module")
def shop():
    return pn.generate()


@pytest.mark.parametrize("columns", [{}, {"time": "date", "customer": "customer"}])
def test_the_default_search_finds_what_was_planted_and_nothing_else(shop, columns):
    assert findings(shop, **columns) == PLANTED


@pytest.mark.parametrize("seed", range(1, 6))
def test_other_seeds_hold_the_same_findings(seed):
    found = findings(pn.generate(seed=seed))
    assert found >= PLANTED
    assert len(found - PLANTED) <= 1


def test_basket_size_misleads_a_search_without_control(shop):
    assert len(findings(shop, control="none")) > 5 * len(PLANTED)


def test_no_pair_of_the_three_way_dependence_is_dependent():
    held = (
        pn.generate(baskets=200_000)
        .group_by("basket")
        .agg((pl.col("item") == item).any().alias(item) for item in THREE_WAY)
    )
    for first, second in combinations(THREE_WAY, 2):
        lift = (held[first] & held[second]).mean() / held[first].mean() / held[second].mean()
        assert lift == pytest.approx(1, abs=0.1)


def test_substitutes_share_an_aisle():
    aisle = dict(products()["item", "aisle"].iter_rows())
    assert all(aisle[first] == aisle[second] for first, second in SUBSTITUTES)


def test_the_lines_are_those_of_a_tidy_export(shop):
    assert not shop.select("basket", "item").is_duplicated().any()
    assert shop.n_unique(["basket", "date", "customer"]) == shop["basket"].n_unique() == 20_000
    assert shop.n_unique(["item", "aisle", "department", "price"]) == shop["item"].n_unique()
    assert shop["basket"].is_sorted()
    assert shop["date"].is_sorted()
    assert shop["date"].dt.month().n_unique() == 12
    assert shop["quantity"].min() == 1
