"""Where the search gets its counts. It never sees baskets, so they may as well live on a cluster."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Protocol, TypeVar

import numpy as np

from punnet.kernels.dependence.margins import Margins, Strata
from punnet.kernels.dependence.pairs import Candidates
from punnet.mining.dependence.control import Control, factor_codes, stratify
from punnet.mining.dependence.pairs import PairScan, ScannedPairs
from punnet.mining.dependence.units import Units
from punnet.mining.ranked import Census, Ranking
from punnet.model.baskets import Baskets
from punnet.model.rows import Counts, Ids
from punnet.workers import run_pieces

Piece = TypeVar("Piece")
Outcome = TypeVar("Outcome")


class Counter(Protocol):
    """Counts of ranked items, in the strata of one control."""

    @property
    def margins(self) -> Margins:
        """Every rank's counts by stratum. Asked for only under a control."""

    def scan_pairs(self, scan: PairScan) -> list[ScannedPairs]:
        """Run `scan` over every unit, giving its pieces by rising unit."""

    def count_and_judge(
        self,
        generate: Callable[[Piece], Candidates],
        judge: Callable[[Candidates, Counts], Outcome],
        pieces: Sequence[Piece],
        description: str,
    ) -> list[Outcome]:
        """For each piece in order, `judge` the candidates that it generates, given their joint counts."""


class LocalCounter:
    """A `Counter` over baskets in memory."""

    def __init__(
        self,
        baskets: Baskets,
        census: Census,
        ranking: Ranking,
        control: Control,
        threads: int | None,
        codes: Ids | None = None,
        periods: Ids | None = None,
    ) -> None:
        """`codes` are ready-made strata, one for each row, to use in place of the control's factors.

        `periods` of 0 and 1 split each stratum s into 2s and 2s + 1.
        """
        rows, holders = census.ranked(ranking)
        strata = None
        if control or codes is not None or periods is not None:
            codes = factor_codes(baskets, control.factors) if codes is None else codes
            strata = stratify(baskets, codes, control.by_size, ranking, rows)
            if periods is not None:
                strata = Strata(2 * strata.home + periods, 2 * strata.moved + periods.repeat(np.diff(rows.offsets)))
        self.units = Units(rows, holders, strata)
        self._threads = threads

    @cached_property
    def margins(self) -> Margins:
        return self.units.margins(self.units.stratum_totals(), self._threads)

    def scan_pairs(self, scan: PairScan) -> list[ScannedPairs]:
        return scan.run(self.units, self._threads)

    def count_and_judge(
        self,
        generate: Callable[[Piece], Candidates],
        judge: Callable[[Candidates, Counts], Outcome],
        pieces: Sequence[Piece],
        description: str,
    ) -> list[Outcome]:
        def work(piece: Piece) -> Outcome:
            candidates = generate(piece)
            return judge(candidates, self.units.count(candidates.sets))

        return run_pieces(work, pieces, self._threads, description)
