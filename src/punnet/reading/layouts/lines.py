"""Lines of items: a basket is a list, or the cells of a row."""

from dataclasses import replace

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.baskets import Baskets
from punnet.model.labels import Labels
from punnet.model.rows import Flags, Ids
from punnet.reading.assembly import assemble, owners_of
from punnet.reading.cells import Cells
from punnet.reading.coding import ABSENT, Coded, is_text, series_of, tidied
from punnet.reading.items import case_notes, coded_items, in_use
from punnet.reading.names import find_columns
from punnet.reading.numbers import MISSING
from punnet.reading.origin import finished
from punnet.reading.selection import FAILS_HAVING, FAILS_WHERE, Selection
from punnet.reading.table import Table
from punnet.words import quoted


def list_columns(table: Table) -> list[str]:
    return [column for column, dtype in table.head.schema.items() if dtype in (pl.List, pl.Array)]


def read_lines(selection: Selection) -> Baskets:
    columns = _item_columns(selection)
    cells = selection.read(columns)
    # A condition that names the list is about its items, as on order lines.
    on_items = selection.where is not None and len(columns) == 1 and columns[0] in selection.where.columns
    if selection.where and not on_items:
        cells = selection.keep(cells, selection.meets_where(cells), FAILS_WHERE)
    owners, entries = _entries(cells, columns, selection)
    items = coded_items(entries, selection.options)
    if on_items or selection.having:
        cells, owners, items = _select_by_items(selection, cells, owners, items, columns[0], on_items)
    selection.notes += case_notes(items.values)
    rows = assemble(owners, items.codes, len(cells), len(items.values))
    return finished("lines", selection, cells, rows, Labels(items.values))


def _item_columns(selection: Selection) -> list[str]:
    table = selection.table
    if (item := selection.column("item")) is not None:
        return [item]
    if selection.options.columns:
        return find_columns(selection.options.columns, table.columns, "columns")
    lists = table.own_columns if table.is_ragged else list_columns(table)
    if len(lists) > 1:
        raise PunnetError(f"The columns {quoted(lists)} all hold lists. Choose one with `item`.")
    columns = lists or [c for c in table.own_columns if c not in (selection.customer, selection.time)]
    if not columns:
        raise PunnetError(f"There is no column of items in {table.name}.")
    if not lists and len(columns) == 1 and table.details.get("format") != "text":
        raise PunnetError(
            f"Each basket must be a list of items, but {columns[0]!r} holds single values. "
            f'If they are items joined by commas, add `item="{columns[0]}"`.'
        )
    return columns


def _entries(cells: Cells, columns: list[str], selection: Selection) -> tuple[Ids, pl.Series]:
    """Every cell or list element, after the number of its row."""
    owners, parts = [], []
    for column in map(cells.raw, columns):
        if selection.options.item is not None and is_text(column.dtype):
            column = _split(column.cast(pl.String), selection.table.details.get("cell_separator"))
        if column.dtype in (pl.List, pl.Array):
            column = column.arr.to_list() if column.dtype == pl.Array else column
            owners.append(owners_of(column.list.len().fill_null(0).to_numpy()))
            parts.append(column.explode(empty_as_null=False, keep_nulls=False))
        else:
            column = column.fill_nan(None) if column.dtype.is_float() else column
            owners.append(np.flatnonzero(column.is_not_null().to_numpy()).astype(np.int32))
            parts.append(column.drop_nulls())
    if len(parts) == 1:
        return owners[0], parts[0]
    parts = [tidied(part) for part in parts if len(part)] or [series_of([])]
    common = pl.Int64 if all(part.dtype.is_integer() for part in parts) else pl.String
    return np.concatenate(owners), pl.concat([part.cast(common) for part in parts])


def _split(text: pl.Series, separator: str | None) -> pl.Series:
    """Items written in one cell: joined by a separator, or as JSON, Python and R print a collection."""
    text = text.str.strip_chars().str.replace(r"^frozenset\((.*)\)$|^c(\(.*\))$", "${1}${2}")
    is_collection = text.str.contains(r"""^\[.*\]$|^\{.*\}$|^\((["'\d].*)?\)$""")
    # R prints one item bare, and a missing list is no list.
    if is_collection.any() and (is_collection | ~text.str.contains("[\t;|,]")).all():
        inside = text.str.replace_all(r"^.|.$", "").zip_with(is_collection, text.replace(sorted(MISSING), ""))
        written = pl.element().str.strip_chars()
        unquoted = written.str.replace(r"""^"(.*)"$|^'(.*)'$""", "${1}${2}")
        escaped = pl.when(written.str.contains(r'^".*\\')).then(written).str.json_path_match("$")
        quoted_or_bare = r"""\s*(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^,]+)"""
        return inside.str.extract_all(quoted_or_bare).list.eval(pl.coalesce(escaped, unquoted))
    return text.str.split(separator or _commonest_mark(text) or " ")


def _commonest_mark(text: pl.Series) -> str | None:
    counts = {mark: text.str.contains(mark, literal=True).sum() for mark in "\t;|,"}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def settle_cell_separator(selection: Selection) -> None:
    """Judge it once from the first rows, for a table that is read in parts: one may hold only single items."""
    table, item = selection.table, selection.column("item")
    if item is not None and is_text(table.head.schema[item]):
        table.details["cell_separator"] = _commonest_mark(table.head[item].cast(pl.String))


def _select_by_items(
    selection: Selection, cells: Cells, owners: Ids, items: Coded, column: str, apply_where: bool
) -> tuple[Cells, Ids, Coded]:
    """Apply the conditions to a row for each item, in which `column` is that item."""
    others = [name for name in selection.columns if name != column]
    frame = pl.DataFrame([*map(cells.take(owners).raw, others), items.spread().alias(column)])
    entries = replace(cells, frame=frame, rows=None)
    kept: Flags = items.codes != ABSENT
    staying = np.ones(len(cells), np.bool_)
    if apply_where:
        staying[owners[kept]] = False
        kept[kept] = selection.meets_where(entries.keep(kept), "item")
        staying[owners[kept]] = True
        selection.note_dropped(len(staying) - np.count_nonzero(staying), "basket", "with no item left")
    numbers = (staying.cumsum() - 1).astype(np.int32)
    cells = selection.keep(cells, staying, "no item left")
    passing = selection.meets_having(entries.keep(kept), numbers[owners[kept]], len(cells))
    staying[staying.copy()] = passing
    kept &= staying[owners]
    numbers = (staying.cumsum() - 1).astype(np.int32)
    cells = selection.keep(cells, passing, FAILS_HAVING)
    return cells, numbers[owners[kept]], in_use(items._replace(codes=items.codes[kept]))
