"""The counts that a dependence search asks for, added up over a cluster."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import polars as pl

from punnet.kernels.dependence.margins import Margins
from punnet.kernels.dependence.pairs import Candidates
from punnet.mining.dependence.control import (
    Control,
    choose_control,
    stratify,
    why_size_is_harmless,
)
from punnet.mining.dependence.listed import ListedTests
from punnet.mining.dependence.pairs import PairScan, ScannedPairs
from punnet.mining.dependence.units import Units
from punnet.mining.ranked import Census, Ranking, cut_by_work
from punnet.model.baskets import Baskets
from punnet.model.labels import Items
from punnet.model.rows import Counts, Ids, as_ids, offsets_of
from punnet.spark.baskets import Opener, SparkBaskets
from punnet.spark.blocks import Block
from punnet.spark.factors import Factors
from punnet.spark.sums import ListedSums, MarginSums, added_up, pair_sums, units_of
from punnet.workers import run_pieces

Piece = TypeVar("Piece")
Outcome = TypeVar("Outcome")

TASK_SUMS = 1 << 23
"""A task is planned to hold at most this many sums."""
LEAST_TASK_SUMS = 1 << 16
SETS_A_PASS = 1 << 21
_PIECES_A_STEP = 8


def control_on_spark(baskets: SparkBaskets, asked: Items | None) -> Control:
    """As `control_for`."""
    n_leaves = baskets.hierarchy.n_leaves if baskets.hierarchy else baskets.n_items
    harmless = why_size_is_harmless(baskets.layout, n_leaves, baskets.by_size)
    return choose_control(asked, harmless, baskets.times is not None)


@dataclass(frozen=True)
class _Stratifier:
    """Turns a block into units, with strata numbered alike in all blocks and in the local order."""

    open: Opener
    ranking: Ranking
    factors: Factors
    n_bins: int | None
    """How many bins of size there are, if size is controlled for."""

    @property
    def n_strata(self) -> int:
        return self.factors.n_codes * (self.n_bins or 1)

    def __call__(self, block: Block) -> Units:
        codes = self.factors.codes(block)
        order = np.lexsort((np.diff(block.rows.offsets), codes))
        baskets = self.open(block.reordered(order))
        rows, holders = Census(baskets.rows, baskets.n_items, 1).ranked(self.ranking)
        strata = stratify(baskets, codes[order], bool(self.n_bins), self.ranking, rows, self.n_bins)
        return Units(rows, holders, strata)


class SparkCounter:
    """A `Counter` over baskets on a cluster."""

    def __init__(self, baskets: SparkBaskets, ranking: Ranking, control: Control, threads: int | None) -> None:
        self._baskets, self._ranking, self._threads = baskets, ranking, threads
        self._blocks, factors = baskets.source.stratified(baskets.blocks, control.factors)
        n_bins = baskets.n_size_bins if control.by_size else None
        self._units_of = _Stratifier(baskets.open, ranking, factors, n_bins)

    @cached_property
    def margins(self) -> Margins:
        stratified = self._units_of
        sums = self._blocks.total(lambda block: MarginSums.of(stratified(block), stratified.n_strata), MarginSums.plus)
        return sums.margins(len(self._ranking))

    def scan_pairs(self, scan: PairScan) -> list[ScannedPairs]:
        ranges, stratified, n_ranks = self._unit_ranges(scan.reach), self._units_of, len(self._ranking)
        if not ranges:
            return []

        def test(task: int, parts: Iterator[pl.DataFrame]) -> tuple[int, list[ScannedPairs]]:
            wanted = np.zeros(n_ranks, np.bool_)
            wanted[slice(*ranges[task])] = True
            scanned = scan.run(units_of(added_up(parts), n_ranks), 1, wanted)
            return sum(part.n_extendable for part in scanned), scanned

        tested = self._blocks.shuffled(
            len(ranges), lambda block: pair_sums(stratified(block), ranges, stratified.n_strata), test
        )
        too_many = tested.size > scan.most_extendable
        scanned = [part for parts in tested.collect(_found_only if too_many else None) for part in parts]
        scan.quota.spend(sum(len(part.found.sets) for part in scanned))
        return scanned

    def _unit_ranges(self, reach: Counts) -> list[tuple[int, int]]:
        """A unit has a sum for each partner and stratum at most, however many baskets hold its item."""
        counts = self._ranking.counts
        meetings = 2.0 * counts * np.cumsum(counts) / self._baskets.n_baskets
        sums = np.minimum(meetings, np.arange(len(counts)) * self._units_of.n_strata).astype(np.int64) + reach
        share = int(sums.sum()) // self._blocks.parallelism + 1
        return cut_by_work(sums, min(TASK_SUMS, max(LEAST_TASK_SUMS, share)))

    def count_and_judge(
        self,
        generate: Callable[[Piece], Candidates],
        judge: Callable[[Candidates, Counts], Outcome],
        pieces: Sequence[Piece],
        description: str,
    ) -> list[Outcome]:
        outcomes: list[Outcome] = []
        wave: list[Candidates] = []
        for start in range(0, len(pieces), _PIECES_A_STEP):
            wave += run_pieces(generate, pieces[start : start + _PIECES_A_STEP], self._threads, description)
            offsets = offsets_of([len(candidates.sets) for candidates in wave])
            if offsets[-1] >= SETS_A_PASS or start + _PIECES_A_STEP >= len(pieces):
                joints = np.split(self._count(np.concatenate([own.sets for own in wave])), offsets[1:-1])
                counted, wave = list(zip(wave, joints, strict=True)), []
                outcomes += run_pieces(lambda both: judge(*both), counted, self._threads, description)
        return outcomes

    def _count(self, sets: Ids) -> Counts:
        ranking = self._ranking

        def count(baskets: Baskets) -> Counts:
            return Units(*Census(baskets.rows, baskets.n_items, 1).ranked(ranking)).count(as_ids(sets))

        return self._baskets.total(count, np.add) if len(sets) else np.empty(0, np.int64)

    def test_pairs(self, pairs: Ids, log_threshold: float) -> ListedTests:
        """As `Lister.test_pairs`, for ids of ranked items."""
        ranks, stratified = self._ranking.rank_of[pairs], self._units_of
        sums = self._blocks.total(
            lambda block: ListedSums.of(stratified(block), ranks, stratified.n_strata), ListedSums.plus
        )
        return sums.test(ranks, len(self._ranking), log_threshold)


def _found_only(scanned: list[ScannedPairs]) -> list[ScannedPairs]:
    return [part._replace(extendable=None) for part in scanned]
