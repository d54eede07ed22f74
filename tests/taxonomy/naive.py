"""Taxonomies as dictionaries of paths, and the verbs on them by plain enumeration."""

import math

import numpy as np
import polars as pl

import punnet as pn


def random_paths(rng, n_items, unbalanced):
    """Each item's path, as a tuple that ends in the item. Balanced trees reuse names under each parent."""
    paths = {}
    for item in (f"i{number}" for number in range(n_items)):
        turns = rng.integers(0, [3, 2], size=2)[: rng.integers(0, 3) if unbalanced else 2]
        classes = [
            "c" + "".join(map(str, turns[: depth + 1] if unbalanced else [turn])) for depth, turn in enumerate(turns)
        ]
        paths[item] = (*classes, item)
    return paths


def taxonomy_of(paths, unbalanced):
    if unbalanced:
        pairs = {pair for path in paths.values() for pair in zip(path, (None, *path), strict=False)}
        frame = pl.DataFrame(sorted(pairs), schema={"child": pl.String, "parent": pl.String}, orient="row")
        return pn.Taxonomy.read(frame, child="child", parent="parent")
    frame = pl.DataFrame(list(paths.values()), schema=["level1", "level2", "sku"], orient="row")
    return pn.Taxonomy.read(frame, item="sku", levels=["level1", "level2"])


def is_under(path, above):
    return path[: len(above)] == above


def chosen_nodes(lists, paths, level, within=()):
    """The paths that become items at `level`: a depth, "item" or "all"."""
    leaves = {paths[item] for basket in lists for item in basket}
    if level == "all":
        nodes = {leaf[:depth] for leaf in leaves for depth in range(1, len(leaf) + 1)}
        nodes = {node for node in nodes if sum(other[:-1] == node for other in nodes) != 1}
    else:
        nodes = leaves if level == "item" else {leaf[:level] for leaf in leaves}
    return sorted(node for node in nodes if is_under(node, within) and node != within)


def leaves_under(basket, paths, node):
    return sum(is_under(paths[item], node) for item in set(basket))


def lifted(lists, paths, nodes):
    return [frozenset(node for node in nodes if leaves_under(basket, paths, node)) for basket in lists]


def may_meet(a, b, across=None):
    a, b = a[:across], b[:across]
    return not is_under(a, b) and not is_under(b, a)


def frequent(baskets, nodes, min_count, across=None):
    counts, waiting = {}, [(frozenset(), 0)]
    for members, start in waiting:
        for at in range(start, len(nodes)):
            count = sum(members | {nodes[at]} <= basket for basket in baskets)
            if count >= min_count and all(may_meet(nodes[at], member, across) for member in members):
                counts[members | {nodes[at]}] = count
                waiting.append((members | {nodes[at]}, at + 1))
    return counts


def path_of(result):
    """From a result's labels to paths."""
    items = result.findings.tables["items"]
    return dict(zip(items["item"], map(tuple, items["path"].to_list()), strict=True))


def size_bin(size):
    shift = max(0, size.bit_length() - 4)
    return (size >> shift) + 8 * shift


def log_threshold(n_items):
    return math.log(0.05 / (2 * max(1, math.comb(n_items, 2))))


def stratified(a, b, strata):
    """ln of twice the smaller tail of the sum of the strata's hypergeometrics, and the sign of the excess."""
    a, b, strata = map(np.array, (a, b, strata))
    chances, expected = np.ones(1), 0
    for stratum in np.unique(strata):
        n, n_a, n_b = (int(held[strata == stratum].sum()) for held in (a | True, a, b))
        ways = [math.comb(n_a, x) * math.comb(n - n_a, n_b - x) for x in range(min(n_a, n_b) + 1)]
        total = sum(ways)
        chances, expected = np.convolve(chances, [count / total for count in ways]), expected + n_a * n_b / n
    joint = (a & b).sum()
    tail = chances[joint:].sum() if joint > expected else chances[: joint + 1].sum()
    return math.log(min(1, 2 * tail)), 1 if joint > expected else -1
