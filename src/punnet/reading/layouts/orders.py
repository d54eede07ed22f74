"""Order lines: a basket is the rows that share a key, and each row names one item."""

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.baskets import Baskets
from punnet.model.labels import Labels
from punnet.model.rows import Flags, Floats, Ids, as_ids
from punnet.reading.assembly import assemble, sum_by_entry
from punnet.reading.cells import Cells
from punnet.reading.coding import ABSENT, Coded, distinct, labelled, renumbered
from punnet.reading.items import case_notes, coded_items, in_use, named_items
from punnet.reading.layouts.lines import list_columns
from punnet.reading.names import find_columns
from punnet.reading.numbers import NULLS
from punnet.reading.origin import finished
from punnet.reading.selection import FAILS_HAVING, FAILS_WHERE, Selection
from punnet.reading.sources import FILE
from punnet.words import counted, quoted, shortened

_UNTIDY = rf"^\s|\s$|[^\x00-\x7f]|^({'|'.join(map(pl.escape_regex, NULLS))})$"


def read_orders(selection: Selection) -> Baskets:
    """Baskets come in the order of their first rows."""
    table, options = selection.table, selection.options
    key_columns = find_columns(options.basket, table.columns, "basket")
    item, label = selection.column("item"), selection.column("label")
    if not key_columns or item is None:
        raise PunnetError(f"Order lines need both `basket` and `item`. The columns are {quoted(table.columns)}.")
    if item in key_columns:
        raise PunnetError(f"`basket` and `item` both name {item!r}, so no basket could hold two items.")
    if item in list_columns(table):
        raise PunnetError(f"{item!r} holds lists of items, so each row is a basket already. Leave out `basket`.")
    file = FILE if FILE in table.added else None
    cells = selection.read([*key_columns, *filter(None, (item, label, file))])

    baskets, n_keys = _keys(cells, key_columns)
    lines = _Lines(selection, cells, baskets, coded_items(cells.raw(item), options))
    lines.require(baskets, " or ".join(key_columns))
    if selection.where:
        lines.keep(selection.meets_where(lines.cells), FAILS_WHERE)
    n_failing = 0
    if selection.having:
        n_present = lines.renumber(n_keys)
        passing = selection.meets_having(lines.cells, lines.baskets, n_present)
        n_failing = n_present - int(passing.sum())
        lines.keep(passing[lines.baskets], FAILS_HAVING)
    lines.require(lines.items.codes, item)
    n_baskets = lines.renumber(n_keys)
    selection.note_dropped(n_keys - n_failing - n_baskets, "order", "with no item left")

    cells, baskets = lines.cells, lines.baskets
    coded = lines.items if cells.rows is None else in_use(lines.items)
    selection.notes += case_notes(coded.values)
    if label is None:
        items, labels = coded.codes, Labels(coded.values)
    else:
        items, labels = named_items(coded, labelled(cells.raw(label), options.missing), selection.notes)
    if file is not None:
        _note_keys_across_files(selection, distinct(cells.raw(file)).codes, baskets, n_baskets)
    rows = assemble(baskets, items, n_baskets, len(labels))
    money = _money(selection, cells)
    values = None if money is None else sum_by_entry(rows, baskets, items, money)
    return finished("orders", selection, cells, rows, labels, baskets, items, values)


class _Lines:
    """The order lines still in use, each with its basket and its item."""

    def __init__(self, selection: Selection, cells: Cells, baskets: Ids, items: Coded) -> None:
        self.selection, self.cells, self.baskets, self.items = selection, cells, baskets, items

    def keep(self, kept: Flags, reason: str) -> None:
        if not kept.all():
            self.cells, self.baskets = self.selection.keep(self.cells, kept, reason), self.baskets[kept]
            self.items = self.items._replace(codes=self.items.codes[kept])

    def require(self, codes: Ids, column: str) -> None:
        """Drop the lines on which `column` is absent."""
        kept = codes != ABSENT
        self.selection.note_dropped(len(kept) - np.count_nonzero(kept), "row", f"with no {column}")
        self.keep(kept, f"no {column}")

    def renumber(self, n_keys: int) -> int:
        """Number the baskets that have lines by their first ones. Returns how many there are."""
        baskets = self.baskets
        starts = np.flatnonzero(np.append(len(baskets) > 0, baskets[1:] != baskets[:-1]))
        first = np.full(n_keys, len(baskets))
        np.minimum.at(first, baskets[starts], starts)
        in_order = baskets[starts[first[baskets[starts]] == starts]]
        numbers = np.empty(n_keys, np.int32)
        numbers[in_order] = np.arange(len(in_order))
        self.baskets = numbers[baskets]
        return len(in_order)


def _keys(cells: Cells, columns: list[str]) -> tuple[Ids, int]:
    """For each row a number for its key, absent if any part of the key is; and how many keys there are."""
    keys, values = _key_part(cells.raw(columns[0]))
    for column in columns[1:]:
        part = _key_part(cells.raw(column))
        joined = pl.Series(keys.astype(np.int64) * len(part.values) + part.codes)
        keys, values = distinct(joined.set(pl.Series((keys == ABSENT) | (part.codes == ABSENT)), None))
    return as_ids(keys), len(values)


def _key_part(column: pl.Series) -> Coded:
    coded = distinct(column)
    if coded.values.dtype != pl.String:
        return coded
    # Keys are many and seldom need tidying, and then they need no sorting either.
    if not coded.values.str.contains(_UNTIDY).any():
        return coded
    tidy = labelled(coded.values, NULLS)
    return Coded(renumbered(coded.codes, tidy.codes), tidy.values)


def _money(selection: Selection, cells: Cells) -> Floats | None:
    if selection.value is None:
        return None
    amounts = selection.value.evaluate(cells, wanted="number")
    if not amounts.dtype.is_numeric():
        raise PunnetError(f"`value` must give a number, and {shortened(selection.value.source)} does not.")
    money: Floats = amounts.cast(pl.Float64).to_numpy()
    if n_unknown := np.count_nonzero(~np.isfinite(money)):
        selection.notes.append(f"{counted(int(n_unknown), 'row')} had no `value`, which counts as 0.")
    return np.nan_to_num(money, nan=0, posinf=0, neginf=0)


def _note_keys_across_files(selection: Selection, files: Ids, baskets: Ids, n_baskets: int) -> None:
    one_file = np.empty(n_baskets, np.int32)
    one_file[baskets] = files
    if n_spread := len(np.unique(baskets[files != one_file[baskets]])):
        selection.notes.append(
            f"{counted(n_spread, 'basket')} had rows in several files. If each file numbers its orders "
            f"afresh, add the column {FILE!r} to `basket`."
        )
