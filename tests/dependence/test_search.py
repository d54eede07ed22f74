"""The whole search against a brute force."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy import stats

import punnet as pn
from punnet.mining.dependence import climbing, pairs, triples
from punnet.mining.dependence.listed import count_listed
from tests.dependence import naive
from tests.support import spelled, weighted_baskets


def by_items(result, *columns):
    return {tuple(items): tuple(rest) for items, *rest in result.to_polars().select("items", *columns).iter_rows()}


def assert_same(result, expected):
    found = by_items(result, "log_p", "direction")
    assert {items: direction for items, (_, direction) in found.items()} == {k: v[1] for k, v in expected.items()}
    assert {items: log_p for items, (log_p, _) in found.items()} == pytest.approx(
        {k: v[0] for k, v in expected.items()}
    )


@pytest.fixture
def tiny_pieces(monkeypatch):
    """Cut small jobs as finely as large ones are cut."""
    monkeypatch.setattr(pairs, "_WORK_PER_PIECE", 8)
    monkeypatch.setattr(triples, "_SCREENED_PER_PIECE", 4)
    monkeypatch.setattr(climbing, "_CELLS_PER_PIECE", 64)


@pytest.mark.usefixtures("tiny_pieces")
@pytest.mark.parametrize("seed", range(24))
def test_exact_method_up_to_five(seed):
    baskets, max_size = naive.planted_baskets(seed), 3 + seed % 3
    found = pn.dependencies(baskets, max_size=max_size, control="none")
    assert_same(found, naive.exact_dependencies(baskets, max_size))


def test_the_planted_baskets_have_findings_of_every_size():
    sizes = Counter()
    for seed in range(2, 24, 3):
        sizes.update(pn.dependencies(naive.planted_baskets(seed), max_size=5).to_polars()["items"].list.len())
    assert set(sizes) == {2, 3, 4, 5}


@pytest.mark.usefixtures("tiny_pieces")
@pytest.mark.parametrize("seed", range(8))
def test_size_control_crossed_with_a_column(seed):
    baskets = [basket for basket in naive.planted_baskets(seed, 7, 200) if basket]
    stores = [row % 3 if len(basket) > 2 else 0 for row, basket in enumerate(baskets)]
    lines = pl.DataFrame({"order": range(len(baskets)), "store": stores, "item": baskets}).explode("item")
    read = pn.read(lines, basket="order", item="item")
    assert_same(pn.dependencies(read, control="size"), naive.exact_dependencies(baskets, 3, by_size=True))
    assert_same(pn.dependencies(read, control="store"), naive.exact_dependencies(baskets, 3, groups=stores))
    crossed = naive.exact_dependencies(baskets, 3, by_size=True, groups=[store > 0 for store in stores])
    assert_same(pn.dependencies(read, control=["size", "store > 0"]), crossed)


def test_size_control_where_sizes_share_a_bin():
    core = naive.planted_baskets(1, 4, 400)
    core = [basket + ["i04"] * (("i00" in basket) == (row % 4 > 0)) for row, basket in enumerate(core)]
    baskets = [basket + [f"pad{i}" for i in range(row % 29 + 1)] for row, basket in enumerate(core)]
    found = pn.dependencies(baskets, excluding=[f"pad{i}" for i in range(29)], max_size=2, alpha=0.5)
    sets = [set(basket) for basket in baskets]
    tests = {pair: naive.controlled_test(sets, pair) for pair in combinations([f"i0{i}" for i in range(5)], 2)}
    expected = {pair: test for pair, test in tests.items() if test[0] <= math.log(0.5 / 20)}
    assert expected
    assert_same(found, expected)
    assert by_items(found, "expected") == {pair: (pytest.approx(test[2]),) for pair, test in expected.items()}


def test_the_worked_example_of_size_control():
    baskets = spelled(ab=6, a=5, b=4, c=9, cd=7, ac=2, abc=5, bcd=1, abcd=3)
    row = pn.dependencies(baskets, control="size", alpha=0.5, containing=["a", "b"]).to_polars().row(0, named=True)
    assert (row["expected"], row["log_p"]) == pytest.approx((9.1, -6.782354012), abs=1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_the_bounds_for_triples_lose_nothing(seed):
    """Few baskets and a high alpha put many triples near the threshold, where the bounds bite."""
    random = np.random.default_rng(seed)
    held = random.random((random.integers(20, 150), 9)) < random.uniform(0.05, 0.6, 9)
    for a, b, c in random.permutation(9).reshape(3, 3):
        held[:, c] = np.where(random.random(len(held)) < 0.85, held[:, a] ^ held[:, b] ^ (seed % 2 == 0), held[:, c])
    baskets = [np.flatnonzero(row).tolist() for row in held]
    bounded = pn.dependencies(baskets, alpha=0.5, control="none")
    assert_same(bounded, naive.exact_dependencies(baskets, 3, alpha=0.5))
    assert bounded.by_size.equals(pn.dependencies(baskets, alpha=0.5, control="none", max_size=4).by_size.head(2))


@pytest.mark.parametrize(
    ("seed", "cell_count", "cell_fraction"), [(0, 10, 0.9), (1, 40, 0.5), (2, 150, 0.25), (3, 5, 1)]
)
def test_cell_support_filters_and_leaves_the_threshold_alone(seed, cell_count, cell_fraction):
    baskets, support = naive.planted_baskets(seed), {"cell_count": cell_count, "cell_fraction": cell_fraction}
    found = pn.dependencies(baskets, max_size=4, **support)
    assert_same(found, naive.exact_dependencies(baskets, 4, **support))
    every_pair = combinations(sorted({item for basket in baskets for item in basket}), 2)
    n_discarded = sum(not naive.is_supported(naive.table_of(baskets, pair), **support) for pair in every_pair)
    assert found.by_size["discarded"][0] == n_discarded


@pytest.mark.usefixtures("tiny_pieces")
@pytest.mark.parametrize("seed", range(12))
def test_classic_method_up_to_five(seed):
    baskets, cell_count, cell_fraction = (
        naive.planted_baskets(seed, 9),
        seed % 4 * 4,
        (0.26, 0.5, 0.75)[seed % 3],
    )
    found = pn.dependencies(baskets, method="classic", max_size=5, cell_count=cell_count, cell_fraction=cell_fraction)
    expected, pruning = naive.classic_dependencies(baskets, 5, cell_count, cell_fraction)
    assert {items: chi2 for items, (chi2,) in by_items(found, "chi2").items()} == pytest.approx(expected)
    levels = found.by_size.filter(pl.col("candidates") > 0).select("size", "candidates", "discarded")
    assert {size: counts for size, *counts in levels.iter_rows()} == pruning
    frame = found.to_polars()
    assert frame["p_adjusted"].to_numpy() == pytest.approx(stats.chi2.sf(frame["chi2"], 1))


@pytest.mark.parametrize("seed", range(4))
def test_fdr_is_benjamini_and_hochbergs(seed):
    baskets = naive.planted_baskets(seed, 14, 150) + [["i00", "i01", "i02"]] * 20 + [["i03", "i04"]] * 10
    every_pair = list(combinations(sorted({item for basket in baskets for item in basket}), 2))
    adjusted = stats.false_discovery_control(
        [math.exp(naive.exact_test(naive.table_of(baskets, p))[0]) for p in every_pair]
    )
    expected = {pair: p for pair, p in zip(every_pair, adjusted, strict=True) if p <= 0.3}
    found = by_items(pn.dependencies(baskets, correction="fdr", alpha=0.3), "p_adjusted")
    assert expected
    assert {pair: p for pair, (p,) in found.items()} == pytest.approx(expected)


@pytest.mark.parametrize("options", [{}, {"control": "size", "max_size": 5}, {"method": "classic"}])
def test_weights_stand_for_repeats_and_threads_change_nothing(options):
    distinct = naive.planted_baskets(5)
    weights = np.random.default_rng(0).integers(0, 6, len(distinct))
    repeated = [basket for basket, weight in zip(distinct, weights, strict=True) for _ in range(weight)]
    found = pn.dependencies(weighted_baskets(distinct, weights), threads=3, **options).to_polars()
    assert found.height
    assert found.equals(pn.dependencies(repeated, threads=1, **options).to_polars())


def test_pairs_that_never_meet_are_found_however_few_the_strata_hold():
    baskets = spelled(ax=40, by=40, x=30, y=30, xy=30) + [["z"]] * 3
    assert_same(pn.dependencies(baskets, control="size"), naive.exact_dependencies(baskets, 3, by_size=True))
    assert by_items(pn.dependencies(baskets), "direction", "count")["a", "b"] == ("negative", 0)


def test_counting_named_sets():
    distinct, random = naive.planted_baskets(3), np.random.default_rng(1)
    weights = random.integers(0, 2**40, len(distinct))
    lists = [random.permutation(8)[: random.integers(0, 6)].tolist() for _ in range(200)]
    held = [{int(item[1:]) for item in basket} for basket in distinct]
    expected = [sum(w for basket, w in zip(held, weights, strict=True) if basket >= set(ids)) for ids in lists]
    assert count_listed(weighted_baskets(distinct, weights), pl.Series(lists)).tolist() == expected
