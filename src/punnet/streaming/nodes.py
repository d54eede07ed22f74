"""The classes and items that a stream knows: its taxonomy's, then any that the baskets bring."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import repeat

import numpy as np
import polars as pl

from punnet.model.labels import Labels
from punnet.model.rows import Counts, Ids, as_ids
from punnet.model.taxonomy import ROOT, SEPARATOR, UNCATALOGUED, Tree

ROOT_NAME = "(root)"


class Nodes:
    """The taxonomy's nodes come first, then a class for the items that it lacks, then those items.

    Without a taxonomy there is only the root, and every item is its child.
    """

    def __init__(self, tree: Tree | None, *, ignore_case: bool) -> None:
        self.tree, self._ignore_case = tree, ignore_case
        self.names: list[str] = [""] if tree is None else [*tree.names.to_list(), UNCATALOGUED]
        self._parent_array = as_ids([-1] if tree is None else np.append(tree.parents, ROOT))
        self._parents: list[int] = self._parent_array.tolist()
        self.n_fixed = len(self.names)
        self.strays = self.n_fixed - 1
        """The class of the items that the taxonomy lacks."""
        self.by_code: dict[str, int] = {}
        """The node of each spelling of an item met so far."""
        self.shown: dict[int, str] = {}
        """The first label that an item came with, where that is not its code."""
        self.columns: dict[int, str] = {}
        """For the items of a table, their column."""
        self.integers = True
        """Whether every item so far was given as an integer."""
        self._added: dict[str, int] = {}
        self._last: tuple[Labels, Ids] | None = None

    def __len__(self) -> int:
        return len(self.names)

    @property
    def parents(self) -> Ids:
        if len(self._parent_array) < len(self):
            self._parent_array = np.append(self._parent_array, as_ids(self._parents[len(self._parent_array) :]))
        return self._parent_array

    @property
    def n_children(self) -> Counts:
        return np.bincount(self.parents[1:], minlength=len(self))

    @property
    def n_items(self) -> int:
        return len(set(self.by_code.values()))

    def is_class(self, node: int) -> bool:
        return node == self.strays or (self.tree is not None and node < self.strays and not self.tree.is_leaf[node])

    def node_for(self, name: str, parent: int) -> int:
        """The node of an item beyond the taxonomy, which is made if there is none."""
        if name not in self._added:
            self._added[name] = len(self.names)
            self.names.append(name)
            self._parents.append(parent)
        return self._added[name]

    def find_item(self, name: str) -> int | None:
        """The node of an item met so far, by its code or else its label."""
        labelled = (node for node, label in self.shown.items() if label == name)
        code = self._as_read(name)
        return self.by_code.get(code) or self._added.get(code) or next(labelled, None)

    def _as_read(self, code: str) -> str:
        return unicodedata.normalize("NFC", code.casefold() if self._ignore_case else code)

    def reserve(self, code: str) -> int:
        """The node for an item that may yet come."""
        return self.node_for(self._as_read(code), self.strays)

    def of_labels(self, labels: Labels) -> Ids:
        """The node of each item, which is made if there is none."""
        codes = labels.names if labels.codes is None else labels.codes
        if self._last is not None and _same(self._last[0], labels):
            return self._last[1]
        self.integers &= codes.dtype.is_integer() or codes.is_empty()
        spellings = codes.cast(pl.String).to_list()
        nodes = np.fromiter(map(self.by_code.get, spellings, repeat(-1)), np.int32, len(spellings))
        if len(new := np.flatnonzero(nodes < 0)):
            unseen = Labels(labels.names.gather(new), None if labels.codes is None else codes.gather(new))
            nodes[new] = placed = self._place(unseen, arrivals := [spellings[item] for item in new.tolist()])
            self.by_code.update(zip(arrivals, placed, strict=True))
        if labels.codes is not None:
            for node, name, code in zip(nodes.tolist(), labels.names.cast(pl.String), spellings, strict=True):
                if name != code:
                    self.shown.setdefault(node, name)
        if labels.columns is not None:
            self.columns.update(zip(nodes.tolist(), labels.columns, strict=True))
        self._last = labels, nodes
        return nodes

    def _place(self, labels: Labels, spellings: list[str]) -> list[int]:
        nodes, homes = np.full(len(labels), -1), np.full(len(labels), self.strays)
        if self.tree is not None:
            found = self.tree.nodes_of(labels, ignore_case=self._ignore_case)
            # A basket may hold a class of child-parent pairs. That item is a leaf of the class itself.
            nodes, homes = np.where(self.tree.is_leaf[found], found, -1), np.where(found < 0, homes, found)
        for item in np.flatnonzero(nodes < 0).tolist():
            nodes[item] = self.node_for(spellings[item], int(homes[item]))
        numbers: list[int] = nodes.tolist()
        return numbers

    def complete_labels(self, labels: Labels) -> None:
        """Take those of `labels` that go on from an item's own, which the end of a file had cut short."""
        if labels.codes is not None:
            for node, name in zip(self.of_labels(labels).tolist(), labels.names.cast(pl.String), strict=True):
                if name.startswith(self.shown.get(node, name)) and node in self.shown:
                    self.shown[node] = name

    def forget(self, nodes: Ids) -> None:
        """No longer reckon these among the items met. Their nodes stay, should they come again."""
        for node in nodes.tolist():
            self.by_code.pop(self.names[node], None)
        self._last = None

    def adopt(self, other: "Nodes") -> Ids:
        """Take in the added nodes of a stream with this taxonomy. Returns each of its nodes' number here."""
        added = zip(other.names[other.n_fixed :], other._parents[other.n_fixed :], strict=True)
        return as_ids([*range(other.n_fixed), *(self.node_for(name, parent) for name, parent in added)])

    def learn(self, other: "Nodes", numbers: Ids) -> None:
        """Take in what `other`, whose node i is `numbers[i]` here, knows of its items."""
        new = numbers.tolist()
        self.by_code = {code: new[node] for code, node in other.by_code.items()} | self.by_code
        self.shown = {new[node]: label for node, label in other.shown.items()} | self.shown
        self.columns |= {new[node]: column for node, column in other.columns.items()}
        self.integers &= other.integers

    def regrow(self, tree: Tree, moved: Ids) -> Ids:
        """Take a larger tree, where the present one's node i is `moved[i]`. Returns all new numbers."""
        grown = Nodes(tree, ignore_case=self._ignore_case)
        numbers = as_ids([*moved, *range(grown.strays, grown.strays + len(self) - len(moved))])
        new = numbers.tolist()
        for name, parent in zip(self.names[self.n_fixed :], self._parents[self.n_fixed :], strict=True):
            grown.node_for(name, new[parent])
        grown.learn(self, numbers)
        self.__dict__ = grown.__dict__
        return numbers

    def path(self, node: int) -> str:
        if node == ROOT:
            return ROOT_NAME
        return SEPARATOR.join(self.names[step] for step in [*self.ancestors(node)[-2::-1], node])

    def paths_of(self, nodes: Sequence[int]) -> pl.Series:
        """The names from the widest class down to each node, as they are for baskets placed in the taxonomy."""
        n_levels = len(self.tree.levels) if self.tree else 0

        def above(parent: int) -> list[str]:
            line = [parent, *self.ancestors(parent)][-2::-1]
            return [UNCATALOGUED] * n_levels if parent == self.strays else [self.names[step] for step in line]

        starts = {parent: above(parent) for parent in {self._parents[node] for node in nodes}}
        paths = [[*starts[self._parents[node]], self.shown.get(node, self.names[node])] for node in nodes]
        return pl.Series("path", paths, pl.List(pl.String))

    def ancestors(self, node: int) -> list[int]:
        """From the parent of `node` up to the root."""
        line = []
        while (node := self._parents[node]) >= 0:
            line.append(node)
        return line

    @cached_property
    def class_names(self) -> dict[int, str]:
        """For every class, the shortest end of its path that tells it from the others."""
        if self.tree is None:
            return {ROOT: ROOT_NAME}
        classes = np.flatnonzero(~self.tree.is_leaf)[1:]
        names = dict(zip(classes.tolist(), self.tree.display_names(classes), strict=True))
        return {ROOT: ROOT_NAME, **names, self.strays: UNCATALOGUED}

    def labels_of(self, nodes: Sequence[int]) -> tuple[Labels, Ids]:
        """Labels for distinct nodes, and the id that each node has among them."""
        codes = [self.names[node] for node in nodes]
        shown = [self.shown.get(node, code) for node, code in zip(nodes, codes, strict=True)]
        names = pl.Series("item", shown, pl.String)
        for row in names.is_duplicated().arg_true():
            own = shown[row] != codes[row]
            shown[row] = f"{shown[row]} ({codes[row]})" if own else self.path(nodes[row])
        names = pl.Series("item", shown, pl.String)
        while len(again := (~names.is_first_distinct()).arg_true()):
            names.scatter(again, names.gather(again) + "'")
        labelled = any(node in self.shown for node in nodes)
        if self.integers and not labelled and not any(map(self.is_class, nodes)):
            whole = names.cast(pl.Int64, strict=False)
            names = whole if whole.cast(pl.String).equals(names) else names
        order = names.arg_sort()
        own_codes = pl.Series("code", codes, pl.String).gather(order) if labelled else None
        columns = None
        if nodes and all(node in self.columns for node in nodes):
            columns = pl.Series("column", [self.columns[node] for node in nodes]).gather(order)
        return Labels(names.gather(order), own_codes, columns), as_ids(order.arg_sort().to_numpy())


def _same(one: Labels, other: Labels) -> bool:
    return one is other or one.to_frame().equals(other.to_frame())
