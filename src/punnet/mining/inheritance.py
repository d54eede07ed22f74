"""Which dependent pairs only repeat a dependence between the classes above them.

A step leads from the pair (x, y) to (parent of x, y) unless x goes with y, or keeps apart from it, even among
baskets that hold equally much of that parent. A pair is inherited if steps reach a pair that is dependent
with its sign.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from punnet.mining.dependence.control import NO_CONTROL, control_for, factor_codes, size_bins
from punnet.mining.dependence.listed import ListedTests, Lister
from punnet.mining.dependence.query import DependenceQuery
from punnet.mining.taxonomy import lift, unspliced
from punnet.model.baskets import Baskets
from punnet.model.nodes import NodeLabels
from punnet.model.placement import Placement
from punnet.model.rows import Counts, Flags, Floats, Ids, Rows, as_counts, as_ids, make_rows, offsets_of
from punnet.model.taxonomy import depths_of
from punnet.workers import run_pieces


class _Steps(NamedTuple):
    """Pairs of items, and all the steps between them that the shape of the tree allows."""

    keys: Counts
    """The pairs, in the ascending order of `_keys_of`."""
    moves: Ids
    """For each step, the item that gives way to its parent, and the one that stays."""
    sources: Counts
    targets: Counts


class _Verdicts(NamedTuple):
    """Tested pairs. A sign is 1 for together, -1 for apart and 0 for not dependent."""

    keys: Counts
    signs: Counts
    log_p: Floats


class Tracer:
    """All that tracing asks of baskets, answered for those in memory."""

    def __init__(self, query: DependenceQuery) -> None:
        self.query = query

    def lift(self, read: Baskets, placement: Placement, chosen: Flags) -> Baskets:
        return lift(read, placement, chosen, self.query.threads)

    def test_pairs(self, baskets: Baskets, pairs: Ids, log_threshold: float) -> ListedTests:
        """As the search would have tested them."""
        query = self.query
        # Lifted baskets remember how many items they had, so no counts are needed.
        control = NO_CONTROL if query.classic else control_for(baskets, np.empty(0, np.int64), query.control)
        codes = factor_codes(baskets, control.factors)
        return Lister(baskets, pairs.ravel(), query.threads, control, codes).test_pairs(pairs, log_threshold)

    def test_within(self, baskets: Baskets, classes: Ids, pairs: list[Ids], log_threshold: float) -> list[ListedTests]:
        """Test each class's own pairs on `baskets_within` that class."""
        within = baskets_within(baskets, classes)

        def test_class(number: int) -> ListedTests:
            (inside, codes), own = within(number), pairs[number]
            return Lister(inside, own.ravel(), 1, codes=codes).test_pairs(own, log_threshold)

        return run_pieces(test_class, range(len(classes)), self.query.threads, "Tracing inherited pairs")


def with_classes(
    read: Baskets,
    mined: Baskets,
    query: DependenceQuery,
    frame: pl.DataFrame,
    log_threshold: float,
    tracer: Tracer | None = None,
) -> pl.DataFrame:
    """Add `same_class` and `inherited_from` to all the dependent sets of `mined`, lifted from `read`."""
    shown, sizes = _labels(mined), frame["ids"].list.len().to_numpy()
    tree, offsets = shown.placement.tree, offsets_of(sizes)
    nodes = shown.nodes[as_ids(frame["ids"].explode().drop_nulls().to_numpy())]
    lowest, highest = (pick.reduceat(tree.parents[nodes], offsets[:-1]) for pick in (np.minimum, np.maximum))

    tracer = tracer or Tracer(query)
    baskets = _with_ancestors(read, mined, tracer)
    labels, rows = _labels(baskets), np.flatnonzero(sizes == 2)
    item_of = np.full(len(tree) + 1, -1, np.int32)
    item_of[labels.nodes] = np.arange(len(labels))
    parents = item_of[tree.nearest(item_of[:-1] >= 0)[tree.parents[labels.nodes]]]
    own = _Verdicts(
        _keys_of(item_of[nodes[offsets[rows, None] + np.arange(2)]]),
        np.where((frame["direction"] == "positive").to_numpy()[rows], 1, -1),
        frame["log_p"].to_numpy()[rows],
    )
    steps = _all_steps(own.keys, parents, tree.leaf_ranges[labels.nodes])
    # Where the classes were among the items, the search has tested their pairs already.
    above = own if baskets is mined else _test_targets(baskets, steps, tracer, log_threshold)
    keys = _sources(baskets, own, above, steps, parents, log_threshold, tracer)

    sources = _pairs_of(keys[keys >= 0])
    named = labels.lists(2 * np.arange(len(sources) + 1), labels.stored[sources.ravel()])
    places = np.full(frame.height, len(sources))
    places[rows[keys >= 0]] = np.arange(len(sources))
    return frame.with_columns(
        same_class=(lowest == highest) & tree.is_real[lowest],
        inherited_from=named.extend_constant(None, 1).gather(places),
    )


def _test_targets(baskets: Baskets, steps: _Steps, tracer: Tracer, log_threshold: float) -> _Verdicts:
    """Test the pairs that steps lead to, as the search would have."""
    keys = steps.keys[np.unique(steps.targets)]
    if not len(keys):
        return _Verdicts(keys, keys, np.empty(0))
    tests = tracer.test_pairs(baskets, _pairs_of(keys), log_threshold)
    return _Verdicts(keys, _signs(tests, log_threshold), tests.log_p)


def _sources(
    baskets: Baskets,
    own: _Verdicts,
    above: _Verdicts,
    steps: _Steps,
    parents: Ids,
    log_threshold: float,
    tracer: Tracer,
) -> Counts:
    """For each pair of `own`, the key of the highest pair of `above` that it inherits from, or -1."""
    depths = depths_of(np.append(-1, parents + 1))[1:]
    by_height = np.lexsort((above.keys, above.log_p, depths[_pairs_of(above.keys)].sum(axis=1)))
    nothing = len(by_height)
    places, signs = np.full(len(steps.keys), nothing), np.zeros(len(steps.keys), np.int64)
    positions = np.searchsorted(steps.keys, above.keys[by_height])
    places[positions], signs[positions] = np.arange(nothing), above.signs[by_height]

    # Most steps could not reach a dependent pair even if all were open, and need no test.
    offers = np.where(signs != 0, places, nothing)[steps.targets]
    onward = _least_offer(steps, np.ones(len(offers), np.bool_), offers, nothing)[steps.targets]
    useful = np.minimum(offers, onward) < nothing
    blocking = np.zeros(len(offers), np.int64)
    if useful.any():
        blocking[useful] = _signs_within(baskets, steps.moves[useful], parents, log_threshold, tracer)

    best = np.full(len(own.keys), nothing)
    for sign in (1, -1):
        offers = np.where(signs == sign, places, nothing)[steps.targets]
        least = _least_offer(steps, blocking != sign, offers, nothing)
        best[own.signs == sign] = least[np.searchsorted(steps.keys, own.keys[own.signs == sign])]
    return as_counts(np.append(above.keys[by_height], -1)[best])


def _labels(baskets: Baskets) -> NodeLabels:
    assert isinstance(baskets.labels, NodeLabels)
    return baskets.labels


def _with_ancestors(read: Baskets, mined: Baskets, tracer: Tracer) -> Baskets:
    """`mined` with the classes above its items as items too, but for those that hold them all."""
    labels = _labels(mined)
    tree = labels.placement.tree
    shown = np.zeros(len(tree), np.bool_)
    shown[labels.nodes] = True
    shown_before = offsets_of(shown)
    n_under = shown_before[tree.stops] - shown_before[:-1]
    chosen = shown | (unspliced(tree) & (n_under > 0) & (n_under < len(labels)))
    return mined if np.array_equal(chosen, shown) else tracer.lift(read, labels.placement, chosen)


def _keys_of(pairs: Ids) -> Counts:
    keys: Counts = pairs.min(axis=1).astype(np.int64) << 32 | pairs.max(axis=1)
    return keys


def _pairs_of(keys: Counts) -> Ids:
    return as_ids(np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1))


def _all_steps(starts: Counts, parents: Ids, leaf_ranges: Ids) -> _Steps:
    def moves_from(keys: Counts) -> tuple[Ids, Counts]:
        pairs = _pairs_of(keys)
        moves = np.concatenate([pairs, pairs[:, ::-1]])
        parent, other = parents[moves[:, 0]], moves[:, 1]
        apart = (leaf_ranges[parent, 1] <= leaf_ranges[other, 0]) | (leaf_ranges[other, 1] <= leaf_ranges[parent, 0])
        allowed = (parent >= 0) & apart
        return moves[allowed], _keys_of(np.stack([parent, other], axis=1)[allowed])

    keys = fresh = np.unique(starts)
    while len(fresh := np.setdiff1d(moves_from(fresh)[1], keys)):
        keys = np.sort(np.concatenate([keys, fresh]))
    moves, targets = moves_from(keys)
    return _Steps(keys, moves, np.searchsorted(keys, _keys_of(moves)), np.searchsorted(keys, targets))


def _least_offer(steps: _Steps, is_open: Flags, offers: Counts, nothing: int) -> Counts:
    """For each pair, the least of the offers of all the open steps that open steps lead to."""
    sources, targets, offers = steps.sources[is_open], steps.targets[is_open], offers[is_open]
    least = np.full(len(steps.keys), nothing)
    while (better := offers < least[sources]).any():
        np.minimum.at(least, sources[better], offers[better])
        offers = least[targets]
    return least


def _signs(tests: ListedTests, log_threshold: float) -> Counts:
    return np.where(tests.positive, 1, -1) * (tests.log_p <= log_threshold)


def _signs_within(baskets: Baskets, moves: Ids, parents: Ids, log_threshold: float, tracer: Tracer) -> Counts:
    """The sign of each move's pair among baskets with equally many leaves of the moving item's parent."""
    classes, class_of_move = np.unique(parents[moves[:, 0]], return_inverse=True)
    own_moves = _split_by(class_of_move, np.arange(len(moves)))
    tests = tracer.test_within(baskets, classes, [moves[own] for own in own_moves], log_threshold)
    signs = np.zeros(len(moves), np.int64)
    signs[np.concatenate(own_moves)] = np.concatenate([_signs(own, log_threshold) for own in tests])
    return signs


def baskets_within(baskets: Baskets, classes: Ids) -> Callable[[int], tuple[Baskets, Ids]]:
    """Gives the baskets that hold the n-th of `classes`, in strata by how many of its leaves they hold."""
    assert baskets.hierarchy is not None
    rows, bins = baskets.rows, size_bins(baskets.hierarchy.leaf_counts)
    number_of = np.full(baskets.n_items, -1, np.int32)
    number_of[classes] = np.arange(len(classes))
    class_entries = np.flatnonzero((number_of >= 0)[rows.items])
    entries = _split_by(number_of[rows.items[class_entries]], class_entries, len(classes))

    def within(number: int) -> tuple[Baskets, Ids]:
        # Baskets with nothing of the parent cannot hold its child, so their stratum says nothing.
        holders = np.searchsorted(rows.offsets, entries[number], side="right") - 1
        return Baskets(_take(rows, holders), baskets.labels), bins[entries[number]] - 1

    return within


def _split_by(numbers: Ids | Counts, values: Counts, n_parts: int = 0) -> list[Counts]:
    return np.split(values[np.argsort(numbers, kind="stable")], np.cumsum(np.bincount(numbers, minlength=n_parts))[:-1])


def _take(rows: Rows, chosen: Counts) -> Rows:
    starts = rows.offsets[chosen]
    lengths = rows.offsets[chosen + 1] - starts
    offsets = offsets_of(lengths)
    entries = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    return make_rows(offsets, rows.items[entries], rows.weights[chosen])
