"""Quotes that were not written by the rules of CSV. One left open would swallow the rows up to the next."""

import re

import polars as pl

from punnet.errors import PunnetError
from punnet.words import counted, shortened

_CLOSED = r'"(?:[^"]++|"")*+"'
_TELLING_MARKS = 4
"""Fewer separators than this may fall as in rows by chance."""


def end_of_whole_rows(block: bytes, separator: str) -> int:
    """Where the last row ends whose quoted fields all close."""
    mark = re.escape(separator)
    field = rf' *+(?:{_CLOSED}|(?!"))[^{mark}\n]*+'
    rows = re.match(rf"(?:{field}(?:{mark}{field})*+\n)*+".encode(), block)
    return rows.end() if rows else 0


def is_well_quoted(block: bytes, separator: str) -> bool:
    """Whether every quote opens a field, closes one, or is doubled inside one."""
    mark = re.escape(separator)
    return bool(re.fullmatch(rf'(?:[^"]*+(?<![^{mark}\n]){_CLOSED}(?![^{mark}\r\n]))*+[^"]*+'.encode(), block))


def without_backslash_escapes(block: bytes, separator: str) -> bytes:
    """Spark and MySQL write a quote inside quotes as \\" where CSV doubles it."""
    if b'\\"' not in block or is_well_quoted(block, separator):
        return block
    doubled = block.replace(b'\\"', b'""')
    return doubled if is_well_quoted(doubled, separator) else block


def check_no_rows_inside(
    cells: pl.Series, separator: str, width: int | None, block: bytes, line: int, name: str
) -> None:
    """Refuse a field of `block` that seems to hold rows. `width` is None for lines of items."""
    cells = cells.filter(cells.str.contains("\n", literal=True))
    n_breaks = cells.str.count_matches("\n", literal=True)
    mark = re.escape(separator)
    # Prose has a space after its marks, or the end of a line.
    n_marks = cells.str.count_matches(mark) - cells.str.count_matches(f"{mark} ")
    n_telling = n_marks - cells.str.count_matches(rf"{mark}\r?\n")
    if width is None:
        like_rows = n_telling > 0
    else:
        between_lone_quotes = cells.str.contains(rf"(?s)^[\r\n{mark}].*[\n{mark}]$")
        like_rows = (n_marks / (n_breaks * (width - 1))).is_between(0.9, 1.1)
        like_rows &= (n_telling >= _TELLING_MARKS) | between_lone_quotes
    for cell in cells.filter(like_rows & ~cells.str.contains(r"^\s*[\[{]")).head(1):
        start = max(0, block.find(('"' + cell.partition('"')[0]).encode()))
        line, n_lines = line + block.count(b"\n", 0, start), cell.count("\n")
        raise PunnetError(
            f"Line {line:,} of {name} opens a quote that takes in the next {counted(n_lines, 'line')}, which look "
            f'like rows: {shortened(cell, 100)}. Close it; a quote alone is written """". If that is one value, '
            "save the data as Parquet or xlsx."
        )
