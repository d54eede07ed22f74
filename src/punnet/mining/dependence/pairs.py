"""The exact test of every pair, without ever holding a matrix of them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from punnet.kernels.dependence.margins import Margins, find_reach
from punnet.kernels.dependence.pairs import Candidates, Items, list_pairs
from punnet.kernels.dependence.triangles import pack_neighbours
from punnet.kernels.dependence.triples import screen_pairs
from punnet.kernels.dependence.verdicts import DISCARDED, EXTENDABLE, CellSupport, judge_exact
from punnet.mining.dependence.found import Found, first, room_for, room_for_verdicts
from punnet.mining.dependence.units import Units
from punnet.mining.quota import Quota
from punnet.mining.ranked import cut_by_work
from punnet.model.rows import Counts, Flags, Ids
from punnet.workers import run_pieces

_WORK_PER_PIECE = 1 << 17


class Extendable(NamedTuple):
    """Pairs that are not dependent and have no empty cell, grouped by unit."""

    pairs: Ids
    joint: Counts
    """With `pairs`, only those that could be in a dependent triple if triples are the last level."""
    units: Ids
    places: Ids
    words: Counts
    """With `units` and `places`, all of them, packed as in `Neighbours`."""


class ScannedPairs(NamedTuple):
    found: Found
    n_supported: int
    n_extendable: int
    extendable: Extendable | None


class PairLister:
    """Lists, a piece at a time, the pairs that meet `least_joint` times or lie within their unit's reach."""

    def __init__(self, units: Units, items: Items, reach: Counts, least_joint: int) -> None:
        self._units, self._items, self._reach, self._least_joint = units, items, reach, least_joint
        work = units.meetings() + reach
        self._most_pairs = np.minimum(work, np.arange(len(work)))
        # Listing a pair costs several times as much as counting one meeting.
        self.pieces = cut_by_work(self._most_pairs + work // 8, _WORK_PER_PIECE)

    def list(self, piece: tuple[int, int]) -> tuple[Candidates, Counts]:
        start, stop = piece
        room = int(self._most_pairs[start:stop].sum())
        pairs, joint = room_for(2, room), np.empty(room, np.int64)
        baskets, scratch = (
            (self._units.rows, self._units.holders),
            (np.zeros(stop, np.int64), np.empty(stop, np.int32)),
        )
        n_pairs = list_pairs(*baskets, self._items, start, stop, self._least_joint, self._reach, *scratch, pairs, joint)
        return first(pairs, n_pairs), joint[:n_pairs]


@dataclass(frozen=True)
class PairScan:
    """All that is needed to test the pairs of any unit, given that unit's baskets."""

    items: Items
    margins: Margins | None
    """None for no control."""
    log_threshold: float
    support: CellSupport
    reach: Counts
    """From `reach_of`."""
    quota: Quota
    most_extendable: float = 0
    """How many extendable pairs to keep for the next level. Past that they are only counted."""
    needed_by_triples: float = 0

    @property
    def least_joint(self) -> int:
        """Pairs that meet less often cannot be positive: each meeting has a chance of at least 1 / baskets."""
        largest = self.items.n_baskets
        if self.margins is not None:
            largest = min(largest, self.margins.totals.max() + self.margins.moved.max(initial=0))
        return max(1, math.ceil(-self.log_threshold / math.log(max(2, largest))))

    def run(self, units: Units, threads: int | None, wanted: Flags | None = None) -> list[ScannedPairs]:
        """Scan every unit, or those `wanted`."""
        reach = self.reach
        if self.support.n_cells:  # Pairs that never meet must be seen too, to count those with enough support.
            common = (
                np.count_nonzero(self.items.counts >= self.support.cell_count)
                if self.support.n_cells > 1
                else len(reach)
            )
            reach = np.maximum(reach, np.minimum(np.arange(len(reach)), common))
        least_joint = self.least_joint
        least_listed = 1 if self.most_extendable or self.support.n_cells else least_joint
        lister = PairLister(units, self.items, reach if wanted is None else reach * wanted, least_listed)
        n_extendable: list[int] = []

        def scan(piece: tuple[int, int]) -> ScannedPairs:
            pairs, joint = lister.list(piece)
            found, n_supported, extendable = self._judge(units, pairs, joint, least_joint)
            self.quota.spend(len(found.sets))
            n_extendable.append(len(extendable))
            keep = self.most_extendable and sum(n_extendable) <= self.most_extendable
            kept = self._keep(pairs.sets.take(extendable, 0), joint[extendable]) if keep else None
            return ScannedPairs(found, n_supported, len(extendable), kept)

        return run_pieces(scan, lister.pieces, threads, "Testing pairs")

    def _judge(self, units: Units, pairs: Candidates, joint: Counts, least_joint: int) -> tuple[Found, int, Counts]:
        """The dependent pairs, how many had enough support, and the positions of the extendable ones."""
        verdicts = room_for_verdicts(len(joint))
        plain_matters = self.margins is None or self.most_extendable
        judge_exact(pairs.cells, joint, self.support, self.log_threshold if plain_matters else -math.inf, verdicts)
        supported, extendable = verdicts.codes != DISCARDED, verdicts.codes == EXTENDABLE
        if self.margins is None:
            found = Found.among(pairs, verdicts)
        else:
            in_reach = pairs.sets[:, 1] < self.reach[pairs.sets[:, 0]]
            tested = np.flatnonzero(supported & ((joint >= least_joint) | in_reach))
            tests = units.test_controlled(self.margins, pairs.sets.take(tested, 0), joint[tested], self.log_threshold)
            passed = tests.log_p <= self.log_threshold
            rows, expected = tested[passed], tests.expected[passed]
            found = Found(pairs.sets[rows], pairs.cells[rows], tests.log_p[passed], joint[rows] > expected, expected)
            extendable[rows] = False
        return found, int(np.count_nonzero(supported)), np.flatnonzero(extendable)

    def _keep(self, pairs: Ids, joint: Counts) -> Extendable:
        units, places = np.empty((2, len(pairs) + 1), np.int32)
        words = np.empty(len(pairs), np.int64)
        n_words = pack_neighbours(pairs, np.zeros(len(self.reach) // 64 + 1, np.int64), units, places, words)
        if self.needed_by_triples:
            useful = np.empty(len(pairs), np.bool_)
            screen_pairs(self.items, pairs, joint, np.empty((0, 2), np.int64), self.needed_by_triples, useful)
            pairs, joint = pairs.compress(useful, 0), joint[useful]
        return Extendable(pairs, joint, units[:n_words].copy(), places[:n_words].copy(), words[:n_words].copy())


def reach_of(items: Items, margins: Margins | None, log_threshold: float, threads: int | None) -> Counts:
    """For each rank, how many of the commonest items it could be shown to keep apart from."""
    n_ranks = len(items.counts)
    if margins is None:
        one_stratum = np.zeros(n_ranks, np.int32)
        margins = Margins(np.arange(n_ranks + 1), one_stratum, items.counts, items.counts, np.array([items.n_baskets]))
    reach = np.empty(n_ranks, np.int64)
    run_pieces(
        lambda piece: find_reach(margins, items.counts, *piece, -log_threshold, reach),
        cut_by_work(np.diff(margins.offsets), 1 << 15),
        threads,
        "Planning",
    )
    return reach


def count_compatible_pairs(spans: Ids) -> int:
    """How many pairs of items may share a set."""
    return int(np.searchsorted(np.sort(spans[:, 1]), spans[:, 0], side="right").sum())
