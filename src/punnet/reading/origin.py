"""What baskets remember of the rows they came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from punnet.errors import PunnetError
from punnet.model.baskets import Baskets
from punnet.model.labels import Labels
from punnet.model.rows import Floats, Ids, Rows
from punnet.reading.cells import Cells
from punnet.reading.coding import ABSENT, distinct, labelled, tidied
from punnet.reading.names import find_columns
from punnet.reading.numbers import MISSING
from punnet.reading.options import ReadOptions
from punnet.reading.selection import Selection, one_a_basket
from punnet.reading.sql import Sql
from punnet.reading.table import Table, selected
from punnet.words import counted

_ROWS_FOR_A_LOOK = 50


@dataclass(frozen=True, eq=False)
class Origin:
    """The `Source` of baskets that were read. It holds no column: each is read again when asked for."""

    table: Table
    options: ReadOptions
    n_baskets: int
    rows: NDArray[Any] | None
    """The rows of the table that were used, perhaps repeated; None for all."""
    baskets: Ids
    """For each of those rows, its basket."""
    items: Ids | None
    """For each of those rows, its item, if they are order lines."""

    @property
    def columns(self) -> Sequence[str]:
        return self.table.columns

    @cached_property
    def date_columns(self) -> Sequence[str]:
        if self.table.is_ragged:
            return []
        cells = Cells.of(self.table.head.head(_ROWS_FOR_A_LOOK), self.table, self.options)
        return [column for column in self.columns if cells.is_dates(column)]

    def by_basket(self, expression: str, option: str = "control") -> pl.Series:
        sql = Sql.parse(expression, self.columns, option)
        cells = self._cells(sql.columns)
        if len(sql.tokens) == 1 and sql.columns:
            values = _tidy(cells, sql.columns[0])
        else:
            values = sql.evaluate(cells, self.baskets)
        return one_a_basket(values, self.baskets, self.n_baskets, sql).alias(expression)

    def by_item(self, columns: Sequence[str]) -> pl.DataFrame:
        if self.items is None:
            raise PunnetError("Only order lines have columns that describe items. Give a taxonomy file.")
        found = find_columns(columns, self.columns, "levels")
        cells = self._cells(found)
        coded = [labelled(cells.raw(column)) for column in found]
        codes = pl.DataFrame({"item_id": self.items, **{str(at): c.codes for at, c in enumerate(coded)}})
        ids, *levels = codes.unique().sort(codes.columns).get_columns()
        spelled = (c._replace(codes=level.to_numpy()).spread() for c, level in zip(coded, levels, strict=True))
        return pl.DataFrame({"item_id": ids, **dict(zip(columns, spelled, strict=False))})

    def keys(self) -> pl.DataFrame:
        """For each basket, its values of the `basket` columns."""
        columns = find_columns(self.options.basket, self.columns, "basket")
        holders = np.empty(self.n_baskets, np.int64)
        holders[self.baskets] = np.arange(len(self.baskets))
        cells = self._cells(columns).take(holders)
        return selected(pl.DataFrame({column: cells.text(column) for column in columns}), columns)

    def _cells(self, columns: Sequence[str]) -> Cells:
        return Cells.of(self.table.read(columns), self.table, self.options).take(self.rows)


def finished(
    layout: str,
    selection: Selection,
    cells: Cells,
    rows: Rows,
    labels: Labels,
    baskets: Ids | None = None,
    items: Ids | None = None,
    values: Floats | None = None,
) -> Baskets:
    """`rows` with all that is known of them. Row r of `cells` is of basket `baskets[r]`, by default r."""
    table, options, n_baskets = selection.table, selection.options, len(rows.weights)
    baskets = np.arange(n_baskets, dtype=np.int32) if baskets is None else baskets
    customers = _customers(selection, cells, baskets, n_baskets)
    times = _earliest_times(selection, cells, baskets, n_baskets)
    return Baskets(
        rows,
        labels,
        layout=layout,
        notes=(*table.notes(), *selection.notes),
        details={"name": table.name, **table.details, "rows": cells.frame.height, "options": options.given()},
        source=Origin(table, options, n_baskets, cells.rows, baskets, items),
        customers=customers,
        times=times,
        values=values,
    )


def _tidy(cells: Cells, column: str) -> pl.Series:
    raw = cells.raw(column)
    if raw.dtype.is_temporal() or raw.dtype == pl.Boolean:
        return raw
    coded = distinct(raw)
    return coded.spread(tidied(coded.values))


def _customers(selection: Selection, cells: Cells, baskets: Ids, n_baskets: int) -> Ids | None:
    if selection.customer is None:
        return None
    codes = labelled(cells.raw(selection.customer), sorted(MISSING)).codes
    customers = np.full(n_baskets, ABSENT, np.int32)
    np.maximum.at(customers, baskets, codes)
    if n_shared := len(np.unique(baskets[(codes != customers[baskets]) & (codes != ABSENT)])):
        selection.notes.append(
            f"{counted(n_shared, 'basket')} had several customers, and each counts for one of them. "
            "If orders of different customers share a number, add the customer to `basket`."
        )
    return customers


def _earliest_times(selection: Selection, cells: Cells, baskets: Ids, n_baskets: int) -> pl.Series | None:
    if selection.time is None:
        return None
    times = cells.dates(selection.time)
    never = np.iinfo(np.int64).max
    earliest = np.full(n_baskets, never)
    np.minimum.at(earliest, baskets, times.to_physical().fill_null(never).to_numpy())
    if n_undated := np.count_nonzero(earliest == never):
        selection.notes.append(f"{counted(int(n_undated), 'basket')} had no time in {selection.time!r}.")
    return pl.Series(selection.time, earliest).replace(never, None).cast(times.dtype)
