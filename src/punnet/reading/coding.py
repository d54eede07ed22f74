"""From a column of values to small integers. Whatever is done to text is done once a distinct value."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from punnet.errors import PunnetError
from punnet.model.rows import Counts, Ids, as_ids
from punnet.words import shortened

ABSENT = -1
_EXACT_IN_FLOAT = 2**53
# Differences that nobody can see make no second item.
_UNSEEN = {"\xa0": " ", "\u202f": " ", "\u200b": "", "\ufeff": ""}
_PLAIN_TYPES = {str: pl.String, int: pl.Int64, bool: pl.Boolean}


class Coded(NamedTuple):
    """Row r of a column holds `values[codes[r]]`, or nothing where its code is `ABSENT`."""

    codes: Ids
    values: pl.Series

    def counts(self) -> Counts:
        """How many rows hold each value."""
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    def spread(self, values: pl.Series | None = None) -> pl.Series:
        """The column itself, or the same with `values` in place of its own."""
        values = self.values if values is None else values
        # A negative index counts from the end, where the null is.
        return values.extend_constant(None, 1).gather(self.codes)

    def recoded(self, replacements: pl.Series) -> "Coded":
        """With each value replaced. Equal replacements merge, nulls become absent, and values ascend."""
        ranks = replacements.rank("dense").cast(pl.Int32).fill_null(0).to_numpy() - 1
        present = np.flatnonzero(ranks != ABSENT)
        holders = np.empty(ranks.max(initial=ABSENT) + 1, np.int64)
        holders[ranks[present]] = present
        return Coded(renumbered(self.codes, ranks), replacements.gather(holders))


def renumbered(codes: Ids, numbers: NDArray[Any]) -> Ids:
    """`numbers[codes]`, with absent codes staying absent."""
    return as_ids(np.append(numbers, ABSENT))[codes]


def is_text(dtype: pl.DataType) -> bool:
    return isinstance(dtype, pl.String | pl.Categorical | pl.Enum)


def own_categories() -> pl.Categorical:
    """A categorical type that shares its dictionary with no other column."""
    return pl.Categorical(pl.Categories.random())


def distinct(column: pl.Series) -> Coded:
    """The values that `column` holds, untouched and in no set order. Null and NaN are absent."""
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
        raise PunnetError(f"Column {column.name!r} holds {column.dtype} values, not text, numbers or dates.")
    if column.dtype.is_float():
        column = column.fill_nan(None)
    if column.null_count() == len(column):
        return Coded(np.full(len(column), ABSENT, np.int32), pl.Series(column.name, [], pl.String))
    if column.dtype == pl.String:
        column = column.cast(own_categories())
    values = column.unique().drop_nulls()
    if is_text(column.dtype):
        codes = _positions(column.to_physical(), values.to_physical())
        return Coded(codes, values.cast(pl.String))
    return Coded(_positions(column, values), values)


def _positions(column: pl.Series, values: pl.Series) -> Ids:
    """Where in `values` each row's value is: by a look-up table where they are small numbers."""
    if values.dtype.is_integer():
        least, most = values.to_frame().select(low=pl.first().min(), high=pl.first().max()).row(0)
        if least >= 0 and most < min(4 * len(column) + 1000, 2**31):
            table = np.full(most + 2, ABSENT, np.int32)
            table[values.cast(pl.Int32).to_numpy()] = np.arange(len(values))
            return as_ids(table[column.cast(pl.Int32).fill_null(ABSENT).to_numpy()])
    numbers = pl.int_range(len(values), dtype=pl.Int32, eager=True)
    return as_ids(column.replace_strict(values, numbers, default=ABSENT).to_numpy())


def tidied(values: pl.Series) -> pl.Series:
    """Values as labels: text trimmed and composed, whole numbers as integers, and blanks as null."""
    if values.dtype.is_float() or values.dtype.is_decimal():
        numbers = values.cast(pl.Float64)
        if ((numbers == numbers.floor()) & (numbers.abs() <= _EXACT_IN_FLOAT)).all():
            values = numbers.cast(pl.Int64)
    if values.dtype.is_integer():
        return narrowest(values)
    if values.dtype == pl.Duration:
        values = values.dt.to_string("polars")
    text = values.cast(pl.String)
    if (text.str.len_bytes() != text.str.len_chars()).any():
        text = text.str.replace_many(_UNSEEN).str.normalize("NFC")
    return text.str.strip_chars().replace("", None)


def narrowest(integers: pl.Series) -> pl.Series:
    """As the smallest type that holds them, since results hold millions; as text if none does."""
    for dtype in (pl.Int16, pl.Int32, pl.Int64):
        if (narrow := integers.cast(dtype, strict=False)).null_count() == integers.null_count():
            return narrow
    return integers.cast(pl.String)


def labelled(column: pl.Series, missing: Sequence[str] = ()) -> Coded:
    """`column` as tidy labels in ascending order. Blanks, and any spelled as in `missing`, are absent."""
    coded = distinct(column)
    labels = tidied(coded.values)
    if missing:
        # Among fractions, a program writes the code -99 as -99.0.
        spellings = [*missing, *(f"{text}.0" for text in missing if text.removeprefix("-").isdecimal())]
        labels = labels.set(labels.cast(pl.String).is_in(spellings).fill_null(False), None)
    return coded.recoded(labels)


def casefolded(text: pl.Series) -> pl.Series:
    """Unicode's caseless form. Polars only lowers, which leaves "ß" and "SS" apart."""
    lowered = text.str.to_lowercase()
    beyond_ascii = (text.str.len_bytes() != text.str.len_chars()).arg_true()
    if beyond_ascii.is_empty():
        return lowered
    folded = pl.Series([word.casefold() for word in text.gather(beyond_ascii)])
    return lowered.scatter(beyond_ascii, folded.str.normalize("NFC"))


def series_of(values: list[Any], name: str = "") -> pl.Series:
    """Python values as a column. Mixed kinds become text; None, NaN and their like become null."""
    first = next((value for value in values if value is not None), "")
    if dtype := _PLAIN_TYPES.get(type(first)):
        try:
            return pl.Series(name, values, dtype=dtype)
        except (TypeError, OverflowError, ValueError):
            pass  # Not all of one kind.
    try:
        plain = {value: _plain(value) for value in dict.fromkeys(values)}
    except TypeError:
        raise PunnetError("An item must be text or a number, not a list or another collection.") from None
    if not all(isinstance(label, int | None) and abs(label or 0) < 2**63 for label in plain.values()):
        plain = {value: None if label is None else str(label) for value, label in plain.items()}
    try:
        return pl.Series(name, list(map(plain.__getitem__, values)))
    except (TypeError, ValueError):
        broken = next(label for label in plain.values() if not str(label).isprintable())
        raise PunnetError(f"The label {shortened(broken)} is not valid Unicode text.") from None


def _plain(value: object) -> int | str | None:
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        number = float(value)
        return None if math.isnan(number) else int(number) if number.is_integer() else str(value)
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
