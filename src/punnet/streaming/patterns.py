"""Lists of patterns, and the growing table that adds equal ones up."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from punnet.kernels.streaming.table import PERIOD_BITS, Patterns, add_patterns, list_pairs, move_slots
from punnet.model.rows import Counts, Flags, as_counts, offsets_of

PATTERN_BYTES = 40
"""What a pattern takes apart from its nodes: a tag, an offset, a weight and two slots."""
NODE_BYTES = 4
PAIR_BYTES = PATTERN_BYTES + 2 * NODE_BYTES

_STEP = 1 << 17


def blank(n_patterns: int, n_nodes: int) -> Patterns:
    """Room for a kernel to write patterns in."""
    tags, offsets, weights = (np.empty(n_patterns + extra, np.int64) for extra in (0, 1, 0))
    offsets[0] = 0
    return Patterns(tags, offsets, np.empty(n_nodes, np.int32), weights)


def tags_of(groups: Any, periods: Any) -> Counts:
    return as_counts(groups) << PERIOD_BITS | as_counts(periods)


def groups_of(patterns: Patterns) -> Counts:
    return patterns.tags >> PERIOD_BITS


def periods_of(patterns: Patterns) -> Counts:
    return patterns.tags & ((1 << PERIOD_BITS) - 1)


def sizes_of(patterns: Patterns) -> Counts:
    return np.diff(patterns.offsets)


def between(patterns: Patterns, start: int, stop: int) -> Patterns:
    """A view, whose offsets still point into all of `nodes`."""
    tags, offsets, nodes, weights = patterns
    return Patterns(tags[start:stop], offsets[start : stop + 1], nodes, weights[start:stop])


def gather_runs(offsets: Counts, values: NDArray[Any], chosen: NDArray[Any]) -> tuple[Counts, NDArray[Any]]:
    """The offsets and values of the runs numbered in `chosen`, laid end to end."""
    lengths = offsets[chosen + 1] - offsets[chosen]
    new_offsets = offsets_of(lengths)
    places = np.repeat(offsets[chosen] - new_offsets[:-1], lengths)
    places += np.arange(len(places))
    return new_offsets, values[places]


def taken(patterns: Patterns, chosen: Flags | Counts) -> Patterns:
    rows = np.flatnonzero(chosen) if chosen.dtype == np.bool_ else chosen
    offsets, nodes = gather_runs(patterns.offsets, patterns.nodes, rows)
    return Patterns(patterns.tags[rows], offsets, nodes, patterns.weights[rows])


def joined(parts: Sequence[Patterns]) -> Patterns:
    """Patterns that are not views, one list after another."""
    tags, offsets, nodes, weights = zip(blank(0, 0), *parts, strict=True)
    sizes = np.concatenate([np.diff(own) for own in offsets])
    return Patterns(np.concatenate(tags), offsets_of(sizes), np.concatenate(nodes), np.concatenate(weights))


def cuts(cumulative_cost: Counts, most: int) -> Iterator[tuple[int, int]]:
    """Ranges that cost at most `most`, or are one job, where job i starts at `cumulative_cost[i]`."""
    start = 0
    while start < len(cumulative_cost) - 1:
        stop = next_cut(cumulative_cost, start, most)
        yield start, stop
        start = stop


def next_cut(cumulative_cost: Counts, start: int, most: int) -> int:
    return max(start + 1, int(np.searchsorted(cumulative_cost, cumulative_cost[start] + most, "right")) - 1)


def pair_entries(size: Any) -> Any:
    """How many counts a pattern of this size becomes: one for each node, and one for each pair."""
    return size * (size + 1) // 2


def as_pairs(patterns: Patterns) -> Iterator[Patterns]:
    """The nodes and the pairs in `patterns`, a bounded number at a time."""
    cost = offsets_of(pair_entries(sizes_of(patterns)))
    for start, stop in cuts(cost, _STEP):
        n_pairs = int(cost[stop] - cost[start])
        pairs = blank(n_pairs, 2 * n_pairs)
        list_pairs(between(patterns, start, stop), pairs)
        yield pairs


class PatternTable:
    """Distinct patterns with their total weights, in order of arrival."""

    def __init__(self, *parts: Patterns) -> None:
        self._held, self._n_rows = blank(0, 0), 0
        self._slots = np.zeros(1, np.int64)
        self._marks, self._stamp = np.zeros(0, np.int64), 1
        for part in parts:
            self.add(part)

    def __len__(self) -> int:
        return self._n_rows

    @property
    def n_bytes(self) -> int:
        """What the content takes. Spare room is left out, so that this depends on the content alone."""
        return PATTERN_BYTES * self._n_rows + NODE_BYTES * int(self._held.offsets[self._n_rows])

    @property
    def patterns(self) -> Patterns:
        """A view that the next `add` may change."""
        held = between(self._held, 0, self._n_rows)
        return held._replace(nodes=held.nodes[: held.offsets[-1]])

    def add(self, patterns: Patterns) -> None:
        for start, stop in cuts(patterns.offsets, 4 * _STEP):
            new = between(patterns, start, stop)
            self._make_room(new)
            self._n_rows = add_patterns(self._held, self._n_rows, self._slots, new, self._marks, self._stamp)
            self._stamp += stop - start

    def _make_room(self, new: Patterns) -> None:
        nodes = new.nodes[new.offsets[0] : new.offsets[-1]]
        n_rows, n_nodes = self._n_rows + len(new.tags), self._held.offsets[self._n_rows] + len(nodes)
        tags, offsets, held_nodes, weights = self._held
        self._held = Patterns(
            _grown(tags, n_rows),
            _grown(offsets, n_rows + 1),
            _grown(held_nodes, n_nodes),
            _grown(weights, n_rows),
        )
        self._marks = _grown(self._marks, int(nodes.max(initial=0)) + 1)
        if 3 * n_rows > 2 * len(self._slots):
            slots = np.zeros(1 << (2 * n_rows).bit_length(), np.int64)
            move_slots(self._slots, slots)
            self._slots = slots


def _grown(array: NDArray[Any], least: Any) -> NDArray[Any]:
    if len(array) >= least:
        return array
    larger = np.zeros(max(least, len(array) * 3 // 2), array.dtype)
    larger[: len(array)] = array
    return larger
