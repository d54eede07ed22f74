"""Counts by stratum as frames that add across blocks, and the way back to what the tests take."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from punnet.kernels.dependence.margins import Margins, Strata
from punnet.kernels.dependence.summing import KEYS, sum_pairs
from punnet.mining.dependence.listed import ListedTests
from punnet.mining.dependence.units import Units
from punnet.mining.ranked import Census, Ranking, cut_by_work
from punnet.model.rows import Counts, Ids, as_counts, as_ids, make_rows
from punnet.reading.assembly import owners_of
from punnet.spark.baskets import summed

_MEETINGS_A_CALL = 1 << 22
_ROWS_BEFORE_ADDING = 1 << 23


class MarginSums(NamedTuple):
    by_rank: pl.DataFrame
    totals: Counts

    @classmethod
    def of(cls, units: Units, n_strata: int) -> "MarginSums":
        own = units.stratum_totals()
        margins = units.margins(np.pad(own, (0, n_strata - len(own))), 1)
        ranks = owners_of(np.diff(margins.offsets))
        columns = {"rank": ranks, "stratum": margins.strata, "home": margins.home, "moved": margins.moved}
        return cls(pl.DataFrame(columns), margins.totals)

    def plus(self, other: "MarginSums") -> "MarginSums":
        return MarginSums(summed([self.by_rank, other.by_rank], 2), self.totals + other.totals)

    def margins(self, n_ranks: int) -> Margins:
        ranks, strata, home, moved = (column.to_numpy() for column in self.by_rank.sort("rank", "stratum"))
        offsets = np.searchsorted(ranks, np.arange(n_ranks + 1))
        return Margins(offsets, as_ids(strata), as_counts(home), as_counts(moved), as_counts(self.totals))


def pair_sums(units: Units, ranges: Iterable[tuple[int, int]], n_strata: int) -> Iterator[pl.DataFrame]:
    """For each range of units, the baskets of each of their pairs by `KEYS`. A key may repeat."""
    rows, meetings = units.rows, units.meetings()
    strata = units.strata or Strata(np.zeros(len(rows.weights), np.int32), np.zeros_like(rows.items))
    key_types = [np.min_scalar_type(units.n_ranks)] * 2 + [np.min_scalar_type(n_strata)] * 3

    def sums_of(start: int, stop: int) -> pl.DataFrame:
        room = int(meetings[start:stop].sum())
        keys, sums = np.empty((len(KEYS), room), np.int32), np.empty(room, np.int64)
        n = sum_pairs(rows, units.holders, strata, start, stop, np.full(stop, -1), keys, sums)
        columns = {name: key[:n].astype(dtype) for name, key, dtype in zip(KEYS, keys, key_types, strict=True)}
        return pl.DataFrame({**columns, "count": sums[:n].copy()})

    for first, last in ranges:
        pieces = cut_by_work(meetings[first:last], _MEETINGS_A_CALL) or [(0, 0)]
        yield pl.concat([sums_of(first + start, first + stop) for start, stop in pieces])


def added_up(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """The sum of many frames of sums, never holding much more than twice as many rows."""
    held: list[pl.DataFrame] = []
    n_waiting = 0
    for part in parts:
        held.append(part)
        n_waiting += part.height
        if n_waiting > max(_ROWS_BEFORE_ADDING, 2 * held[0].height):
            held = [summed(held)]
            n_waiting = held[0].height
    return summed(held)


def units_of(sums: pl.DataFrame, n_ranks: int) -> Units:
    """Weighted rows of two items, in which every pair meets as often, and in the same strata, as in `sums`."""
    unit, partner, home, with_unit, with_partner, counts = (column.to_numpy() for column in sums.sort("unit"))
    rows = make_rows(2 * np.arange(sums.height + 1), np.stack([partner, unit], 1).ravel(), counts)
    census = Census(rows, n_ranks, 1)
    _, holders = census.ranked(Ranking.in_order(census.counts, as_ids(np.arange(n_ranks))))
    return Units(rows, holders, Strata(as_ids(home), as_ids(np.stack([with_partner, with_unit], 1).ravel())))


class ListedSums(NamedTuple):
    """All that the controlled test of a few pairs needs."""

    margins: MarginSums
    pairs: pl.DataFrame

    @classmethod
    def of(cls, units: Units, pairs: Ids, n_strata: int) -> "ListedSums":
        """`pairs` are of ranks, in any order."""
        wanted = pl.Series(pairs.max(1).astype(np.int64) << 32 | pairs.min(1)).implode()
        is_wanted = (pl.col("unit").cast(pl.Int64) * (1 << 32) + pl.col("partner")).is_in(wanted)
        ranges = cut_by_work(units.meetings(), _MEETINGS_A_CALL)
        found = added_up(sums.filter(is_wanted) for sums in pair_sums(units, ranges, n_strata))
        return cls(MarginSums.of(units, n_strata), found)

    def plus(self, other: "ListedSums") -> "ListedSums":
        return ListedSums(self.margins.plus(other.margins), summed([self.pairs, other.pairs]))

    def test(self, pairs: Ids, n_ranks: int, log_threshold: float) -> ListedTests:
        """As `Lister.test_pairs`."""
        distinct, back = np.unique(np.sort(pairs, axis=1)[:, ::-1], axis=0, return_inverse=True)
        units, distinct = units_of(self.pairs, n_ranks), as_ids(distinct)
        joint = units.count(distinct)
        tests = units.test_controlled(self.margins.margins(n_ranks), distinct, joint, log_threshold)
        return ListedTests(joint[back], tests.expected[back], tests.log_p[back])
