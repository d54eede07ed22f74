"""`where` on rows and `having` on whole baskets, for every layout."""

from collections.abc import Sequence
from typing import Any, SupportsInt

import numpy as np
import polars as pl
from numpy.typing import NDArray

from punnet.errors import PunnetError
from punnet.model.rows import Flags, Ids
from punnet.reading.cells import Cells
from punnet.reading.names import find_column
from punnet.reading.options import ReadOptions
from punnet.reading.sql import Sql
from punnet.reading.table import Table
from punnet.words import counted, shortened

FAILS_WHERE = "fails the where condition"
FAILS_HAVING = "its basket fails the having condition"


class Selection:
    """The options that every layout shares, matched to a table's columns, and notes on what they dropped."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.table, self.options = table, options
        self.where, self.having, self.value = (
            Sql.parse(source, table.columns, option) if (source := getattr(options, option)) else None
            for option in ("where", "having", "value")
        )
        self.customer, self.time = self.column("customer"), self.column("time")
        self.notes: list[str] = []
        self.dropped: list[tuple[str, NDArray[Any]]] = []
        """Each reason for dropping rows of the table, with their numbers."""

    def column(self, option: str) -> str | None:
        """The column that an option names, if it was given."""
        name = getattr(self.options, option)
        return None if name is None else find_column(name, self.table.columns, option)

    @property
    def columns(self) -> list[str]:
        in_sql = [column for sql in (self.where, self.having, self.value) if sql for column in sql.columns]
        return list(dict.fromkeys([*in_sql, *filter(None, (self.customer, self.time))]))

    def check_fit_for_parts(self) -> None:
        for sql in filter(None, (self.where, self.having)):
            sql.check_needs_no_other_basket()

    def read(self, columns: Sequence[str], prose: str | None = None) -> Cells:
        """A layout's `columns`, and those that the shared options use."""
        return Cells.of(self.table.read([*columns, *self.columns], prose), self.table, self.options)

    def meets_where(self, cells: Cells, noun: str = "row") -> Flags:
        """For each row, whether it is kept."""
        if self.where is None:
            return np.ones(len(cells), np.bool_)
        return self._passing(self.where, self.where.evaluate(cells), noun)

    def meets_having(self, cells: Cells, baskets: Ids, n_baskets: int) -> Flags:
        """For each basket, whether it is kept. Row r belongs to basket `baskets[r]`."""
        if self.having is None:
            return np.ones(n_baskets, np.bool_)
        verdicts = one_a_basket(self.having.evaluate(cells, baskets), baskets, n_baskets, self.having)
        empty = np.bincount(baskets, minlength=n_baskets) == 0
        if empty.any() and verdicts.dtype == pl.Boolean:
            verdicts = verdicts.set(pl.Series(empty), bool(self.having.of_no_rows(cells)))
        return self._passing(self.having, verdicts, "basket")

    def whole_rows(self, cells: Cells) -> Cells:
        """The rows that meet both conditions, in a layout where each is a basket."""
        cells = self.keep(cells, self.meets_where(cells), FAILS_WHERE)
        if self.having is None:
            return cells
        passing = self.meets_having(cells, np.arange(len(cells), dtype=np.int32), len(cells))
        return self.keep(cells, passing, FAILS_HAVING)

    def keep(self, cells: Cells, kept: Flags, reason: str) -> Cells:
        """The rows that are `kept`. The rest are recorded as dropped."""
        if kept.all():
            return cells
        going = np.flatnonzero(~kept)
        self.dropped.append((reason, going if cells.rows is None else cells.rows[going]))
        return cells.keep(kept)

    def note_dropped(self, count: SupportsInt, noun: str, reason: str) -> None:
        if int(count):
            self.notes.append(f"Dropped {counted(int(count), noun)} {reason}.")

    def _passing(self, sql: Sql, verdicts: pl.Series, noun: str) -> Flags:
        if verdicts.dtype not in (pl.Boolean, pl.Null):
            raise PunnetError(
                f"`{sql.option}` must be true or false, as in Quantity > 0; {shortened(sql.source)} is not."
            )
        kept: Flags = verdicts.cast(pl.Boolean).fill_null(False).to_numpy()
        unknown = f" ({verdicts.null_count():,} for a missing value)" if verdicts.null_count() else ""
        self.note_dropped(len(kept) - np.count_nonzero(kept), noun, f"by `{sql.option}`{unknown}")
        return kept


def one_a_basket(values: pl.Series, baskets: Ids, n_baskets: int, sql: Sql) -> pl.Series:
    """The value that the rows of each basket share, nulls aside. An error if they differ."""
    known = np.flatnonzero(values.is_not_null().to_numpy())
    holders = np.full(n_baskets, -1)
    holders[baskets[known]] = known
    shared = values.extend_constant(None, 1).gather(holders)
    if len(differing := (values != shared.gather(baskets)).arg_true()):
        row = differing[0]
        raise PunnetError(
            f"`{sql.option}` needs one value a basket, but {shortened(sql.source)} is both "
            f"{shortened(values[row])} and {shortened(shared[int(baskets[row])])} in one. "
            "Sum it up over the basket's rows with min(...), max(...) or sum(...)."
        )
    return shared
