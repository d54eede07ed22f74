"""Counts and tests for sets that the caller names by item id, in any order."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from punnet.mining.dependence.control import NO_CONTROL, Control
from punnet.mining.dependence.counting import LocalCounter
from punnet.mining.ranked import Census, Ranking, cut_by_work
from punnet.model.baskets import Baskets
from punnet.model.rows import Counts, Flags, Floats, Ids, as_ids, offsets_of
from punnet.workers import run_pieces

_WORK_PER_PIECE = 1 << 22


class ListedTests(NamedTuple):
    joint: Counts
    expected: Floats
    log_p: Floats

    @property
    def positive(self) -> Flags:
        return self.joint > self.expected


class Lister:
    """Answers for sets drawn from the items `ids` of some baskets."""

    def __init__(
        self,
        baskets: Baskets,
        ids: Ids,
        threads: int | None,
        control: Control = NO_CONTROL,
        codes: Ids | None = None,
    ) -> None:
        census, chosen = Census(baskets.rows, baskets.n_items, threads), np.zeros(baskets.n_items, np.bool_)
        chosen[ids] = True
        self.item_counts = census.counts
        self._ranking, self._threads = Ranking.of(census.counts, chosen), threads
        self._counter = LocalCounter(baskets, census, self._ranking, control, threads, codes)

    def count(self, sets: Ids) -> Counts:
        """The baskets that hold each row of distinct ids."""
        if sets.shape[1] == 1:
            return self.item_counts[sets[:, 0]]
        distinct, back = self._as_distinct_ranks(sets)
        return self._count(distinct)[back]

    def test_pairs(self, pairs: Ids, log_threshold: float = 0.0) -> ListedTests:
        """The controlled test. Only a `log_p` at or under the threshold is exact."""
        distinct, back = self._as_distinct_ranks(pairs)
        joint, margins = self._count(distinct), self._counter.margins
        expected, log_p = np.empty((2, len(distinct)))

        def test(piece: tuple[int, int]) -> None:
            rows = slice(*piece)
            tests = self._counter.units.test_controlled(margins, distinct[rows], joint[rows], log_threshold)
            expected[rows], log_p[rows] = tests.expected, tests.log_p

        run_pieces(test, self._pieces(distinct, 1000), self._threads, "Testing pairs")
        return ListedTests(joint[back], expected[back], log_p[back])

    def _count(self, ranks: Ids) -> Counts:
        counts = run_pieces(
            lambda piece: self._counter.units.count(ranks[slice(*piece)]),
            self._pieces(ranks, 10),
            self._threads,
            "Counting",
        )
        return np.concatenate([np.empty(0, np.int64), *counts])

    def _pieces(self, ranks: Ids, work_per_set: int) -> list[tuple[int, int]]:
        unit_rows = np.diff(self._counter.units.holders.offsets)[ranks[:, 0]]
        opens_a_unit = np.diff(ranks[:, 0], prepend=-1) != 0
        return cut_by_work(work_per_set + unit_rows // 256 + 10 * unit_rows * opens_a_unit, _WORK_PER_PIECE)

    def _as_distinct_ranks(self, sets: Ids) -> tuple[Ids, Counts]:
        """The distinct sets as sorted rows of descending ranks, and where each given set is among them."""
        return distinct_rows(np.sort(self._ranking.rank_of[sets], axis=1)[:, ::-1])


def distinct_rows(rows: Ids) -> tuple[Ids, Counts]:
    """The distinct rows in order, and where each row is among them. Far quicker than `np.unique` by axis."""
    order = np.lexsort(rows.T[::-1])
    rows = rows[order]
    is_new = np.concatenate([[True], (rows[1:] != rows[:-1]).any(1)])[: len(rows)]
    back = np.empty(len(rows), np.int64)
    back[order] = np.cumsum(is_new) - 1
    return as_ids(rows[is_new]), back


def count_listed(baskets: Baskets, lists: pl.Series, threads: int | None = None) -> Counts:
    """The baskets that hold each list of distinct item ids. An empty list is in every basket."""
    ids, sizes = split_by_size(lists)
    lister, counts = Lister(baskets, ids, threads), np.full(len(lists), baskets.n_baskets)
    for rows, sets in sizes:
        counts[rows] = lister.count(sets)
    return counts


def split_by_size(lists: pl.Series) -> tuple[Ids, Iterator[tuple[Counts, Ids]]]:
    """All the ids in `lists`, and for each size above 0 the positions of its lists and a row for each."""
    lengths = lists.list.len().to_numpy()
    ids = as_ids(lists.filter(lengths > 0).explode().to_numpy()) if lengths.any() else np.empty(0, np.int32)
    starts = offsets_of(lengths)
    positions = {size: np.flatnonzero(lengths == size) for size in np.unique(lengths[lengths > 0])}
    return ids, ((rows, ids[starts[rows, None] + np.arange(size)]) for size, rows in positions.items())
