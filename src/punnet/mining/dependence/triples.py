"""Triples as the exact method's last level, where bounds spare all but a few of them from being counted."""

import math
from collections.abc import Sequence

import numpy as np

from punnet.kernels.dependence.pairs import Candidates, Items
from punnet.kernels.dependence.triangles import Neighbours, count_triangles
from punnet.kernels.dependence.triples import Edges, Scratch, cap_pairs, list_triples, screen_pairs
from punnet.mining.dependence.climbing import Judge, join_judged
from punnet.mining.dependence.counting import Counter
from punnet.mining.dependence.found import Level, first, room_for
from punnet.mining.dependence.pairs import Extendable
from punnet.mining.ranked import cut_by_work
from punnet.model.rows import Counts, Ids, as_ids
from punnet.workers import run_pieces

PAIR_BUDGET = 50_000_000
SCREENING_BUDGET = 10_000_000_000
COUNTING_BUDGET = 300_000_000
"""Without `max_size`, triples are not begun past this many extendable pairs, triples to screen, or to count."""

_SCREENED_PER_PIECE = 1 << 18
_SAMPLED_PIECES = 32


def needed_weight(log_threshold: float) -> float:
    """What the tables beside a triple's own must weigh for it to pass, shaved for rounding."""
    return 2 * math.exp(min(-log_threshold, 600)) * (1 - 1e-9)


class TripleSearch:
    def __init__(self, items: Items, extendable: Sequence[Extendable], judge: Judge, threads: int | None) -> None:
        self._items, self._extendable, self._judge, self._threads = items, extendable, judge, threads
        pairs = np.concatenate([part.pairs for part in extendable])
        joint = np.concatenate([part.joint for part in extendable])
        self._needed = needed_weight(judge.log_threshold)
        self._counts = items.counts.astype(np.float64)
        self._units, self._edges = as_ids(pairs[:, 0]), self._as_edges(pairs, joint)
        self._leading = self._leading_pairs(pairs, joint)
        self._screened = np.diff(self._leading.offsets)[self._edges.partners]
        self._pieces = cut_by_work(self._screened + 1, _SCREENED_PER_PIECE)

    def within_budget(self) -> bool:
        n_screened = self._screened.sum()
        if n_screened > SCREENING_BUDGET:
            return False
        if n_screened <= COUNTING_BUDGET:
            return True
        sample = self._pieces[:: max(1, len(self._pieces) // _SAMPLED_PIECES)]
        listed = run_pieces(lambda piece: len(self._generate(piece).sets), sample, self._threads, "Planning")
        return sum(listed) * len(self._pieces) <= COUNTING_BUDGET * len(sample)

    def run(self, counter: Counter) -> Level:
        """A triple that the bounds skip counts as tested and not dependent."""
        judged = counter.count_and_judge(self._generate, self._judge, self._pieces, "Testing triples")
        return join_judged(3, judged).level._replace(n_candidates=self._count_candidates())

    def _generate(self, piece: tuple[int, int]) -> Candidates:
        start, stop = piece
        out, n = room_for(3, int(self._screened[start:stop].sum())), self._units[stop - 1]
        tally, with_unit, alone = np.zeros((3, n))
        scratch = Scratch(tally, self._counts, with_unit, alone, np.empty(n, np.bool_), np.empty(n, np.int32))
        graph = self._edges, self._leading, self._units
        return first(out, list_triples(self._items, *graph, start, stop, self._needed, scratch, out))

    def _offsets(self, units: Ids) -> Counts:
        return np.searchsorted(units, np.arange(len(self._items.counts) + 1, dtype=np.int32))

    def _as_edges(self, pairs: Ids, joint: Counts) -> Edges:
        return Edges(self._offsets(pairs[:, 0]), as_ids(pairs[:, 1]), joint.astype(np.float64))

    def _leading_pairs(self, pairs: Ids, joint: Counts) -> Edges:
        """The pairs that could be the two commonest items of a dependent triple."""
        caps, leading = np.empty((len(pairs), 2), np.int64), np.empty(len(pairs), np.bool_)
        cap_pairs(pairs, joint, np.zeros(len(self._items.counts), np.int64), caps)
        run_pieces(
            lambda rows: screen_pairs(self._items, pairs[rows], joint[rows], caps[rows], self._needed, leading[rows]),
            [slice(start, start + (1 << 16)) for start in range(0, len(pairs), 1 << 16)],
            self._threads,
            "Bounding triples",
        )
        return self._as_edges(pairs.compress(leading, 0), joint[leading])

    def _count_candidates(self) -> int:
        graph = Neighbours(
            self._offsets(np.concatenate([part.units for part in self._extendable])),
            np.concatenate([part.places for part in self._extendable]),
            np.concatenate([part.words for part in self._extendable]),
        )
        counts = run_pieces(
            lambda piece: count_triangles(graph, *piece, np.zeros(piece[1] // 64 + 1, np.int64)),
            cut_by_work(np.diff(graph.offsets), 1 << 12),
            self._threads,
            "Counting candidates",
        )
        return sum(counts)
