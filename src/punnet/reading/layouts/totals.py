"""The totals and footnotes that a spreadsheet puts below its rows."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from punnet.reading.cells import Cells
from punnet.reading.coding import is_text
from punnet.reading.selection import Selection

TOTAL = r"(grand )?totals?:?"
_FOOTNOTE = r"(sources?|notes?)\s?:.+"
_MOST_FOOTNOTES = 5


def without_totals(selection: Selection, cells: Cells, headings: Sequence[str], total: str = TOTAL) -> Cells:
    """Without a row of totals at the end, nor the lone remarks below. The first filled of `headings` names it."""
    named = list(map(cells.raw, headings))
    if len(cells) < 3 or not named:
        return cells
    kept = np.ones(len(cells), np.bool_)
    for row in range(len(cells) - 1, max(1, len(cells) - 2 - _MOST_FOOTNOTES), -1):
        heading = next((column for column in named if _is_filled(column[row])), named[0])
        if _alone_spells(heading, row, total):
            selection.note_dropped(1, "row", "of totals")
            selection.note_dropped(len(cells) - row - 1, "row", "of footnotes")
            kept[row:] = False
            return selection.keep(cells, kept, "totals")
        if cells.frame.width < 2 or sum(_is_filled(cells.raw(column)[row]) for column in cells.frame.columns) > 1:
            break
        kept[row:] &= not _alone_spells(named[0], row, _FOOTNOTE)
    selection.note_dropped(len(kept) - kept.sum(), "row", "of footnotes")
    return selection.keep(cells, kept, "footnotes")


def _is_filled(cell: object) -> bool:
    return cell is not None and str(cell) != ""


def _alone_spells(column: pl.Series, row: int, pattern: str) -> bool:
    cell = (column[row] or "") if is_text(column.dtype) else ""
    return bool(re.fullmatch(pattern, cell.strip(), re.IGNORECASE)) and (column.cast(pl.String) == cell).sum() == 1
