"""One-hot frames: a basket is a row, and each column an item that it holds or not."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from punnet.errors import PunnetError
from punnet.model.baskets import Baskets
from punnet.model.labels import Labels
from punnet.model.rows import as_ids
from punnet.reading.assembly import assemble
from punnet.reading.cells import Cells
from punnet.reading.coding import ABSENT, distinct, is_text
from punnet.reading.items import case_notes, coded_items, in_use
from punnet.reading.layouts.totals import TOTAL, without_totals
from punnet.reading.names import find_columns, is_id_name, unnamed
from punnet.reading.numbers import MISSING, NULLS
from punnet.reading.origin import finished
from punnet.reading.selection import Selection
from punnet.reading.shapes import MARKS
from punnet.reading.sources import FILE
from punnet.reading.table import Table, selected, stacked
from punnet.words import quoted, shortened

_CELLS_A_STEP = 2**22


def is_onehot(table: Table, columns: Sequence[str], answers: bool = False) -> bool:
    """Whether these columns start with only 0 and 1, true and false, or with `answers`, yes and no.

    Missing cells do not count against it: they get an error of their own.
    """
    for dtype, group in _by_type(selected(table.head, columns)).items():
        if dtype.is_numeric() or is_text(dtype):
            text = distinct(pl.concat(group.values())).values.cast(pl.String).str.strip_chars()
            text = text.filter(~text.is_in(MISSING))
            are_marks = _quantities(text).is_in([0.0, 1.0]).fill_null(False).all()
            if not are_marks or (not answers and text.str.contains(r"(?i)^([tfyn]|yes|no)$").any()):
                return False
        elif dtype not in (pl.Boolean, pl.Null):
            return False
    return bool(columns) and table.head.height > 0


def item_columns(selection: Selection) -> list[str]:
    """The columns that no option has given another job. Row names saved with a frame are no item."""
    table, options = selection.table, selection.options
    if options.columns:
        return find_columns(options.columns, table.columns, "columns")
    others = {*find_columns(options.basket, table.columns, "basket"), selection.customer, selection.time}
    if table.details.get("header"):
        others |= {unnamed(1), "Unnamed: 0"}
    return [column for column in table.own_columns if column not in others]


def read_onehot(selection: Selection) -> Baskets:
    table, options = selection.table, selection.options
    columns = item_columns(selection)
    if options.layout and not options.columns:
        columns = _without_descriptions(selection, columns)
    margin = None if options.columns else _margin(table, columns)
    if margin is not None:
        selection.notes.append(f"Left out the column of totals {margin!r}.")
        columns = columns[:-1]
    if not columns:
        raise PunnetError(f'No column of {table.name} holds 0 and 1, or true and false. Try `layout="table"`.')
    keys = find_columns(options.basket, table.columns, "basket")
    headings = (
        keys or [column for column in (*table.own_columns[:1], *table.added) if column not in (*columns, FILE)][:1]
    )
    keys += [FILE] * (bool(keys) and FILE in table.added and FILE not in keys)
    rows, positions, context = _present_cells(
        selection, columns, list(dict.fromkeys([*headings, *keys, *selection.columns]))
    )
    cells = without_totals(selection, Cells.of(context, table, options), headings, f"{TOTAL}|all" if margin else TOTAL)
    cells = selection.whole_rows(cells)
    _check_one_row_each(cells, keys)
    if cells.rows is not None:
        numbers = np.full(context.height, ABSENT)
        numbers[cells.rows] = np.arange(len(cells))
        kept = numbers[rows] != ABSENT
        rows, positions = numbers[rows[kept]], positions[kept]
    names = pl.Series(columns)
    items = in_use(coded_items(names.cast(pl.Int64) if table.details.get("numbered") else names, options))
    selection.notes += case_notes(items.values)
    made = assemble(rows, as_ids(items.codes[positions]), len(cells), len(items.values))
    return finished("onehot", selection, cells, made, Labels(items.values))


def _margin(table: Table, columns: list[str]) -> str | None:
    """The last of `columns`, if it is what a pivot table adds: the sum of the others."""
    if len(columns) < 3 or not re.fullmatch(f"{TOTAL}|all", columns[-1], re.IGNORECASE):
        return None
    *parts, totals = (_quantities(table.head[column].cast(pl.String)) for column in columns)
    return columns[-1] if ((pl.DataFrame(parts).sum_horizontal() - totals).abs() < 1e-6).all() else None


def _check_one_row_each(cells: Cells, keys: list[str]) -> None:
    if keys and len(
        again := (ids := pl.DataFrame([cells.text(key).replace(NULLS, None).alias(key) for key in keys]).drop_nulls())
        .is_duplicated()
        .arg_true()
    ):
        raise PunnetError(
            f"In one-hot data each row is a basket, but {keys[0]!r} is {shortened(ids[again[0], 0])} on several. "
            "Give the order lines themselves, with `basket` and `item`; or if that column tells whose basket it is, "
            "name it as `customer`."
        )


def _without_descriptions(selection: Selection, columns: list[str]) -> list[str]:
    """Without the columns that describe a row, such as its number, its date or its shop."""
    table = selection.table

    def describes(column: str) -> bool:
        if table.stored_cells(column) is not None or (values := table.head[column]).dtype == pl.Boolean:
            return False
        if values.dtype.is_nested() or values.dtype.is_temporal():
            return True
        quantities = _quantities(values)
        words = values.filter(quantities.is_null()).drop_nulls().cast(pl.String)
        if (~words.unique().is_in(MISSING)).sum() >= max(1, quantities.drop_nulls().n_unique()):
            return True
        counts_rows = len(values) > 5 and (quantities.cast(pl.Float64).diff() > 0).all()
        return bool((counts_rows or is_id_name(column)) and (quantities > 1).any())

    if is_onehot(table, columns) or not (left_out := list(filter(describes, columns))):
        return columns
    selection.notes.append(f"Left out columns that hold no marks or quantities: {quoted(left_out)}.")
    return [column for column in columns if column not in left_out]


def _present_cells(
    selection: Selection, columns: list[str], others: list[str]
) -> tuple[NDArray[Any], NDArray[Any], pl.DataFrame]:
    """The row and column number of each cell that is present, and the columns `others`."""
    table = selection.table
    position = {column: at for at, column in enumerate(columns)}
    rows, positions, dense = [np.empty(0, np.int64)], [np.empty(0, np.int64)], []
    for column in columns:
        if (stored := table.stored_cells(column)) is None:
            dense.append(column)
        else:
            rows.append(stored[0][_present(stored[1], [column], stored[0])])
            positions.append(np.full(len(rows[-1]), position[column]))
    context, start = [], 0
    for block in table.blocks(list(dict.fromkeys([*dense, *others]))):
        step = max(1, _CELLS_A_STEP // max(1, block.height))
        numbers = np.arange(start, start + block.height)
        for group in _by_type(selected(block, dense)).values() if block.height else ():
            names = list(group)
            # Columns are laid end to end: there may be thousands, each too short to be worth a call.
            for some in (names[at : at + step] for at in range(0, len(names), step)):
                places = _present(pl.concat([group[name] for name in some]), some, numbers)
                rows.append(places % block.height + start)
                positions.append(np.array([position[name] for name in some])[places // block.height])
        context.append(selected(block, others))
        start += block.height
    return np.concatenate(rows), np.concatenate(positions), stacked(context)


def _present(cells: pl.Series, columns: Sequence[str], rows: NDArray[Any]) -> NDArray[np.int64]:
    """The places of the present cells among `columns` laid end to end, each with these `rows`."""
    # Nearly every cell of a file is "0", and needs no parsing.
    places = cells.ne_missing("0").arg_true() if cells.dtype == pl.String else None
    candidates = cells if places is None else cells.gather(places)
    quantities = candidates if cells.dtype == pl.Boolean else _quantities(candidates)
    if quantities.null_count():
        wrong = quantities.is_null().arg_true()
        column, row = divmod(wrong[0] if places is None else places[wrong[0]], len(rows))
        value = candidates[wrong[0]]
        fault = "a missing cell" if value is None or str(value) in MISSING else f"the cell {shortened(value)}"
        raise PunnetError(
            f"Column {columns[column]!r} has {fault} in row {rows[row] + 1:,} of the data. Make it 0 for "
            'absent or 1 for present, or read with `layout="table"`, where missing is a value of its own.'
        )
    present = quantities if cells.dtype == pl.Boolean else quantities > 0
    return (present.arg_true() if places is None else places.filter(present)).to_numpy().astype(np.int64)


def _quantities(cells: pl.Series) -> pl.Series:
    """Cells as numbers, null where one is missing, negative, or neither a mark nor a number."""
    if is_text(cells.dtype):
        coded = distinct(cells)
        text = coded.values.str.strip_chars().str.to_lowercase()
        marks = text.replace_strict(MARKS, default=None, return_dtype=pl.Float64)
        numbers = text.str.replace(",", ".").cast(pl.Float64, strict=False)
        return coded.spread(_quantities(marks.fill_null(numbers)))
    if not cells.dtype.is_numeric():
        return pl.repeat(None, len(cells), dtype=pl.Float64, eager=True)
    cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
    return cells.set(negative.fill_null(False), None) if (negative := cells < 0).any() else cells


def _by_type(frame: pl.DataFrame) -> dict[pl.DataType, dict[str, pl.Series]]:
    groups: dict[pl.DataType, dict[str, pl.Series]] = defaultdict(dict)
    for column in frame.get_columns():
        groups[column.dtype][column.name] = column
    return groups
