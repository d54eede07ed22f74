"""Baskets: what `read` gives and every miner takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
import polars as pl

from punnet.model.labels import Labels
from punnet.model.rows import Counts, Floats, Ids, Rows, as_ids


class Source(Protocol):
    """The rows that baskets were read from, for questions asked after reading. They are parsed on demand."""

    @property
    def columns(self) -> Sequence[str]: ...

    @property
    def date_columns(self) -> Sequence[str]:
        """The columns whose first values look like dates."""

    def by_basket(self, expression: str) -> pl.Series:
        """A column or SQL expression, one value for each row of the baskets; an error if it varies in one."""

    def by_item(self, columns: Sequence[str]) -> pl.DataFrame:
        """The distinct combinations of the item's id (`item_id`) with these columns of its order lines."""

    def keys(self) -> pl.DataFrame:
        """For each row of the baskets, its values of the `basket` columns, as text."""


class Hierarchy(NamedTuple):
    """Set on baskets whose items are nodes of a taxonomy."""

    spans: Ids
    """Shape (items, 2). Two items whose ranges [start, stop) overlap never share a set."""
    sizes: Ids
    """For each row, its distinct leaves before any were left out."""
    leaf_counts: Ids
    """For each entry, the row's distinct leaves under that node."""
    n_leaves: int
    """How many distinct leaves the original baskets held."""


@dataclass(frozen=True, eq=False, repr=False)
class Baskets:
    """Weighted sets of items, with what is known about them. Make them with `punnet.read`."""

    rows: Rows
    labels: Labels
    layout: str = "lines"
    notes: tuple[str, ...] = ()
    """Sentences for the summary: rows dropped, columns left out, and the like."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """How the input was read, in JSON's types: its name, dialect and options."""
    source: Source | None = None
    customers: Ids | None = None
    """For each row, its customer's number, or -1 for none."""
    times: pl.Series | None = None
    """For each row, its earliest time."""
    values: Floats | None = None
    """For each entry, the money spent on that item in that basket."""
    hierarchy: Hierarchy | None = None
    pairs_only: bool = False
    """The rows give the right counts of items and pairs and of nothing larger; weights may be negative."""

    @cached_property
    def n_baskets(self) -> int:
        return int(self.rows.weights.sum())

    @property
    def n_items(self) -> int:
        return len(self.labels)

    @property
    def ignores_case(self) -> bool:
        """Whether the items were read with `ignore_case`, and so are all in lower case."""
        return bool(self.details.get("options", {}).get("ignore_case"))

    @property
    def keeps_capitals(self) -> bool:
        """Whether `ignore_case` would have changed any item."""
        names = self.labels.names.cast(pl.String)
        return not self.ignores_case and bool((names != names.str.to_lowercase()).any())

    @property
    def noun(self) -> str:
        """What one basket is to a reader: a basket, a row of a table, a document, a paragraph or a sentence."""
        if self.layout == "text":
            return str(self.details.get("options", {}).get("unit", "document"))
        return "row" if self.layout == "table" else "basket"

    def __len__(self) -> int:
        return self.n_baskets

    def __repr__(self) -> str:
        return f"<Baskets: {self.n_baskets:,} baskets, {self.n_items:,} items, layout {self.layout}>"

    @cached_property
    def sizes(self) -> Ids:
        """For each row, how many distinct leaf items it held as read."""
        return self.hierarchy.sizes if self.hierarchy else as_ids(np.diff(self.rows.offsets))

    @cached_property
    def spans(self) -> Ids:
        """Which items never share a set: nested classes, or values of one column. See `Hierarchy.spans`."""
        if self.hierarchy:
            return self.hierarchy.spans
        columns = self.labels.columns
        starts: Counts = np.arange(self.n_items) if columns is None else columns.rank("dense").to_numpy()
        return as_ids(np.stack([starts, starts + 1], axis=1))
