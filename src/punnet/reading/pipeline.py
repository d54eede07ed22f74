"""The steps from a source to baskets: open it as a table, choose the layout, and let that layout build."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from punnet.errors import PunnetError
from punnet.model.baskets import Baskets
from punnet.reading.coding import series_of
from punnet.reading.layouts.choice import choose_layout
from punnet.reading.layouts.lines import read_lines
from punnet.reading.layouts.onehot import read_onehot
from punnet.reading.layouts.orders import read_orders
from punnet.reading.layouts.table import read_table
from punnet.reading.layouts.text import read_text
from punnet.reading.matrices import is_matrix, matrix_rows
from punnet.reading.names import unnamed, usable_names
from punnet.reading.options import ReadOptions
from punnet.reading.selection import Selection
from punnet.reading.sources import open_table
from punnet.reading.table import FrameTable, Table
from punnet.workers import check_threads_alive

LAYOUTS: dict[str, Callable[[Selection], Baskets]] = {
    "orders": read_orders,
    "lines": read_lines,
    "onehot": read_onehot,
    "table": read_table,
    "text": read_text,
}


@dataclass(frozen=True, eq=False)
class Unread:
    """A source with its options, read once when a verb asks: that is, after the verb has checked its own."""

    source: Any
    options: ReadOptions

    @cached_property
    def baskets(self) -> Baskets:
        return read_baskets(self.source, self.options)


def read_baskets(source: Any, options: ReadOptions) -> Baskets:
    check_threads_alive()
    if isinstance(source, Unread):
        return source.baskets
    if isinstance(source, Baskets):
        if options.given():
            raise PunnetError("These baskets have been read already. Give the options with their source.")
        return source
    if is_matrix(source):
        return _read_matrix(source, options)
    baskets = baskets_of(open_table(source, options), options)
    if not len(baskets.rows.weights) and (baskets.details["rows"] or baskets.details["format"] != "list"):
        raise PunnetError(" ".join([f"There are no baskets in {baskets.details['name']}.", *baskets.notes]))
    return baskets


def baskets_of(table: Table, options: ReadOptions) -> Baskets:
    """The baskets of a whole table, or of `table.part(block)`. There may be none."""
    return build(Selection(table, options))


def build(selection: Selection) -> Baskets:
    layout = choose_layout(selection)
    selection.options.check_fit(layout)
    return LAYOUTS[layout](selection)


def _read_matrix(matrix: Any, options: ReadOptions) -> Baskets:
    given = options.given()
    is_sparse = hasattr(matrix, "tocsr")
    # A target makes a table only of dense columns that have names.
    harmless = {"layout", "names"} if options.names and not is_sparse else {"layout", "names", "target"}
    if options.layout in (None, "onehot") and given.keys() <= harmless:
        rows, labels = matrix_rows(matrix, series_of(list(options.names)) if options.names else None)
        return Baskets(rows, labels, "onehot", details={"name": "a matrix", "format": "matrix", "options": given})
    if is_sparse:
        raise PunnetError("A sparse matrix is one-hot, and takes only `names`. Choose its rows before reading.")
    names = usable_names(options.names or map(unnamed, range(1, matrix.shape[1] + 1)))
    if len(names) != matrix.shape[1]:
        raise PunnetError(f"`names` has {len(names):,} names, but the matrix has {matrix.shape[1]:,} columns.")
    return baskets_of(FrameTable("a matrix", pl.DataFrame(matrix, names, orient="row"), format="matrix"), options)
