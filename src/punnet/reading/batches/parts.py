"""Some rows of a table as baskets, by the same steps and conventions as the whole of it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import SupportsInt

import polars as pl

from punnet.errors import PunnetError
from punnet.model.baskets import Baskets
from punnet.reading.cells import Cells
from punnet.reading.layouts.choice import choose_layout
from punnet.reading.layouts.lines import settle_cell_separator
from punnet.reading.names import find_columns, match_column
from punnet.reading.options import ReadOptions
from punnet.reading.pipeline import build
from punnet.reading.selection import Selection
from punnet.reading.sources import FILE
from punnet.reading.table import Table, selected, stacked

ROW = "\x1frow"
"""The added column that numbers the table's rows from 0."""

_MOST_WITNESSES = 512
_ROW_IN_MESSAGE = re.compile(r"(?<=^In row )[\d,]+")
_MISSING_VALUES = re.compile(r" \([\d,]+ for a missing value\)")


def for_streaming(options: ReadOptions) -> ReadOptions:
    """`options`, made sure that no basket's items depend on the other rows of its batch."""
    for option in {"customer", "value"} & options.given().keys():
        raise PunnetError(f"A stream keeps only counts of baskets, so it has no use for `{option}`.")
    for option in {"min_document_share", "max_document_share"} & options.given().keys():
        raise PunnetError(f"`{option}` needs all documents at once, which a stream never has. Use `stop_words`.")
    if options.target:
        raise PunnetError("A stream counts every item alike. Give `target` later, when asking for its dependencies.")
    if options.layout == "table":
        raise PunnetError(
            "A stream cannot read a table, whose bins and columns are chosen from all its rows at once. "
            "Give one-hot columns; or in Python `read` it with fixed `bins`, and `update` with the baskets."
        )
    # By default the reader keeps to a vocabulary, which would differ from batch to batch.
    return replace(options, min_document_share=0) if options.text or options.layout == "text" else options


class Parts:
    """Turns any rows of one table into baskets, and keeps count of what the options dropped."""

    def __init__(self, table: Table, options: ReadOptions, levels: Sequence[str] = ()) -> None:
        """`levels` are columns of classes that the baskets must be able to tell of."""
        if FILE in options.basket and not match_column(FILE, table.columns):  # No basket spans two files anyway.
            options = replace(options, basket=[key for key in options.basket if key != FILE] or options.basket)
        selection = Selection(table, options)
        layout = choose_layout(selection)
        options.check_fit(layout)
        selection.check_fit_for_parts()
        if layout == "lines":
            settle_cell_separator(selection)
        self.table, self._options = table, replace(options, layout=layout)
        self.key_columns = find_columns(options.basket, table.columns, "basket") if layout == "orders" else []
        """Empty where each row is a basket."""
        item = selection.column("item")
        self._may_be_dates = [*self.key_columns, *filter(None, [selection.time])]
        self._identifying = list(dict.fromkeys([*self._may_be_dates, item])) if self.key_columns and item else []
        used = [
            *self.key_columns,
            *filter(None, map(selection.column, ("item", "label"))),
            *selection.columns,
        ]
        self._columns = (
            list(dict.fromkeys(used + find_columns(levels, table.columns, "levels")))
            if self.key_columns
            else table.columns
        )
        self._has_typed_columns = bool(self.key_columns and selection.columns)
        self._witnesses: pl.DataFrame | None = None
        self.dropped: Counter[tuple[str, str]] = Counter()
        """How many rows, orders or baskets were dropped, by noun and reason."""

    def blocks(self) -> Iterator[pl.DataFrame]:
        """The columns in use, with `ROW`."""
        n_rows = 0
        for block in self.table.blocks(self._columns):
            yield block.with_columns(pl.int_range(n_rows, n_rows + block.height, eager=True).alias(ROW))
            n_rows += block.height

    def opening(self, n_rows: int) -> list[list[str]]:
        """The first rows as text, by only what makes their baskets, so that another format gives the same."""
        columns = self._identifying or self.table.own_columns
        rows = pl.DataFrame()
        for block in self.table.blocks(columns):
            if (rows := stacked([rows, block]) if rows.width else block).height > n_rows:
                break
        rows = rows.head(n_rows + 1).head(-1)  # The last row may have been cut short.
        cells = Cells.of(rows, self.table, self._options)
        for column in {*self._may_be_dates} & {*rows.columns}:
            with suppress(PunnetError):  # Later rows may settle what these dates leave open.
                if cells.is_dates(column):
                    rows = rows.with_columns(cells.dates(column).dt.date().alias(column))
        return [[str(cell).strip().lower().removesuffix(".0") for cell in row] for row in rows.rows()]

    def witness(self, rows: pl.DataFrame) -> None:
        """Keep a spread of these order lines, without their keys.

        In a batch they make no basket, but settle what it alone might not: whether 03/04 is in March.
        """
        if self._has_typed_columns and rows.height:
            sample = rows.gather_every(1 + 4 * rows.height // _MOST_WITNESSES)
            sample = sample.with_columns(sample[column].clear(sample.height) for column in self.key_columns)
            kept = sample if self._witnesses is None else stacked([self._witnesses, sample])
            # Written out and read back, they hold on to no block's memory.
            self._witnesses = pl.read_ipc(
                kept.gather_every(1 + kept.height // _MOST_WITNESSES).write_ipc(None).getvalue()
            )

    def baskets(self, rows: pl.DataFrame, *, noted: bool = True) -> Baskets | None:
        """None if there are no rows."""
        if rows.is_empty():
            return None
        witnessed = rows if self._witnesses is None else stacked([rows, self._witnesses])
        selection = _CountingSelection(self.table.part(selected(witnessed, self._columns)), self._options)
        try:
            baskets = build(selection)
        except PunnetError as error:
            in_table = _ROW_IN_MESSAGE.sub(lambda at: f"{rows[ROW][int(at[0].replace(',', '')) - 1] + 1:,}", str(error))
            raise PunnetError(in_table if self.table.name in in_table else f"{self.table.name}: {in_table}") from None
        if noted:
            self.dropped += selection.counts
            self.dropped["row", f"with no {' or '.join(self.key_columns)}"] -= witnessed.height - rows.height
        return baskets


class _CountingSelection(Selection):
    def __init__(self, table: Table, options: ReadOptions) -> None:
        super().__init__(table, options)
        self.counts: Counter[tuple[str, str]] = Counter()

    def note_dropped(self, count: SupportsInt, noun: str, reason: str) -> None:
        self.counts[noun, _MISSING_VALUES.sub("", reason)] += int(count)
