from collections import Counter
from itertools import combinations

import numpy as np
import polars as pl
import pytest

import punnet as pn
from punnet.generating.quest import _choose_items, _Patterns


@pytest.mark.parametrize(("basket_size", "pattern_size"), [(5, 2), (10, 4), (20, 4), (40, 10)])
def test_baskets_have_the_mean_size_asked_for(basket_size, pattern_size):
    lines = pn.generate("quest", baskets=5_000, items=5_000, basket_size=basket_size, pattern_size=pattern_size)
    assert lines.height / 5_000 == pytest.approx(basket_size, rel=0.03)
    assert lines.equals(lines.unique().sort("basket", "item"))
    assert 1 <= lines["item"].min() < lines["item"].max() <= 5_000


@pytest.mark.parametrize(
    "shape",
    [
        {"items": 1, "basket_size": 1},
        {"patterns": 1},
        {"basket_size": 1, "pattern_size": 1},
        {"basket_size": 1, "pattern_size": 50},
        {"basket_size": 900, "pattern_size": 1},
    ],
)
@pytest.mark.parametrize("baskets", [1, 700])
def test_no_basket_is_empty_at_the_extremes(shape, baskets):
    lines = pn.generate("quest", baskets=baskets, **shape)
    assert lines["basket"].unique().to_list() == list(range(1, baskets + 1))


def test_items_come_in_patterns():
    def commonest_pair(lines):
        pairs = lines.join(lines, on="basket").filter(pl.col("item") < pl.col("item_right"))
        return pairs.group_by("item", "item_right").len()["len"].max()

    lines = pn.generate("quest", baskets=10_000, basket_size=5, patterns=500)
    assert commonest_pair(lines) > 3 * commonest_pair(lines.with_columns(pl.col("item").shuffle(seed=0)))


def test_a_corrupted_pattern_keeps_any_of_its_subsets_alike():
    pattern = _Patterns(np.array([0, 4]), np.array([10, 11, 12, 13]), np.ones(1), np.ones(1))
    uses, items = _choose_items(np.random.default_rng(0), pattern, np.zeros(6_000, int), np.full(6_000, 2))
    kept = Counter(map(tuple, items[np.argsort(uses, kind="stable")].reshape(-1, 2).tolist()))
    assert kept == pytest.approx(dict.fromkeys(combinations(range(10, 14), 2), 1_000), rel=0.1)
