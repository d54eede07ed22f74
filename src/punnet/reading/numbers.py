"""Numbers as people write them: with decimal commas, thousands marks and currency signs."""

import polars as pl

from punnet.errors import PunnetError
from punnet.words import shortened

MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "NaT", "<NA>", r"\N"})
"""What stands for no value among numbers and dates, and by default in a table."""
NULLS = sorted(MISSING - {"NA", "?"})
"""Those that are never a real key or class, as NA is of North America."""

_DECORATION = r"[\s\p{Sc}'\u{2019}]|^(EUR|USD|GBP|CHF)|(EUR|USD|GBP|CHF)$"
_GAP_BETWEEN_NUMBERS = r"\d[\s'\u{2019}]+(\d\d?|\d{4,})(\D|$)"
"""Not one that sets off thousands, as in `1 2` and `5'10`."""


def parse_numbers(text: pl.Series, decimal: str | None, semicolons: bool) -> pl.Series:
    """Trimmed text as floats, null where it is no number. The whole column has one decimal mark.

    Unless `decimal` gives it, the mark is the one that fits more values. `semicolons` says that the file's
    separator was one, and so that 1.234 may be over a thousand.
    """
    plain = text.cast(pl.Float64, strict=False).fill_nan(None)
    if plain.null_count() == text.null_count() and decimal != "," and not semicolons:
        return plain
    bare = (
        text.set(text.str.contains(_GAP_BETWEEN_NUMBERS).fill_null(False), None)
        .str.replace_all(_DECORATION, "")
        .str.replace("\u2212", "-", literal=True)
        .str.replace(r"^\((.*)\)$|^(.*\d)-$", "-${1}${2}")
    )
    by_point, by_comma = _with_marks(bare, ".", ","), _with_marks(bare, ",", ".")
    if decimal is not None:
        return by_point if decimal == "." else by_comma
    if by_point.null_count() != by_comma.null_count():
        return min(by_point, by_comma, key=pl.Series.null_count)
    open_to_doubt = text.filter(by_point.ne_missing(by_comma))
    if len(open_to_doubt) and (semicolons or open_to_doubt.str.contains(",").any()):
        raise PunnetError(
            f"Column {text.name!r} has numbers such as {shortened(open_to_doubt.min())}, where the mark "
            'could set off decimals or thousands. Say which with `decimal=","` or `decimal="."`.'
        )
    return by_point


def _with_marks(text: pl.Series, decimal: str, thousands: str) -> pl.Series:
    whole = rf"\d*|[1-9]\d{{0,2}}(\{thousands}\d{{2,3}})*\{thousands}\d{{3}}".replace(r"\,", ",")
    fits = text.str.contains(rf"^[-+]?({whole})([{decimal}]\d*)?([eE][-+]?\d+)?%?$")
    digits = text.str.replace_all(thousands, "", literal=True).str.replace(decimal, ".", literal=True)
    numbers = digits.str.replace("%", "e-2", literal=True).cast(pl.Float64, strict=False)
    return numbers.set(~fits.fill_null(False), None)
