"""Which groups each node counts for, worked out once for all the baskets that follow."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from punnet.kernels.streaming import projection
from punnet.kernels.streaming.projection import BANK, NARROW, POSITION_BITS, Links, Masks, Seats
from punnet.kernels.streaming.table import Patterns
from punnet.model.rows import Counts, Flags, Ids, Rows, as_ids, offsets_of
from punnet.model.taxonomy import ROOT, depths_of
from punnet.streaming.patterns import between, blank, gather_runs, tags_of
from punnet.streaming.tracking import TRACKED, Group
from punnet.workers import run_pieces, thread_count

MOST_CELLS = 1 << 18
"""The arrays of all narrow groups stay in a core's cache. Groups beyond that go the way of wide ones."""

_MOST_LANES = 4 * BANK
_LEAST_THREAD_ENTRIES = 1 << 15
# Lanes a power of two apart would have their commonest patterns fight over the same few cache lines.
_STAGGER = 40
# Keeps two threads' small scratch arrays off one cache line.
_PADDING = 32


class Lanes(NamedTuple):
    """Lane l is the group `groups[l]`, and has the cells from `bases[l]`. Lanes of no group fill the last bank."""

    groups: Counts
    bases: Ids
    places: Ids
    """Where each node's bits start in a bank. It shares those of the nearest at or above it that sits in a lane."""
    banks: list[Masks]


class Routing:
    """The seats of the tracked groups, and from each node the links to its own seats and its classes'."""

    def __init__(self, parents: Ids, groups: Sequence[Group], most_cells: int) -> None:
        self.n_nodes, self._parents, self._most_cells = len(parents), parents, most_cells
        self.tracked: Flags = np.array([group.status == TRACKED for group in groups], np.bool_)
        self._classes = np.array([max(ROOT, group.members.parent) for group in groups], np.int64)
        self._seats = _seats_of(parents, groups)
        self.widths: Counts = np.bincount(self._seats.groups, minlength=len(groups))
        self._first_seats = offsets_of(self.widths)

    @cached_property
    def _lanes(self) -> Lanes:
        """The narrow groups highest in the taxonomy, which are touched most often."""
        groups, depths = np.flatnonzero((self.widths > 0) & (self.widths <= NARROW)), depths_of(self._parents)
        groups = groups[np.argsort(depths[self._classes[groups]], kind="stable")]
        groups = groups[np.cumsum(1 << self.widths[groups]) <= self._most_cells][:_MOST_LANES]
        widths = np.pad(self.widths[groups], (0, -len(groups) % BANK))
        lanes = np.repeat(np.arange(len(widths)), widths)
        positions = np.arange(len(lanes)) - offsets_of(widths)[lanes]
        seated, own = np.unique(self._seats.nodes[self._first_seats[groups[lanes]] + positions], return_inverse=True)
        kinds, bits = np.zeros(self.n_nodes, np.int32), np.zeros((len(seated) + 1, len(widths)), np.uint16)
        kinds[seated], bits[own + 1, lanes] = np.arange(len(seated)) + 1, 1 << positions
        for depth in range(1, depths.max() + 1):
            level = np.flatnonzero(depths == depth)
            here, above = kinds[level], kinds[self._parents[level]]
            bits[here[here > 0]] |= bits[above[here > 0]]
            kinds[level] = np.where(here > 0, here, above)
        banks = [bits[:, first : first + BANK].ravel() for first in range(0, len(widths), BANK)]
        return Lanes(groups, as_ids(offsets_of((1 << widths) + _STAGGER)), kinds * BANK, banks)

    @cached_property
    def narrow(self) -> Flags:
        """The groups that `count_narrow` counts."""
        return np.isin(np.arange(len(self.widths)), self._lanes.groups)

    @cached_property
    def all_links(self) -> Links:
        return self._links(np.arange(len(self._seats.nodes)))

    @cached_property
    def wide_links(self) -> Links:
        return self._links(np.flatnonzero(~self.narrow[self._seats.groups]))

    def _links(self, seats: Counts) -> Links:
        """From each node to those of `seats` that it, or a class above it, sits in."""
        seats = seats[np.argsort(self._seats.nodes[seats], kind="stable")]
        by_node = offsets_of(np.bincount(self._seats.nodes[seats], minlength=self.n_nodes))
        owners, targets = [], []
        below = above = as_ids(np.arange(self.n_nodes))
        while len(below):
            offsets, found = gather_runs(by_node, seats, above)
            owners.append(np.repeat(below, np.diff(offsets)))
            targets.append(found)
            above = self._parents[above]
            below, above = below[above > 0], above[above > 0]
        owner = np.concatenate(owners)
        offsets = offsets_of(np.bincount(owner, minlength=self.n_nodes))
        ranges = np.stack([offsets[:-1], offsets[1:]], axis=1)
        return Links(as_ids(ranges), as_ids(np.concatenate(targets)[np.argsort(owner, kind="stable")]))

    def count_narrow(self, rows: Rows, nodes: Ids | None, period: int, threads: int | None) -> Patterns:
        """The distinct patterns of `rows` in the narrow groups. See `for_items` for `nodes`."""
        lane_groups, bases, places, banks = self._lanes
        places = places if nodes is None else places[nodes]

        def count(block: tuple[int, int]) -> Counts:
            masks, cells = np.zeros(BANK + _PADDING, np.uint16), np.zeros(bases[-1], np.int64)
            for bank, bits in enumerate(banks):
                projection.count_narrow(rows_between(rows, *block), places, bits, bases[bank * BANK :], masks, cells)
            return cells

        cells, *others = run_pieces(count, _blocks(rows, threads), threads, "Counting")
        for other in others:
            cells += other
        cells[bases[:-1]] = 0  # Baskets that do not touch a group follow from its total.
        used = np.flatnonzero(cells)
        lanes = np.searchsorted(bases, used, "right") - 1
        masks, groups = (used - bases[lanes]).astype("<u2"), lane_groups[lanes]
        bits = np.flatnonzero(np.unpackbits(masks.view(np.uint8), bitorder="little").view(np.bool_))
        owners = bits >> POSITION_BITS
        members = self._seats.nodes[self._first_seats[groups][owners] + (bits & (NARROW - 1))]
        return Patterns(tags_of(groups, period), offsets_of(np.bincount(owners)), members, cells[used])

    def list_patterns(self, rows: Rows, periods: Ids, links: Links, threads: int | None) -> list[Patterns]:
        """A pattern for each row and touched group, from `all_links` or `wide_links`."""
        most = most_links(links)

        def project(block: tuple[int, int]) -> Patterns:
            part = rows_between(rows, *block)
            room = most * int(part.offsets[-1] - part.offsets[0])
            chain, out = np.zeros(len(self._seats.nodes), np.int32), blank(room, room)
            heads, touched = np.zeros((2, len(self.widths) + _PADDING), np.int32)
            found = projection.list_patterns(
                part, periods[slice(*block)], links, self._seats, chain, heads, touched, out
            )
            return between(out, 0, found)

        return run_pieces(project, _blocks(rows, threads), threads, "Counting")


def rows_between(rows: Rows, start: int, stop: int) -> Rows:
    """A view, whose offsets still point into all of `items`."""
    return Rows(rows.offsets[start : stop + 1], rows.items, rows.weights[start:stop])


def for_items(links: Links, nodes: Ids | None) -> Links:
    """`links` for rows in which item i is the node `nodes[i]`. With None, items are nodes already."""
    return links if nodes is None else Links(links.ranges.take(nodes, axis=0), links.targets)


def most_links(links: Links) -> int:
    return int((links.ranges[:, 1] - links.ranges[:, 0]).max(initial=0))


def _blocks(rows: Rows, threads: int | None) -> list[tuple[int, int]]:
    n_entries = int(rows.offsets[-1] - rows.offsets[0])
    n_blocks = max(1, min(thread_count(threads), n_entries // _LEAST_THREAD_ENTRIES))
    return list(pairwise(len(rows.weights) * block // n_blocks for block in range(n_blocks + 1)))


def _seats_of(parents: Ids, groups: Sequence[Group]) -> Seats:
    """Seats in order of group."""
    group_of = np.full(len(parents) + 1, -1, np.int32)
    picked = [np.zeros((0, 2), np.int64)]
    for number, group in enumerate(groups):
        if group.status == TRACKED and group.members.picked:
            picked.append(np.array([(number, node) for node in group.members.picked]))
        elif group.status == TRACKED:
            group_of[group.members.parent] = number
    children = np.flatnonzero(group_of[parents] >= 0)
    seats = np.concatenate([np.stack([group_of[parents[children]], children], axis=1), *picked])
    seats = seats[np.argsort(seats[:, 0], kind="stable")]
    return Seats(as_ids(seats[:, 0]), as_ids(seats[:, 1]))
