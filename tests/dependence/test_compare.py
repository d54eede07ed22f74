"""Which pairs changed between two sets of baskets."""

import math
from itertools import combinations

import numpy as np
import polars as pl
import pytest

import punnet as pn
from tests.dependence import naive
from tests.support import spelled


def naive_change(old, new, pair, by_size):
    """The weaker of the two anchors' exact tests on item x item x period."""
    baskets, runs = [*map(set, old), *({*basket, "new"} for basket in new)], []
    for anchor in pair:
        strata = {}
        for basket in baskets:
            strata.setdefault(naive.size_bin(len(basket - {anchor, "new"})) * by_size, []).append(basket)
        runs.append(naive.exact_test(*(naive.table_of(members, (*pair, "new")) for members in strata.values())))
    return max(runs) if runs[0][1] == runs[1][1] else (0.0, None)


@pytest.mark.parametrize("control", ["none", "size"])
@pytest.mark.parametrize("seed", range(1, 5))
def test_against_a_brute_force(seed, control):
    old = naive.planted_baskets(seed, 6, 150) + [["i00", "i01"], ["i02", "i04"], ["i03", "i05"]] * 30
    new = naive.planted_baskets(seed + 9, 6, 120) + [["i00", "i02"], ["i01", "i04"], ["i03", "i05"]] * 30
    tests = {
        pair: naive_change(old, new, pair, control == "size") for pair in combinations([f"i0{i}" for i in range(6)], 2)
    }
    expected = {
        pair: (pytest.approx(log_p), side) for pair, (log_p, side) in tests.items() if log_p <= math.log(0.05 / 15)
    }
    frame = pn.compare(old, new, control=control).to_polars()
    assert expected
    assert {
        tuple(items): (log_p, side) for items, log_p, side in frame["items", "log_p", "direction"].rows()
    } == expected


def test_lifts_counts_and_items_that_came_or_went():
    changes = pn.compare(spelled(ab=25, a=25, b=25, x=25), spelled(ab=50, y=49, z=1))
    row = changes.to_polars().row(0, named=True)
    assert (len(changes), row["items"], row["direction"]) == (1, ["a", "b"], "positive")
    assert (row["old_count"], row["new_count"], row["old_lift"], row["new_lift"]) == (25, 50, 1, 2)
    assert row["p_adjusted"] == pytest.approx(math.exp(naive.exact_test([25, 25, 25, 25, 50, 0, 0, 50])[0]))
    assert (changes.new_items["item"].to_list(), changes.delisted_items["item"].to_list()) == (
        ["y", "z"],
        ["x"],
    )
    assert "a + b met in 25 baskets" in repr(changes)


def test_a_shift_in_basket_sizes_is_no_change():
    random, rates = np.random.default_rng(0), np.linspace(0.05, 0.3, 20)
    old, new = (random.random((6000, 20)) < rates * random.choice(sizes, (6000, 1)) for sizes in ([1.0], [0.2, 3.0]))
    assert len(pn.compare(old, new)) == 0
    assert len(pn.compare(old, new, control="none")) > 100


def lines(baskets, day, names=None):
    frame = pl.DataFrame({"order": [f"{day}/{n}" for n in range(len(baskets))], "day": day, "item": baskets}).explode(
        "item"
    )
    return frame.with_columns(name=pl.col("item").replace(names or {}))


OLD, NEW = spelled(ab=25, a=25, b=25, c=25), spelled(ab=50, c=50)


def test_a_renamed_product_is_the_same_product():
    old, new = (
        pn.read(lines(baskets, "2024-01-01", names), basket="order", item="item", label="name")
        for baskets, names in ((OLD, {"a": "apple"}), (NEW, {"a": "red apple"}))
    )
    changes = pn.compare(old, new)
    assert ["b", "red apple"] in changes.to_polars()["items"].to_list()
    assert changes.new_items.is_empty()


def test_two_date_ranges_of_a_state(tmp_path):
    stream = pn.Stream(period="month")
    stream.update(
        pn.read(
            pl.concat([lines(OLD, "2024-01-15"), lines(NEW, "2024-02-15")]),
            basket="order",
            item="item",
            time="day",
        )
    )
    changes = pn.compare(stream, old_until="2024-01", new_since="2024-02")
    assert changes.to_polars().equals(pn.compare(OLD, NEW).to_polars())
    changes.write(tmp_path / "changes.parquet")
    assert repr(pn.load(tmp_path / "changes.parquet")) == repr(changes)
    with pytest.raises(pn.PunnetError, match="share no period"):
        pn.compare(stream, new_since="2024-02")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("n_buyers", "n_found"), [(1, 0), (40, 1)])
def test_one_shopper_is_no_change(order, n_buyers, n_found):
    """Beside 400 baskets of separate people, 80 more hold the pair."""
    usual = spelled(ab=10, a=50, b=50, c=290)
    people = [*range(400), *(400 + visit % n_buyers for visit in range(80))]
    sides = [
        pn.read(pl.DataFrame({"item": baskets, "who": people[: len(baskets)]}), item="item", customer="who")
        for baskets in (usual, usual + spelled(ab=80))
    ][::order]

    def found(**options):
        return pn.compare(*sides, excluding="c", **options).to_polars()

    assert found().height == n_found
    assert found(min_customers=1)["n_customers"].to_list() == [10 + n_buyers]


def test_nothing_in_common():
    changes = pn.compare([["a", "b"]], [[1, 2]])
    assert (len(changes), changes.new_items.height, changes.delisted_items.height) == (0, 2, 2)


@pytest.mark.parametrize(
    ("new", "options", "words"),
    [
        (None, {}, "two sets of baskets"),
        (NEW, {"old_until": "2024"}, "`where`"),
        (NEW, {"control": "month"}, "auto, size or none"),
    ],
)
def test_refusals(new, options, words):
    with pytest.raises(pn.PunnetError, match=words):
        pn.compare(OLD, new, **options)
