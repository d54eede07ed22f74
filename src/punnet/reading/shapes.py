"""What the first rows of a file or frame look like: lines of items, or a table and where it starts."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple, TypeAlias

from punnet.reading.names import folded, is_id_name
from punnet.reading.numbers import MISSING

Row: TypeAlias = Sequence[str]
"""Trimmed cells."""

MARKS = {"1": True, "0": False, "1.0": True, "0.0": False, "1,0": True, "0,0": False}
MARKS |= {
    "true": True,
    "false": False,
    "t": True,
    "f": False,
    "yes": True,
    "no": False,
    "y": True,
    "n": False,
}
"""How one-hot cells are spelled, in lower case."""

_FIGURE = re.compile(r"[-+]?\.?\d[\d.,:/ -]*")
_NUMBERED = re.compile(r"(item|product|v|col|column)[ _]?\d+", re.IGNORECASE)
_MOST_TITLES = 50
_ROWS_COMPARED = 200
_ENOUGH_LINES = 20


class Start(NamedTuple):
    titles: int
    """The rows above the header or, if there is none, above the data."""
    has_header: bool


def length(row: Row) -> int:
    """The cells of a row, trailing empty ones aside."""
    n = len(row)
    while n and not row[n - 1]:
        n -= 1
    return n


def commonest(lengths: Sequence[int]) -> tuple[int, float]:
    """The commonest length, the greater on a tie, and its share."""
    count, most = max((count, n) for n, count in Counter(lengths or [0]).items())
    return most, count / max(1, len(lengths))


def find_start(rows: Sequence[Row], named: Sequence[str]) -> Start:
    """Where a table starts among rows, none empty. A row with all the `named` columns is its header."""
    wanted = {folded(name) for name in named if not name.isdecimal()}
    for index, row in enumerate(rows[:_MOST_TITLES] if wanted else ()):
        if len(row) >= min(2, len(rows[-1])) and wanted <= set(map(folded, row)):
            return Start(index, has_header=True)
    width, _ = commonest([length(row) for row in rows])
    filled = [sum(map(bool, row)) for row in rows[:_MOST_TITLES]]
    well_filled = [index for index, n in enumerate(filled) if 2 * n > width] or [0]
    first = well_filled[0]
    # A title with a separator in it may fill half of a narrow table, but seldom reaches its last column.
    for index in (next((index for index in well_filled if length(rows[index]) >= width), first), first):
        if not _is_data(rows[index], rows[index + 1 :]):
            return Start(index, has_header=True)
    # With no header to mark the start, a sparse first row may be data: only a lone cell is a title.
    return Start(next((index for index, n in enumerate(filled[:first]) if n > 1), first), has_header=False)


def names_figures(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` has a word at the top of a column of numbers, dates or marks, as only a header would."""
    tops = _tops_and_columns(row, below)
    n_naming = sum(
        not _is_figure(cell) and cell not in MISSING and bool(column) and all(map(_is_figure, column))
        for cell, column in tops
    )
    # Where other cells recur below, a lone word is a slip in a row of data.
    return 2 * n_naming > sum(cell in column for cell, column in tops if not _is_figure(cell))


def titles_above_lines(rows: Sequence[Row], ends: Sequence[int]) -> int:
    """How many rows head lines of items: as a numbered header, `# ` comments, or a title set off by a gap.

    `ends` gives the line on which each row ends. No row counts whose first cell is an item further down.
    """
    if is_numbered_header(rows[0], rows[1:]):
        return 1
    gaps = [at for at in range(1, len(rows)) if ends[at] > ends[at - 1] + 1]
    n_comments = next((at for at, row in enumerate(rows) if not f"{row[0]} ".startswith("# ")), 0)
    n_titles = gaps[0] if len(gaps) == 1 and gaps[0] <= 5 else n_comments
    if n_titles == 0 or len(rows) < n_titles + 20:
        return 0
    firsts = {row[0] for row in rows[:n_titles]}
    is_data = any(map(_is_figure, firsts)) or any(not firsts.isdisjoint(row) for row in rows[n_titles:])
    return 0 if is_data else n_titles


def is_numbered_header(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` only numbers the places of lines of items: `Item 1, Item 2`, or pandas' `0, 1, 2`."""
    if len(row) < 2:
        return False
    if heads_row_names(row, below):
        return True
    if list(row) == [str(place) for place in range(len(row))]:
        return bool(below) and not any(_is_figure(cell) for other in below[:20] for cell in other)
    places = [int(re.sub(r"\D", "", cell)[:9]) for cell in row if _NUMBERED.fullmatch(cell)]
    recurs = any(not set(other).isdisjoint(filter(None, row)) for other in below)
    return places in (list(range(len(row))), list(range(1, len(row) + 1))) and not recurs


def heads_row_names(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` is a numbered header but for a first column of row names, as pandas and R write them."""
    is_heading = len(row) > 2 and (not row[0] or is_id_name(row[0])) and not is_id_name(row[1])
    return is_heading and is_numbered_header(row[1:], [other[1:] for other in below])


def start_with_ids(rows: Sequence[Row]) -> bool:
    """Whether each of many lines starts with a code of one form that occurs nowhere else, though items recur."""
    firsts, others = {row[0] for row in rows}, [cell for row in rows for cell in row[1:] if cell]
    if len(firsts) < max(len(rows), _ENOUGH_LINES) or 2 * len(items := set(others)) >= len(others):
        return False
    return firsts.isdisjoint(items) and len({re.sub(r"\d+", "0", first) for first in firsts}) == 1


def are_lines(rows: Sequence[Row]) -> bool:
    """Whether rows are baskets: no length covers 90% of them, and values recur across positions."""
    if rows and is_numbered_header(rows[0], rows[1:]):
        rows = [row[1:] for row in rows[1:]] if heads_row_names(rows[0], rows[1:]) else rows[1:]
    if len(rows) < 2 or commonest([length(row) for row in rows])[1] >= 0.9 or has_evident_header(rows):
        return False
    first_position: dict[str, int] = {}
    n_cells = n_moved = n_repeated = n_gapped = 0
    for row in rows:
        cells = [cell for cell in row if cell]
        n_gapped += len(cells) < length(row)
        n_cells, n_repeated = n_cells + len(cells), n_repeated + len(cells) - len(set(cells))
        n_moved += sum(first_position.setdefault(cell, at) != at for at, cell in enumerate(row) if cell)
    if commonest([len(row) for row in rows])[1] < 0.9 and len(rows[0]) < max(map(len, rows)):
        return True  # Not padded, and the first row is too short to be a header.
    # Survey answers recur across positions too, but also within a row and after gaps, as items seldom do.
    recur = n_moved > 0.1 * (n_cells - len(first_position))
    return recur and n_repeated < 0.2 * n_cells and n_gapped <= 0.1 * len(rows)


def are_marks(rows: Sequence[Row]) -> bool:
    """Whether rows are a grid of 0 and 1, too wide to be baskets of those two items."""
    first = rows[:_ROWS_COMPARED]
    return bool(first) and all(len(row) == len(rows[0]) > 2 and set(row) <= {"0", "1"} for row in first)


def has_evident_header(rows: Sequence[Row]) -> bool:
    """Whether a row near the top spans all those below it and names a column of figures."""
    titles, has_header = find_start(rows, ())
    header, below = rows[titles], rows[titles + 1 :]
    surplus = [max(0, length(row) - length(header)) for row in below]
    spans = surplus.count(0) >= 0.9 * len(below) or set(surplus) == {1}  # R heads no column of row names.
    return has_header and length(header) > 1 and spans and len(below) > 1 and names_figures(header, below)


def _is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell)) or cell.lower() in ("true", "false")


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` is like the rows below it, and so no header."""
    if not below or names_figures(row, below):
        return False
    alike = [
        cell in column
        # Numbers above marks are the codes of one-hot items.
        or (_is_figure(cell) and any(_is_figure(c) and c.lower() not in MARKS for c in column))
        for cell, column in _tops_and_columns(row, below)
        if cell
    ]
    return 3 * sum(alike) >= len(alike) and not _numbers_marks(row, below)


def _numbers_marks(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` is distinct codes, not all of them marks, above nothing but marks."""
    cells = {cell.lower() for other in below[:20] for cell in other if cell}
    return bool(cells) and cells <= MARKS.keys() and not {c.lower() for c in row if c} <= MARKS.keys()


def _tops_and_columns(row: Row, below: Sequence[Row]) -> list[tuple[str, set[str]]]:
    # A header repeated by joining files is no evidence either way.
    others = [other for other in below[:_ROWS_COMPARED] if other != row]
    columns = zip_longest(*others, fillvalue="")
    return [(cell, set(column) - MISSING) for cell, column in zip(row, columns, strict=False)]
