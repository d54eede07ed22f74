"""Ranked baskets in memory, and every question that the dependence search puts to them."""

from dataclasses import dataclass

import numpy as np

from punnet.kernels.dependence.controlled import PairTests, judge_controlled, make_scratch
from punnet.kernels.dependence.counting import count_pairs, count_sets
from punnet.kernels.dependence.margins import Margins, Strata, count_margins
from punnet.kernels.dependence.pairs import count_meetings
from punnet.kernels.ranking import Holders
from punnet.mining.ranked import cut_by_work
from punnet.model.memory import aligned_words
from punnet.model.rows import Counts, Ids, Rows, as_counts, as_ids, offsets_of
from punnet.workers import checkpoint, run_pieces

_ENTRIES_PER_PIECE = 1 << 17
_FIRST_ROOM = 1 << 16


@dataclass(frozen=True)
class Units:
    """Sets are given as rows of descending ranks, grouped by their first, which is their unit."""

    rows: Rows
    holders: Holders
    strata: Strata | None = None

    @property
    def n_ranks(self) -> int:
        return len(self.holders.offsets) - 1

    def meetings(self) -> Counts:
        """For each unit, the entries that it has to read."""
        meetings = np.zeros(self.n_ranks, np.int64)
        for start, stop in cut_by_work(np.diff(self.rows.offsets), 1 << 25):
            count_meetings(self.rows, start, stop, meetings)
        return meetings

    def count(self, sets: Ids) -> Counts:
        """The baskets that hold each set of two or more."""
        joint = np.empty(len(sets), np.int64)
        scratch = np.zeros(self.n_ranks, np.int64), np.empty(self.n_ranks, np.int32)
        if sets.shape[1] == 2:
            count_pairs(self.rows, self.holders, sets, *scratch, joint)
            return joint
        done = wanted = 0
        while done < len(sets):
            room = aligned_words(max(_FIRST_ROOM, 2 * wanted))
            n_sets, wanted = count_sets(self.rows, self.holders, sets[done:], *scratch, room, joint[done:])
            done += n_sets
        return joint

    def stratum_totals(self) -> Counts:
        assert self.strata is not None
        n_strata = max(self.strata.home.max(initial=0), self.strata.moved.max(initial=0)) + 1
        return as_counts(np.bincount(self.strata.home, self.rows.weights, n_strata))

    def margins(self, totals: Counts, threads: int | None) -> Margins:
        """Every rank's counts by stratum."""
        pieces = cut_by_work(np.diff(self.holders.offsets), _ENTRIES_PER_PIECE) or [(0, 0)]
        runs = run_pieces(
            lambda piece: self._margin_runs(np.arange(*piece, dtype=np.int32), totals),
            pieces,
            threads,
            "Counting by stratum",
        )
        offsets = offsets_of(np.concatenate([np.diff(run.offsets) for run in runs]))
        strata, home, moved = (np.concatenate([run[column] for run in runs]) for column in (1, 2, 3))
        return Margins(offsets, as_ids(strata), as_counts(home), as_counts(moved), totals)

    def margins_of(self, ranks: Ids, totals: Counts) -> Margins:
        """The counts by stratum of a few ascending `ranks` alone."""
        runs, lengths = self._margin_runs(ranks, totals), np.zeros(self.n_ranks, np.int64)
        lengths[ranks] = np.diff(runs.offsets)
        return runs._replace(offsets=offsets_of(lengths))

    def _margin_runs(self, ranks: Ids, totals: Counts) -> Margins:
        assert self.strata is not None
        occurrences = self.holders.offsets[ranks + 1] - self.holders.offsets[ranks]
        room, offsets = np.minimum(2 * occurrences, len(totals)).sum(), np.zeros(len(ranks) + 1, np.int64)
        strata, (home, moved) = np.empty(room, np.int32), np.empty((2, room), np.int64)
        scratch = np.zeros((len(totals), 2), np.int64), np.zeros(len(totals) // 64 + 1, np.int64)
        count_margins(
            self.rows,
            self.holders,
            self.strata,
            ranks,
            *scratch,
            Margins(offsets, strata, home, moved, totals),
        )
        return Margins(offsets, strata[: offsets[-1]], home[: offsets[-1]], moved[: offsets[-1]], totals)

    def test_controlled(
        self, margins: Margins, pairs: Ids, joint: Counts, log_threshold: float, for_change: bool = False
    ) -> PairTests:
        """The controlled test of distinct pairs. Only a `log_p` at or under the threshold is exact."""
        assert self.strata is not None
        log_p, expected, expected_later = np.empty((3, len(pairs)))
        tests = PairTests(log_p, np.empty(len(pairs), np.int64), expected, expected_later)
        scratch = (
            make_scratch(margins, 8 if for_change else 4),
            np.empty(len(margins.totals)) if for_change else None,
        )
        baskets, done = (self.rows, self.holders, self.strata, margins), 0
        moves = np.empty((_FIRST_ROOM // 4, 4), np.int64)
        while done < len(pairs):
            checkpoint()
            rest = PairTests._make(column[done:] for column in tests)
            n_pairs, wanted = judge_controlled(
                *baskets, pairs[done:], joint[done:], log_threshold, *scratch, moves, rest
            )
            done += n_pairs
            if wanted:
                moves = np.empty((2 * wanted, 4), np.int64)
        return tests
