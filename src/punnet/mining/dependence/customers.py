"""One shopper is not a pattern: who is behind each finding, how loyal they are, and whether one carries it."""

from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.kernels.dependence.customers import find_witnesses, take_out_customers
from punnet.kernels.dependence.verdicts import NEGATIVE, POSITIVE
from punnet.kernels.ranking import Holders
from punnet.mining.dependence.climbing import Judge
from punnet.mining.dependence.counting import LocalCounter
from punnet.mining.dependence.found import Found
from punnet.mining.dependence.query import DependenceQuery
from punnet.mining.ranked import cut_by_work
from punnet.model.rows import Counts, Flags, Floats, Ids, as_ids, offsets_of
from punnet.words import counted
from punnet.workers import checkpoint, run_pieces

AnyQuery = TypeVar("AnyQuery", bound=DependenceQuery)

DEFAULT_MIN_CUSTOMERS = 5
_ROWS_PER_PIECE = 1 << 20


def with_min_customers(query: AnyQuery, has_customers: bool) -> AnyQuery:
    """The query with its default for baskets that have customers. Without them the option is refused."""
    if not has_customers and query.min_customers:
        raise PunnetError(
            "`min_customers` needs to know the customers: name their column with `customer` when reading."
        )
    takes_default = has_customers and query.min_customers is None and query.of == "items"
    return replace(query, min_customers=DEFAULT_MIN_CUSTOMERS) if takes_default else query


def left_out_note(n_findings: int, query: DependenceQuery) -> str:
    return (
        f"Left out {counted(n_findings, 'finding')} resting on fewer than {query.min_customers} customers, "
        "on one above all, or on repeat buying. `min_customers=1` keeps such findings."
    )


class Customers:
    def __init__(self, numbers: Ids, counter: LocalCounter, threads: int | None) -> None:
        """`numbers` gives each row's customer. Every row without one counts as a separate person."""
        nameless = numbers < 0
        self._of_row = as_ids(np.where(nameless, numbers.max(initial=-1) + np.cumsum(nameless), numbers))
        rows = as_ids(np.argsort(self._of_row, kind="stable"))
        self._rows_of = Holders(offsets_of(np.bincount(self._of_row)), rows)
        self._counter, self._units, self._threads = counter, counter.units, threads

    def behind(self, found: Found, among: Flags | None = None) -> tuple[Counts, Counts]:
        """For each finding, how many customers it rests on, and the heaviest of them, perhaps `among` some rows."""
        n_customers, heaviest = np.empty((2, len(found.sets)), np.int64)
        units, n_people = self._units, len(self._rows_of.offsets)
        baskets = units.rows if among is None else units.rows._replace(weights=units.rows.weights * among)

        def work(piece: tuple[int, int]) -> None:
            rows, scratch = slice(*piece), (np.zeros(n_people, np.int64), np.empty(n_people, np.int32))
            findings = found.sets[rows], found.positive[rows]
            find_witnesses(
                baskets,
                units.holders,
                self._of_row,
                *findings,
                *scratch,
                n_customers[rows],
                heaviest[rows],
            )

        rows_read = np.diff(units.holders.offsets)[found.sets].sum(1)
        run_pieces(work, cut_by_work(rows_read, _ROWS_PER_PIECE), self._threads, "Counting customers")
        return n_customers, heaviest

    def design_effects(self, sets: Ids) -> Floats:
        """How many times wider each set's count varies by chance, given how loyal customers are to its items.

        It is Kish's 1 + (m - 1) x correlation, where tastes that are independent multiply their correlations.
        """
        visits = self._visits
        effects: Floats = 1 + (visits @ visits / visits.sum() - 1) * self._loyalties[sets].prod(1)
        return effects

    @cached_property
    def _visits(self) -> Floats:
        return np.bincount(self._of_row, self._units.rows.weights).astype(np.float64)

    @cached_property
    def _loyalties(self) -> Floats:
        """For each rank, the correlation between its presence in two baskets of one customer, at least 0."""
        rows, holders, visits = self._units.rows, self._units.holders, self._visits
        ranks = np.repeat(np.arange(self._units.n_ranks), np.diff(holders.offsets))
        bought = pl.DataFrame({"rank": ranks, "who": self._of_row[holders.rows], "n": rows.weights[holders.rows]})
        rank, who, times = (column.to_numpy() for column in bought.group_by("rank", "who").sum().sort("rank", "who"))

        def by_rank(values: Floats | Counts) -> Floats:
            return np.bincount(rank, values, self._units.n_ranks).astype(np.float64)

        n, squares = visits.sum(), visits @ visits
        share = by_rank(times) / n
        spread = by_rank(times * (times - 2 * share[rank] * visits[who])) + share**2 * squares
        variance = share * (1 - share)
        most = (squares - n) * variance
        loyalties: Floats = np.divide(spread - n * variance, most, out=np.zeros(len(most)), where=most > 0)
        return loyalties.clip(0, 1)

    def survive(self, found: Found, heaviest: Counts, judge: Judge, controlled: bool) -> Flags:
        """Whether each finding passes the same test, the same way, once all of one customer's baskets are gone."""
        if controlled:
            return self.survive_in_strata(found, heaviest, judge.log_threshold)
        verdicts = judge.verdicts(self._cells_without(found, heaviest), np.zeros(len(heaviest), np.int64))
        survives: Flags = verdicts.codes == np.where(found.positive, POSITIVE, NEGATIVE)
        return survives

    def _cells_without(self, found: Found, customers: Counts) -> Counts:
        cells = found.cells.copy()
        take_out_customers(self._units.rows, self._rows_of, found.sets, customers, cells)
        return cells

    def survive_in_strata(
        self, found: Found, heaviest: Counts, log_threshold: float, for_change: bool = False
    ) -> Flags:
        """As `survive`, for pairs under a control, or for pairs that changed."""
        joint, survives = self._cells_without(found, heaviest)[:, -1], np.empty(len(heaviest), np.bool_)
        order = np.lexsort((found.sets[:, 0], heaviest))
        by_customer = np.split(order, np.flatnonzero(np.diff(heaviest[order])) + 1) if len(order) else []
        all_totals, strata = self._counter.margins.totals, self._units.strata
        assert strata is not None

        def work(piece: tuple[int, int]) -> None:
            weights = self._units.rows.weights.copy()
            units = replace(self._units, rows=self._units.rows._replace(weights=weights))
            for findings in by_customer[slice(*piece)]:
                checkpoint()
                customer, pairs = heaviest[findings[0]], found.sets[findings]
                gone = self._rows_of.rows[self._rows_of.offsets[customer] : self._rows_of.offsets[customer + 1]]
                totals = all_totals.copy()
                np.subtract.at(totals, strata.home[gone], weights[gone])
                weights[gone] = 0
                margins = units.margins_of(np.unique(pairs), totals)
                tests = units.test_controlled(margins, pairs, joint[findings], log_threshold, for_change)
                rising = tests.side > 0 if for_change else joint[findings] > tests.expected
                same_sign = rising == found.positive[findings]
                survives[findings] = (tests.log_p <= log_threshold) & same_sign
                weights[gone] = self._units.rows.weights[gone]

        pieces = cut_by_work(np.array([len(findings) for findings in by_customer]), 1 + len(order) // 32)
        run_pieces(work, pieces, self._threads, "Retesting without the heaviest customers")
        return survives
