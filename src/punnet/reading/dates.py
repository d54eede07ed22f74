"""Dates and times as people write them. A time is taken as the clock showed it: zones are set aside."""

import re
from datetime import timedelta

import polars as pl

from punnet.errors import PunnetError
from punnet.words import shortened

TIME = pl.Datetime("us")

_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d:\d\d")
_CLOCK = (
    r"(?i)^(?<day>.*?)(?:(?:T|,?\s+)(?<hour>\d{1,2}):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d(?:[.,]\d+)?))?"
    r"\s*(?<half>[ap])?(?:\.?m\.?)?\s*(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?$"
)
_WEEKDAY_OR_ORDINAL = r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+|(\d)(?:st|nd|rd|th)\b"

_THREE_PAIRS = r"^(\d\d)([-/])(\d\d)[-/](\d\d)\b"
_LIKE_A_DATE = r"^\D{0,25}\d+(?:[-/.]\d+[-/.]|[-/., \pL]{2,15})\d.{0,35}$"

# Spellings that mean one thing, once their marks are all "-", as the pattern and the format of each.
_PLAIN = (
    (r"\d{4}-\d\d?-\d\d?", "%Y-%m-%d"),
    (r"(19|20)\d{6}", "%Y%m%d"),
    (r"(19|20)\d\d-\d\d", "%Y-%m"),
    (r"\d\d?-\pL+-\d{4}", "%d-%B-%Y"),
    (r"\d\d?-\pL+-\d\d", "%d-%B-%y"),
    (r"\pL+-\d\d?-\d{4}", "%B-%d-%Y"),
    (r"\d{4}-\pL+-\d\d?", "%Y-%B-%d"),
)
_DAY_FIRST = ((r"\d\d?-\d\d?-\d{4}", "%d-%m-%Y"), (r"\d\d?-\d\d?-\d\d", "%d-%m-%y"))
_MONTH_FIRST = ((r"\d\d?-\d\d?-\d{4}", "%m-%d-%Y"), (r"\d\d?-\d\d?-\d\d", "%m-%d-%y"))


def parse_dates(text: pl.Series, date_format: str | None) -> pl.Series:
    """Trimmed text as times, null where it is no date. Day against month is settled by the whole column."""
    if date_format is not None:
        return _with_format(text, date_format)
    if len(text) and (iso := _ISO.fullmatch(text[0] or "")):
        # The usual case needs no taking apart.
        times = text.str.to_datetime(f"%Y-%m-%d{iso[1]}%H:%M:%S", time_unit="us", strict=False)
        if times.null_count() == text.null_count():
            return times
    day_first, month_first = _readings(text)
    _check_year_is_last(text)
    if day_first.null_count() != month_first.null_count():
        return min(day_first, month_first, key=pl.Series.null_count)
    # Nobody puts the month first between full stops.
    open_to_doubt = text.filter(day_first.ne_missing(month_first) & ~text.str.contains(r"^\d+\.\s?\d+\."))
    if len(open_to_doubt):
        example = str(open_to_doubt.min())
        mark = "/" if "/" in example else "-"
        year = "%Y" if open_to_doubt.str.contains(r"^\d+\D\d+\D\d{4}").all() else "%y"
        raise PunnetError(
            f"Column {text.name!r} has dates such as {shortened(example)}, where day or month could come "
            f'first. Say which with `date_format="%d{mark}%m{mark}{year}"` or '
            f'`date_format="%m{mark}%d{mark}{year}"`.'
        )
    return day_first


def _check_year_is_last(text: pl.Series) -> None:
    """Of three pairs of digits, the year is the one that varies least."""
    if not re.match(_THREE_PAIRS, text.drop_nulls().first() or ""):  # type: ignore[arg-type]
        return
    first, mark, month, last = text.str.extract_groups(_THREE_PAIRS).struct.unnest().drop_nulls().unique()
    could_be = month.is_between(pl.lit("01"), pl.lit("12")).all() and last.is_between(pl.lit("01"), pl.lit("31")).all()
    if could_be and last.n_unique() + (mark[0] == "-") > first.n_unique():
        orders = [("%y", "%m", "%d"), ("%d", "%m", "%y"), *[("%m", "%d", "%y")] * (str(first.max()) <= "12")]
        ways = (f'`date_format="{mark[0].join(order)}"`' for order in orders)
        raise PunnetError(
            f"Column {text.name!r} has dates such as {shortened(text.min())}, where the year could come first or "
            f"last. Say which with {' or '.join(ways)}."
        )


def parse_clocks(text: pl.Series) -> pl.Series:
    """Trimmed text as times of day, null where it is none."""
    days, clock = _split("day " + text)
    clock = clock.set(((days != "day") | (clock >= timedelta(days=1))).fill_null(True), None)
    return clock.dt.total_nanoseconds().cast(pl.Time)


def look_like_dates(text: pl.Series) -> bool:
    """Whether most of these trimmed values are dates in some spelling. Bare numbers do not count."""
    text = text.drop_nulls()
    if 2 * text.str.contains(_LIKE_A_DATE).sum() <= len(text):
        return False
    return 2 * min(reading.null_count() for reading in _readings(text)) < len(text)


def as_times(column: pl.Series) -> pl.Series:
    """A column of dates or times, as `TIME`."""
    return (column.dt.replace_time_zone(None) if column.dtype == pl.Datetime else column).cast(TIME)


def _readings(text: pl.Series) -> tuple[pl.Series, pl.Series]:
    days, clock = _split(text)
    # Times are many and their days few.
    spelled = days.unique()
    marked = spelled.str.replace_all(_WEEKDAY_OR_ORDINAL, "${1}").str.replace_all(r"[-/.,\s]+", "-")
    first, second = (
        days.replace_strict(spelled, _days(marked.str.strip_chars("-"), _PLAIN + order)).cast(TIME) + clock
        for order in (_DAY_FIRST, _MONTH_FIRST)
    )
    return first, second


def _split(text: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The spelling of each day, and the time since its midnight."""
    parts = text.str.extract_groups(_CLOCK).struct.unnest()
    hour, half = pl.col("hour").cast(pl.Int64, strict=False), pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p")).fill_null(0)
    second = pl.col("second").str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
    seconds = hour * 3600 + pl.col("minute").cast(pl.Int64, strict=False).fill_null(0) * 60 + second
    clock = pl.when(hour <= 24).then((seconds * 1e6).round().cast(pl.Int64).cast(pl.Duration("us")))
    return parts["day"], parts.select(clock).to_series()


def _days(marked: pl.Series, spellings: tuple[tuple[str, str], ...]) -> pl.Series:
    day = pl.first()
    readings = [
        pl.when(day.str.contains(f"^(?:{pattern})$")).then(day).str.to_date(spelling, strict=False)
        for pattern, spelling in spellings
    ]
    return marked.to_frame().select(pl.coalesce(readings)).to_series()


def _with_format(text: pl.Series, date_format: str) -> pl.Series:
    """By the user's format, which may leave out the time of day."""
    # A parsed offset would move the time to UTC.
    spelled = text.str.replace(r"(Z|[-+]\d\d:?\d\d)$", "") if date_format.endswith(("%z", "%:z")) else text
    spelling = date_format.removesuffix("%z").removesuffix("%:z")
    try:
        times = as_times(spelled.str.to_datetime(spelling, time_unit="us", strict=False))
        if times.null_count() == text.null_count():
            return times
        days, clock = _split(text)
        times = times.fill_null(as_times(days.str.to_datetime(spelling, time_unit="us", strict=False)) + clock)
    except pl.exceptions.PolarsError:
        raise PunnetError(f"`date_format` {date_format!r} is not a format such as %d/%m/%Y %H:%M.") from None
    # The format is for the spelling that needs one: another column, or file, may be in ISO form.
    return times.fill_null(_readings(text.set(~text.str.contains(r"^\d{4}-").fill_null(False), None))[0])
