"""Itemsets by brute force, and random baskets to compare on."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np

from punnet.model.baskets import Hierarchy
from punnet.model.rows import as_ids
from tests.support import weighted_baskets


def all_counts(baskets, excluding=()):
    """The count of every permitted set that occurs, by its tuple of labels."""
    rows, names, spans, counts = (
        baskets.rows,
        baskets.labels.names.to_list(),
        baskets.spans.tolist(),
        Counter(),
    )
    for row, weight in enumerate(rows.weights.tolist()):
        subsets = [()]
        for i in rows.items[rows.offsets[row] : rows.offsets[row + 1]].tolist():
            if names[i] not in excluding:
                start, stop = spans[i]
                apart = [s for s in subsets if all(spans[j][1] <= start or stop <= spans[j][0] for j in s)]
                subsets += [(*subset, i) for subset in apart]
        for subset in subsets[1:]:
            counts[tuple(names[i] for i in subset)] += weight
    return counts


def naive_itemsets(baskets, min_count=1, kind="all", min_size=1, max_size=None, containing=(), excluding=()):
    frequent = {items: count for items, count in all_counts(baskets, excluding).items() if count >= min_count}
    beaten = {
        subset
        for items, count in frequent.items()
        for subset in combinations(items, len(items) - 1)
        if subset and (kind == "maximal" or (kind == "closed" and frequent[subset] == count))
    }
    return {
        items: count
        for items, count in frequent.items()
        if items not in beaten and min_size <= len(items) <= (max_size or len(items)) and set(containing) <= set(items)
    }


def listed(itemsets):
    return [(tuple(items), count) for items, count in itemsets.to_polars().select("items", "count").iter_rows()]


def best_order(counts):
    return sorted(counts.items(), key=lambda pair: (-pair[1], len(pair[0]), pair[0]))


def random_baskets(rng):
    """Sparse or dense, few items or many, perhaps weighted, perhaps with items that never share a set."""
    n_common, n_rare, n_rows = rng.integers(2, 9), rng.choice([0, 150]), rng.choice([6, 40, 150])
    shares = np.concatenate([rng.choice([0.1, 0.5, 0.9, 1], n_common), np.full(n_rare, 0.01)])
    held = rng.random((n_rows, len(shares))) < shares
    held[:, 1] |= held[:, 0]
    held[0, :2] = True
    names = np.array([f"i{number:03}" for number in rng.permutation(len(shares))])
    weights = rng.choice([0, 1, 2, 5, 1000], n_rows) if rng.random() < 0.5 else None
    baskets = weighted_baskets([names[row].tolist() for row in held], weights)
    if rng.random() < 0.6:
        return baskets
    starts = rng.permutation(baskets.n_items)
    spans = np.stack([starts, starts + rng.choice([1, 1, 2, 1 + baskets.n_items // 3], len(starts))], axis=1)
    hierarchy = Hierarchy(as_ids(spans), baskets.sizes, np.ones_like(baskets.rows.items), baskets.n_items)
    return replace(baskets, hierarchy=hierarchy)


def random_constraints(rng, baskets):
    """Some of the options that itemsets and rules share, naming mostly common items."""
    counts = np.bincount(baskets.rows.items, minlength=baskets.n_items)
    common = rng.permutation(baskets.labels.names.gather(np.argsort(-counts)[:8]).to_list()).tolist()
    options = {
        "min_count": int(rng.choice([1, 2, 3, 1 + baskets.n_baskets // 4])),
        "min_size": int(rng.integers(1, 4)),
        "max_size": int(rng.integers(3, 6)) if rng.random() < 0.7 else 2,
        "containing": common[1 : rng.integers(2, 4)],
        "excluding": common[:1],
    }
    chosen = {name: value for name, value in options.items() if name == "min_count" or rng.random() < 0.3}
    if chosen.get("min_size", 1) > chosen.get("max_size", 9):
        del chosen["min_size"]
    return chosen
