"""Columns as read, typed only when a condition or an option asks for a number or a date."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from punnet.errors import PunnetError
from punnet.model.rows import Flags
from punnet.reading.coding import Coded, distinct, is_text, tidied
from punnet.reading.dates import as_times, look_like_dates, parse_clocks, parse_dates
from punnet.reading.numbers import MISSING, parse_numbers
from punnet.reading.options import ReadOptions
from punnet.reading.shapes import MARKS
from punnet.reading.table import HEAD_ROWS, Table
from punnet.words import shortened

Kind: TypeAlias = Literal["number", "date", "clock", "text", "flag", "nullable", "other"]


@dataclass(frozen=True)
class Cells:
    """Some rows of a table's columns. How a column spells its values is judged from all of its rows."""

    frame: pl.DataFrame
    options: ReadOptions
    semicolons: bool
    has_nulls: bool
    """Whether the source can tell a missing value from any text, as a frame can and a CSV file cannot."""
    rows: NDArray[Any] | None = None
    """The rows of `frame` that are in use, perhaps repeated; None for all."""

    @classmethod
    def of(cls, frame: pl.DataFrame, table: Table, options: ReadOptions) -> "Cells":
        return cls(frame, options, table.details.get("separator") == ";", "header" not in table.details)

    def __len__(self) -> int:
        return self.frame.height if self.rows is None else len(self.rows)

    def take(self, rows: NDArray[Any] | None) -> "Cells":
        """These of the rows in use, or with None, all of them."""
        return self if rows is None else replace(self, rows=rows if self.rows is None else self.rows[rows])

    def keep(self, kept: Flags) -> "Cells":
        return self if kept.all() else self.take(np.flatnonzero(kept))

    def raw(self, column: str) -> pl.Series:
        values = self.frame.get_column(column)
        return values if self.rows is None else values.gather(self.rows)

    def text(self, column: str) -> pl.Series:
        coded = distinct(self.raw(column))
        return coded.spread(tidied(coded.values).cast(pl.String))

    def nullable(self, column: str) -> pl.Series:
        """As text, with null for whatever spells a missing value in a source that has no nulls of its own."""
        if self.has_nulls:
            return self.text(column)
        coded = distinct(self.raw(column))
        return coded.spread(_spellings(coded.values))

    def flags(self, column: str) -> pl.Series:
        if self.frame.schema[column] == pl.Boolean:
            return self.raw(column)
        return self._parsed(column, _parse_flags, "is neither true nor false.")

    def numbers(self, column: str) -> pl.Series:
        values = self.raw(column)
        if values.dtype.is_integer() or values.dtype == pl.Boolean:
            # Wide enough that a product of two columns does not wrap round.
            return values.cast(pl.Float64 if values.dtype in (pl.UInt64, pl.Int128) else pl.Int64)
        if values.dtype.is_numeric():
            # By way of text, a 32-bit 0.1 is the 0.1 that the user compares it with.
            exact = values.cast(pl.String) if values.dtype == pl.Float32 else values
            return exact.cast(pl.Float64).fill_nan(None)
        advice = "Mend it, leave its row out with `where`, or in SQL compare it with text in 'quotes'."
        return self._parsed(column, self.parse_numbers, f"is not a number. {advice}")

    def dates(self, column: str) -> pl.Series:
        if self.frame.schema[column] in (pl.Date, pl.Datetime):
            return as_times(self.raw(column))
        date_format = self.options.date_format
        complaint = (
            f"is not a date written as {date_format}. Check `date_format`."
            if date_format
            else 'is not a date in a known spelling. Give one, such as `date_format="%d.%m.%Y"`.'
        )
        return self._parsed(column, lambda text: parse_dates(text, date_format), complaint)

    def clocks(self, column: str) -> pl.Series:
        if self.frame.schema[column] == pl.Time:
            return self.raw(column)
        return self._parsed(column, parse_clocks, "is not a time of day, such as 8:30.")

    def kind(self, column: str) -> Kind:
        """What most of the first values of `column` are."""
        if self.is_dates(column):
            return "date"
        dtype = self.frame.schema[column]
        if not is_text(dtype):
            return "number" if dtype.is_numeric() else "clock" if dtype == pl.Time else "other"
        text = self._first_values(column)
        if len(text) and text.str.contains(":").all() and not parse_clocks(text).has_nulls():
            return "clock"
        numbers = parse_numbers(text, ".", False).fill_null(parse_numbers(text, ",", False))
        if 2 * numbers.count() > len(text):
            return "number"
        return "flag" if len(text) and text.str.contains("(?i)^(true|false)$").all() else "text"

    def typed(self, column: str, kind: Kind) -> pl.Series:
        readers = {"number": self.numbers, "date": self.dates, "text": self.text, "flag": self.flags}
        return (readers | {"clock": self.clocks, "nullable": self.nullable, "other": self.raw})[kind](column)

    def is_dates(self, column: str) -> bool:
        dtype = self.frame.get_column(column).dtype
        if not is_text(dtype):
            return dtype in (pl.Date, pl.Datetime)
        text, date_format = self._first_values(column), self.options.date_format
        # A format of digits alone, such as %s, fits quantities as well as it does dates.
        if date_format and not text.str.contains(r"^[-\d]?[\d.]*$").all():
            return 2 * parse_dates(text, date_format).count() > len(text)
        return look_like_dates(text)

    def _first_values(self, column: str) -> pl.Series:
        return _spellings(self.frame.get_column(column).drop_nulls().head(HEAD_ROWS).unique()).drop_nulls()

    def parse_numbers(self, text: pl.Series) -> pl.Series:
        integers = text.cast(pl.Int64, strict=False)
        if integers.null_count() == text.null_count():
            return integers
        return parse_numbers(text, self.options.decimal, self.semicolons)

    def _parsed(self, column: str, parse: Callable[[pl.Series], pl.Series], complaint: str) -> pl.Series:
        codes, values = distinct(self.frame.get_column(column))
        text = _spellings(values).alias(column)
        parsed = parse(text)
        coded = Coded(codes if self.rows is None else codes[self.rows], parsed)
        if parsed.null_count() > text.null_count():
            failed = coded.spread(parsed.is_null() & text.is_not_null()).arg_true()
            if len(failed):
                row = failed[0] if self.rows is None else self.rows[failed[0]]
                value = shortened(text[int(codes[row])])
                raise PunnetError(f"In row {row + 1:,} of the data, {value} in column {column!r} {complaint}")
        return coded.spread()


def _parse_flags(text: pl.Series) -> pl.Series:
    return text.str.to_lowercase().replace_strict(MARKS, default=None, return_dtype=pl.Boolean)


def _spellings(values: pl.Series) -> pl.Series:
    text = tidied(values).cast(pl.String)
    return text.set(text.is_in([*MISSING, "-", "None"]).fill_null(False), None)
