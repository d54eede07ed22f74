from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest

from punnet.mining import taxonomy as lifting
from punnet.model.scope import Scope
from tests.support import weighted_baskets
from tests.taxonomy import naive


@pytest.mark.parametrize("level", [1, 2, "item", "all"])
@pytest.mark.parametrize("seed", range(12))
def test_rows_match_the_naive_twin(seed, level, monkeypatch):
    monkeypatch.setattr(lifting, "_BLOCK_ENTRIES", 7)
    rng = np.random.default_rng(seed)
    paths = naive.random_paths(rng, 14, unbalanced=seed % 2)
    lists = [sorted(rng.choice(list(paths), rng.integers(0, 7), replace=False).tolist()) for _ in range(25)]
    read = weighted_baskets(lists, rng.integers(1, 4, len(lists)))
    price = dict(zip(paths, rng.random(len(paths)), strict=True))
    if seed % 3:
        read = replace(read, values=np.array([price[item] for basket in lists for item in basket]))
    across = 1 if seed % 4 < 2 else None
    scope = Scope(taxonomy=naive.taxonomy_of(paths, seed % 2), level=level, across=across)

    baskets = lifting.in_scope(read, scope, threads=2)

    nodes = [tuple(path) for path in baskets.labels.to_frame()["path"].to_list()]
    assert sorted(nodes) == naive.chosen_nodes(lists, paths, level)
    assert baskets.labels.names.is_sorted()
    assert baskets.rows.weights.tolist() == read.rows.weights.tolist()
    assert baskets.sizes.tolist() == [len(basket) for basket in lists]
    for basket, (start, stop) in zip(lists, pairwise(baskets.rows.offsets), strict=True):
        held = [i for i, node in enumerate(nodes) if naive.leaves_under(basket, paths, node)]
        assert baskets.rows.items[start:stop].tolist() == held
        if baskets.hierarchy:
            counts = [naive.leaves_under(basket, paths, nodes[i]) for i in held]
            assert baskets.hierarchy.leaf_counts[start:stop].tolist() == counts
        if read.values is not None:
            spent = [sum(price[x] for x in basket if naive.is_under(paths[x], nodes[i])) for i in held]
            assert baskets.values[start:stop] == pytest.approx(spent)
    for (a, span_a), (b, span_b) in combinations(zip(nodes, baskets.spans, strict=True), 2):
        assert (span_a[1] <= span_b[0] or span_b[1] <= span_a[0]) == naive.may_meet(a, b, across)


def test_keys_wider_than_32_bits():
    paths = {f"i{number:05}": ("a", f"b{number % 2}", f"i{number:05}") for number in range(40_000)}
    lists = [[item] for item in paths]
    scope = Scope(taxonomy=naive.taxonomy_of(paths, False), level="all")
    baskets = lifting.in_scope(weighted_baskets(lists), scope, threads=1)
    assert baskets.labels.names.gather(baskets.rows.items[-3:]).to_list() == ["a", "b1", "i39999"]
    assert (np.diff(baskets.rows.offsets) == 3).all()
    assert baskets.labels.to_frame()["path"][-1].to_list() == ["a", "b1", "i39999"]
