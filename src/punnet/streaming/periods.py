"""Calendar periods as small numbers, counted from 1 at the start of year 1. Weeks start on Monday."""

import re
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.rows import Counts, Ids, as_ids

UNDATED = 0
"""The period of baskets with no time, and of all baskets in a stream without periods."""

# Each period is a whole number of hours or of months.
_LENGTHS = {
    "hour": ("h", 1),
    "day": ("h", 24),
    "week": ("h", 168),
    "month": ("M", 1),
    "quarter": ("M", 3),
    "year": ("M", 12),
}
PERIODS = tuple(_LENGTHS)
WITHIN_A_MONTH = ("hour", "day", "month")
_FIRST, _LAST = np.datetime64("0001-01-01T00", "h"), np.datetime64("9999-12-31T23", "h")
_SPELLING = re.compile(r"\d{4}(-\d\d(-\d\d([T ]\d\d(:\d\d(:\d\d)?)?)?)?)?")


def numbers_of(times: pl.Series, period: str) -> Ids:
    """The period of each time, by the clock on the wall where it was recorded."""
    if isinstance(times.dtype, pl.Datetime):
        times = times.dt.replace_time_zone(None)
    moments = times.cast(pl.Datetime("ms")).to_numpy().astype("datetime64[h]")
    dated = ~np.isnat(moments)
    for wrong in moments[dated & ((moments < _FIRST) | (moments > _LAST))][:1]:
        raise PunnetError(f"`time` holds {wrong}, which is outside the years 1 to 9999.")
    return as_ids(np.where(dated, _numbered(np.where(dated, moments, _FIRST), period), UNDATED))


def _numbered(moments: Any, period: str) -> Any:
    unit, length = _LENGTHS[period]
    dtype = f"datetime64[{unit}]"
    return (moments.astype(dtype) - _FIRST.astype(dtype)).astype(np.int64) // length + 1


def last_number(period: str | None) -> int:
    return UNDATED if period is None else int(_numbered(_LAST, period))


def number_of(moment: object, period: str, option: str, *, last: bool = False) -> int:
    """The period that holds a time, or the start of a day, month or year; with `last`, its end."""
    if isinstance(moment, datetime):
        text = moment.replace(tzinfo=None).isoformat(timespec="seconds")
    else:
        text = moment.isoformat() if isinstance(moment, date) else str(moment).strip()
    try:
        if not _SPELLING.fullmatch(text) or text.startswith("0000"):
            raise ValueError
        start = np.datetime64(text)
    except ValueError:
        raise PunnetError(f"`{option}` must be a date like 2024-03-31 or 2024-03, not {moment!r}.") from None
    end = (start + np.ones((), start.dtype.str.replace("M8", "m8"))).astype("datetime64[s]")
    return int(_numbered(end - np.timedelta64(1, "s") if last else start, period))


def start_of(number: int, period: str) -> datetime:
    unit, length = _LENGTHS[period]
    steps = (number - 1) * length
    return datetime.min + timedelta(hours=steps) if unit == "h" else datetime(steps // 12 + 1, steps % 12 + 1, 1)


def months_of(numbers: Counts, period: str) -> pl.Series:
    """The start of the month in which each period starts; null for `UNDATED`."""
    starts = [None if number == UNDATED else start_of(number, period) for number in numbers.tolist()]
    return pl.Series(starts, dtype=pl.Datetime("us")).dt.truncate("1mo")


def span(first: int, last: int, period: str) -> str:
    """The days, or hours, from the start of one period to the end of another."""
    end = datetime.max if last >= last_number(period) else start_of(last + 1, period) - timedelta(minutes=1)
    ends = (start_of(first, period), end)
    return " to ".join(at.isoformat(" ", "minutes") if period == "hour" else str(at.date()) for at in ends)
