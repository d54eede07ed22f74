"""Which layout a table has; and where that is not evident, what the user could say."""

import re

import polars as pl

from punnet.errors import PunnetError
from punnet.reading import shapes
from punnet.reading.coding import is_text
from punnet.reading.layouts.lines import list_columns
from punnet.reading.layouts.onehot import is_onehot, item_columns
from punnet.reading.names import find_column, match_column
from punnet.reading.selection import Selection
from punnet.reading.table import Table, selected
from punnet.words import shortened

_BASKET_WORDS = (
    "basket",
    "transaction",
    "invoice",
    "order",
    "receipt",
    "session",
    "bill",
    "member",
)
_ITEM_WORDS = ("description", "item", "product", "article", "sku", "stock")
_ROWS_SHOWN = 3
_COLUMNS_SHOWN = 20


class LayoutNotEvident(PunnetError):
    """Says what was found, and then the options that would work, each with what it takes a basket to be."""

    def __init__(self, finding: str, suggestions: list[tuple[dict[str, str], str]]) -> None:
        super().__init__(finding, suggestions)
        self.finding, self.suggestions = finding, suggestions

    def __str__(self) -> str:
        ways = (
            " ".join(f'`{option}="{value}"`' for option, value in options.items()) + f" if {meaning}"
            for options, meaning in self.suggestions
        )
        return "\n    ".join([f"{self.finding}\nRead it with one of these:", *ways])


def choose_layout(selection: Selection) -> str:
    table, options = selection.table, selection.options
    if options.layout:
        return options.layout
    if options.basket and options.item:
        return "orders"
    if options.text:
        return "text"
    if table.is_ragged:
        return "lines"
    if options.item:
        dtype = table.head.schema[find_column(options.item, table.columns, "item")]
        return "lines" if dtype.is_nested() or len(table.own_columns) == 1 else "orders"
    if list_columns(table) and not options.basket:
        return "table" if options.target and match_column(options.target, table.columns) else "lines"
    if options.target and not options.basket:
        return "table"
    if is_onehot(table, item_columns(selection)):
        return "onehot"
    if options.basket:
        return "orders"
    if table.details.get("format") not in ("text", "workbook") and _is_padded_lines(table):
        return "lines"
    raise _not_evident(table)


def _is_padded_lines(table: Table) -> bool:
    """As a file is judged when it is opened, for a frame."""
    header, rows = table.own_columns, _text_rows(selected(table.head, table.own_columns))
    return shapes.are_lines(rows if table.details.get("numbered") else [header, *rows])


def _text_rows(frame: pl.DataFrame) -> list[list[str]]:
    return [["" if cell is None or cell != cell else str(cell).strip() for cell in row] for row in frame.rows()]


def _not_evident(table: Table) -> PunnetError:
    if table.head.is_empty() and not table.details.get("header"):
        return PunnetError(f"There are no rows in {table.name}.")
    if table.head.is_empty():
        header = shortened(", ".join(table.columns))
        return PunnetError(f'{table.name} has no rows below {header}. If that is a basket, use `layout="lines"`.')
    rows = _text_rows(table.head[:_ROWS_SHOWN, :_COLUMNS_SHOWN])
    rows = [table.columns[:_COLUMNS_SHOWN], *rows] if table.details.get("header", True) else rows
    shown = (shortened(", ".join(cell[:30] for cell in row), 150)[1:-1] for row in rows)
    finding = "\n    ".join([f"The layout of {table.name} is not evident. It starts:", *shown])
    return LayoutNotEvident(finding, _suggestions(table))


def _suggestions(table: Table) -> list[tuple[dict[str, str], str]]:
    """Options that would read the table, the likeliest first, each with what it takes a basket to be."""
    head = table.head
    columns = [c for c in table.own_columns if c.isprintable() and not head.schema[c].is_nested()]
    found = []
    texts = {c: head[c].cast(pl.String).str.len_bytes().fill_null(0) for c in columns if is_text(head.schema[c])}
    if prose := [c for c, lengths in texts.items() if lengths.sum() > 100 * len(lengths)]:
        found.append(({"text": max(prose, key=lambda c: texts[c].sum())}, "each row is a document"))
    repeating = [c for c in columns if head[c].n_unique() < head.height]
    basket = _named_like(repeating, _BASKET_WORDS)
    item = _named_like([c for c in columns if c != basket], _ITEM_WORDS)
    orders = "each row is one item of an order"
    if basket and item:
        found.append(({"basket": basket, "item": item}, orders))
    some = columns[:_COLUMNS_SHOWN]
    if 2 * sum(is_onehot(table, [column], answers=True) for column in some) > len(some):
        found.append(({"layout": "onehot"}, "each column marks an item as present or absent"))
    if len(columns) <= 2 and texts and head[joined := list(texts)[-1]].cast(pl.String).str.contains("[,;|]").any():
        found.append(({"layout": "lines", "item": joined}, "that column lists a basket's items"))
    found.append(({"layout": "table"}, "each row is a record, with items column=value"))
    if not (basket and item) and len(columns) > 1:
        basket = basket or next(c for c in [*repeating, *columns] if c != item)
        found.append(({"basket": basket, "item": item or next(c for c in columns if c != basket)}, orders))
    if len(columns) > 1 or table.details.get("format") == "text":
        found.append(({"layout": "lines"}, "each row lists the items of a basket"))
    return found


def _named_like(columns: list[str], words: tuple[str, ...]) -> str | None:
    likely = [c for c in columns if not re.search("date|time|price|quantity|count", c, re.IGNORECASE)]
    return next((column for word in words for column in likely if word in column.lower()), None)
