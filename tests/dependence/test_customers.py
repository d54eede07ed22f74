"""Customers and money behind a finding."""

import math
from collections import Counter

import numpy as np
import polars as pl
import pytest

import punnet as pn
from tests.dependence import naive
from tests.support import spelled


def read(baskets, customers, **options):
    lines = pl.DataFrame({"order": range(len(baskets)), "who": customers, "item": baskets}).explode("item")
    lines = lines.with_columns(price=pl.col("item").str.len_chars() + pl.col("order") % 2)
    return pn.read(lines, basket="order", item="item", customer="who", **options)


def sets_of(result):
    return {tuple(items) for items in result.to_polars()["items"]}


BACKGROUND = spelled(a=10, b=10, c=200)


@pytest.mark.parametrize(
    ("buyers", "n_customers", "kept"),
    [
        ([1] * 30, 1, False),
        ([1, 2, 3, 4] * 8, 4, False),
        ([1] * 26 + [2, 3, 4, 5], 5, False),
        ([1, 2, 3, 4, 5] * 6, 5, True),
        ([None] * 30, 30, True),
    ],
)
def test_one_shopper_is_not_a_pattern(buyers, n_customers, kept):
    baskets = read(spelled(ab=len(buyers)) + BACKGROUND, buyers + list(range(100, 100 + len(BACKGROUND))))
    assert (("a", "b") in sets_of(pn.dependencies(baskets, alpha=0.001))) == kept
    unfiltered = pn.dependencies(baskets, min_customers=1, containing=["a", "b"]).to_polars()
    assert unfiltered["n_customers"].to_list() == [n_customers]


def test_favourites_that_coincide_by_chance_are_not_a_pattern():
    tastes = ["ab"] * 12 + ["a"] * 8 + ["b"] * 8 + ["c"] * 12
    baskets = [[*taste, "z"] for taste in tastes for _ in range(40)]
    loyal, strangers = np.repeat(range(len(tastes)), 40), range(len(baskets))
    assert ("a", "b") in sets_of(pn.dependencies(read(baskets, strangers)))
    assert ("a", "b") not in sets_of(pn.dependencies(read(baskets, loyal)))


def design_effect(baskets, customers, items):
    same_customer = np.equal.outer(customers, customers) & ~np.eye(len(baskets), dtype=bool)
    product = 1
    for item in items:
        held = np.array([item in basket for basket in baskets])
        product *= np.clip(np.outer(held - held.mean(), held - held.mean())[same_customer].mean() / held.var(), 0, 1)
    return 1 + same_customer.sum() / len(baskets) * product


@pytest.mark.parametrize("control", ["none", "size"])
@pytest.mark.parametrize("seed", range(6))
def test_against_a_brute_force(seed, control):
    baskets = [basket for basket in naive.planted_baskets(seed, 6, 160) if basket]
    customers = np.minimum(np.random.default_rng(seed).geometric(0.2, len(baskets)), 12).tolist()
    everything = pn.dependencies(read(baskets, customers), control=control, min_customers=1, alpha=0.3)
    expected = set()
    rows = everything.to_polars()["items", "direction", "n_customers", "log_p"].rows()
    for items, direction, n_customers, first_log_p in rows:
        cells = [
            cell
            for cell in range(1, 2 ** len(items))
            if (len(items) - cell.bit_count()) % 2 == (direction == "negative")
        ]
        buyers = [
            Counter(who for b, who in zip(baskets, customers, strict=True) if naive.table_of([b], items)[cell])
            for cell in cells
        ]
        assert n_customers == min(map(len, buyers))
        _, heaviest = min((-count / cell.total(), str(who)) for cell in buyers for who, count in cell.items())
        rest = [set(basket) for basket, who in zip(baskets, customers, strict=True) if str(who) != heaviest]
        controlled = control == "size" and len(items) == 2
        log_p, side = (
            naive.controlled_test(rest, items)[:2] if controlled else naive.exact_test(naive.table_of(rest, items))
        )
        threshold = math.log(0.3) - everything.parameters["log_divisors"][str(len(items))]
        beyond_habit = first_log_p <= threshold * design_effect(baskets, customers, items)
        if n_customers >= 5 and log_p <= threshold and side == direction and beyond_habit:
            expected.add(tuple(items))
    assert sets_of(pn.dependencies(read(baskets, customers), control=control, alpha=0.3)) == expected


def test_a_pair_carries_the_revenue_beyond_what_was_expected():
    baskets = [["tea", "scone"]] * 40 + [["coffee"]] * 60
    found = pn.dependencies(read(baskets, range(100), value="price"), sort="extra_value").to_polars()
    assert found["items", "extra_value"].rows() == [
        (["scone", "tea"], pytest.approx((40 - 16) * 9)),
        (["coffee", "tea"], pytest.approx(-24 * (6.5 + 3.5))),
        (["coffee", "scone"], pytest.approx(-24 * (6.5 + 5.5))),
    ]
