from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import punnet as pn
from punnet.mining.itemsets import search, threshold, units
from tests.itemsets.naive import best_order, listed, naive_itemsets, random_baskets, random_constraints
from tests.support import weighted_baskets

KINDS = ["all", "closed", "maximal"]


@pytest.fixture(autouse=True)
def pack_small_inputs(monkeypatch):
    """So that baskets of few items start from bitmaps, as they would if there were many baskets."""
    monkeypatch.setattr(units, "_WORTH_PACKING", 0)


@pytest.mark.parametrize("kind", KINDS)
def test_equals_brute_force(kind):
    for seed in range(70):
        rng = np.random.default_rng(seed)
        baskets = random_baskets(rng)
        options = random_constraints(rng, baskets)
        found = listed(pn.itemsets(baskets, kind=kind, **options))
        assert sorted(found) == sorted(naive_itemsets(baskets, kind=kind, **options).items()), (seed, options)


@pytest.mark.parametrize("kind", KINDS)
def test_pausing_and_growing_change_nothing(kind, monkeypatch):
    cases = [random_baskets(np.random.default_rng(seed)) for seed in range(15)]
    expected = [listed(pn.itemsets(baskets, min_count=1, kind=kind)) for baskets in cases]
    monkeypatch.setattr(search, "_TRAIL_STEPS", 3)
    monkeypatch.setattr(search, "_FIRST_WORDS", 1)
    assert [listed(pn.itemsets(baskets, min_count=1, kind=kind)) for baskets in cases] == expected


def wide_dense_baskets(n_rare):
    """Enough distinct rows and sets that levels are repacked, and the count of every set of 14 items."""
    rng = np.random.default_rng(n_rare)
    held = rng.random((9000, 14)) < np.linspace(0.55, 0.97, 14)
    held[:, 3] |= held[:, 0] & held[:, 1]
    weights = rng.integers(1, 4, len(held))
    counts = np.bincount(held @ (1 << np.arange(14)), weights, 1 << 14).astype(int).reshape([2] * 14)
    for axis in range(14):
        counts = np.flip(np.flip(counts, axis).cumsum(axis), axis)
    lists = [np.flatnonzero(row).tolist() for row in held]
    return weighted_baskets(lists + [[100 + i] for i in range(n_rare)], [*weights, *[900] * n_rare]), counts.ravel()


@pytest.mark.parametrize("n_rare", [0, 70])
@pytest.mark.parametrize("kind", KINDS)
def test_repacked_levels_count_right(kind, n_rare):
    baskets, counts = wide_dense_baskets(n_rare)
    expected = {(100 + i,): 900 for i in range(n_rare)}
    for mask in np.flatnonzero(counts >= 600)[1:].tolist():
        wider = max((counts[mask | 1 << i] for i in range(14) if not mask >> i & 1), default=0)
        if kind == "all" or wider < (counts[mask] if kind == "closed" else 600):
            expected[tuple(i for i in range(14) if mask >> i & 1)] = counts[mask]
    found = listed(pn.itemsets(baskets, min_count=600, kind=kind, threads=1))
    assert sorted(found) == sorted(expected.items())
    assert listed(pn.itemsets(baskets, min_count=600, kind=kind, threads=7)) == found


@pytest.mark.parametrize("litter", [2**63 - 1, -(2**63), -1, 0, 2])
def test_what_memory_held_before_changes_nothing(litter, monkeypatch):
    baskets, _ = wide_dense_baskets(0)
    expected = listed(pn.itemsets(baskets, min_count=600, kind="closed"))
    empty = np.empty

    def littered(shape, dtype=float):
        return empty(shape, dtype) if dtype is not np.int64 else np.zeros(shape, dtype) + litter

    monkeypatch.setattr(np, "empty", littered)
    found = pn.itemsets(baskets, min_count=600, kind="closed")
    monkeypatch.undo()
    assert listed(found) == expected


@pytest.mark.parametrize("weight", [1, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_very_sparse_levels_count_right(kind, weight):
    """Two staples beside thousands of rare items: bitmaps would be nearly empty two levels down."""
    rng = np.random.default_rng(1)
    lists = [[0, 1, 2, 3 + i % 1500, 2000 + rng.integers(800)][rng.integers(3) :] for i in range(6000)]
    baskets = weighted_baskets([list(map(int, items)) for items in lists], rng.integers(1, weight + 1, 6000))
    for options in ({}, {"containing": [1]}):
        found = listed(pn.itemsets(baskets, min_count=2, kind=kind, **options))
        assert sorted(found) == sorted(naive_itemsets(baskets, 2, kind, **options).items())


@pytest.mark.parametrize("kind", KINDS)
def test_order_does_not_depend_on_threads(kind):
    for seed in range(20):
        baskets = random_baskets(np.random.default_rng(seed))
        one, many = (listed(pn.itemsets(baskets, min_count=1, kind=kind, threads=n)) for n in (1, 6))
        assert one == many


@pytest.mark.parametrize("kind", ["all", "closed"])
def test_top_needs_no_threshold(kind, monkeypatch):
    monkeypatch.setattr(threshold, "WORKING_ROWS", 1)
    for seed in range(40):
        rng = np.random.default_rng(seed)
        baskets, top = random_baskets(rng), int(rng.choice([1, 3, 20, 200]))
        options = random_constraints(rng, baskets)
        if seed % 2:
            del options["min_count"]
        expected = best_order(naive_itemsets(baskets, kind=kind, **options))
        found = pn.itemsets(baskets, kind=kind, top=top, **options)
        assert listed(found) == expected[:top], seed
        splits_tie = len(expected) > top and expected[top][1] == expected[top - 1][1]
        assert ("splits a tie" in " ".join(found.summary)) == splits_tie, seed


def test_pair_counts_with_negative_weights():
    # Three baskets of abc and two of ab, told as pairs; the singles take back what was counted twice.
    lists, weights = ["ab", "ac", "bc", "a", "b", "c", ""], [5, 3, 3, -3, -3, -3, 3]
    baskets = replace(weighted_baskets(lists, weights), pairs_only=True)
    found = pn.itemsets(baskets, min_count=1)
    assert dict(listed(found)) == naive_itemsets(weighted_baskets(["abc", "ab"], [3, 2]), max_size=2)
    assert "stopped at two items" in found.summary[-1]
    assert len(pn.rules(baskets, min_count=1, consequent="c")) == 2
    for options in ({"max_size": 3}, {"min_size": 3}, {"kind": "closed"}):
        with pytest.raises(pn.PunnetError, match="only pair counts"):
            pn.itemsets(baskets, min_count=1, **options)


def test_pair_counts_of_one_long_basket():
    lists = [*combinations(range(200), 2), *([i] for i in range(200)), []]
    weights = [1] * 19_900 + [-198] * 200 + [19_701]
    found = pn.itemsets(replace(weighted_baskets(lists, weights), pairs_only=True), min_count=1)
    assert dict(listed(found)) == dict.fromkeys(map(tuple, lists[:-1]), 1)


@pytest.mark.parametrize("n_others", [0, 70])
def test_huge_weights(n_others):
    lists = [[0, 1, 2], [0, 1], [1, 2], *([3 + i] for i in range(n_others))]
    baskets = weighted_baskets(lists, [2**60 + 1, 2**59 - 1, 7, *[1] * n_others])
    assert dict(listed(pn.itemsets(baskets, min_count=1))) == naive_itemsets(baskets)
