"""The items that a page names, and the classes above them."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import polars as pl

from punnet.model.findings import Findings
from punnet.writing.display.page import Row
from punnet.writing.display.printable import printable

Path: TypeAlias = tuple[str, ...]
EVERYTHING = 0


class Catalogue:
    """A tree that grows as rows are placed in it. Node `EVERYTHING` is its root."""

    def __init__(self, findings: Findings, rows: list[Row], group_paths: Mapping[str, Path]) -> None:
        self.names, self.parents = [""], [-1]
        self.facts: dict[int, Row] = {}
        """For the nodes that are items of the result, their rows of its table of items."""
        self._nodes: dict[Path, int] = {(): EVERYTHING}
        self._group_paths = group_paths
        items = findings.tables.get("group_items", findings.tables["items"])
        named = pl.Series(list({item for row in rows for item in items_of(row)}), dtype=items["item"].dtype)
        used = items.filter(pl.col("item").is_in(named.implode())).to_dicts()
        self._items = {(facts.get("group"), facts["item"]): facts for facts in used}

    def place(self, item: Any, group: str | None) -> int:
        facts = self._items[group, item]
        node = self._node_at(self._path_of(facts))
        self.names[node], self.facts[node] = printable(str(item)), facts
        return node

    def lineage(self, node: int) -> list[int]:
        """`node` and every class above it, up to the root."""
        return [] if node < 0 else [node, *self.lineage(self.parents[node])]

    def _path_of(self, facts: Row) -> Path:
        if facts.get("path"):
            return tuple(facts["path"])
        if (group := facts.get("group")) is not None:
            return *self._group_paths.get(group, (group,)), str(facts["item"])
        return tuple(str(facts[key]) for key in ("column", "item") if facts.get(key) is not None)

    def _node_at(self, path: Path) -> int:
        if path not in self._nodes:
            self.parents.append(self._node_at(path[:-1]))
            self._nodes[path] = len(self.names)
            self.names.append(printable(path[-1]))
        return self._nodes[path]


def items_of(row: Row) -> list[Any]:
    return list(row["items"] if "items" in row else row["antecedent"] + row["consequent"])
