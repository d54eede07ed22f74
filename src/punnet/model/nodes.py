"""Labels for items that are nodes of a taxonomy, so that options can name classes and paths."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.labels import Item, Labels
from punnet.model.placement import Placement
from punnet.model.rows import Flags, Ids, as_ids, offsets_of
from punnet.model.taxonomy import ROOT, SEPARATOR, Tree


@dataclass(frozen=True, eq=False, kw_only=True)
class NodeLabels(Labels):
    """In an option, a class stands for itself and for everything under it."""

    placement: Placement
    nodes: Ids
    """The node of `placement.tree` that each item is."""

    @classmethod
    def of(cls, placement: Placement, chosen: Flags) -> "NodeLabels":
        """The chosen nodes as items. Where all are leaves, they keep the labels that they were read with."""
        tree, read = placement.tree, placement.labels
        if tree.is_leaf[chosen].all():
            items = np.flatnonzero(chosen[placement.leaves])
            kept = (None if own is None else own.gather(items) for own in (read.codes, read.columns))
            return cls(read.names.gather(items), *kept, placement=placement, nodes=placement.leaves[items])
        nodes = as_ids(np.flatnonzero(chosen))
        names = tree.display_names(nodes)
        order = names.arg_sort().to_numpy()
        codes = None
        if read.codes is not None and tree.is_leaf[chosen].any():
            by_node = read.codes.clear(len(tree)).scatter(placement.leaves, read.codes)
            codes = by_node.gather(nodes[order])
        return cls(names.gather(order), codes, placement=placement, nodes=nodes[order])

    def to_frame(self) -> pl.DataFrame:
        """Adds each item's `level`, and its `path` from the widest class down to the item itself."""
        tree = self.placement.tree
        return super().to_frame().with_columns(tree.level_names(self.nodes), _paths(tree, self.nodes))

    def _matching_one(self, item: Item, option: str) -> Flags:
        tree = self.placement.tree
        meant = self._meant(item, option)
        named = np.zeros(len(tree), np.bool_)
        named[meant] = True
        found: Flags = tree.nearest(named)[self.nodes] >= 0
        if not found.any():
            self._check_absent(int(meant[0]), item, option)
        return found

    def _meant(self, item: Item, option: str) -> Ids:
        """The nodes that `item` names: by a label as shown, else by a name or path, else by a code."""
        tree = self.placement.tree
        if len(shown := self.nodes[(self.names.cast(pl.String) == str(item)).to_numpy()]):
            return as_ids(shown)
        named = as_ids(tree.named(item))
        if not len(named):
            with suppress(PunnetError):  # The tree's own error suggests classes too.
                return self.placement.leaves[self.placement.labels.matching(item, option)]
        # A class is a likelier meaning than its namesake among the items below this level.
        is_leaf = tree.is_leaf[named]
        classes_only = not is_leaf.all() and not np.isin(named[is_leaf], self.nodes).any()
        return as_ids([tree.find(item, option, classes_only=classes_only)])

    def _check_absent(self, node: int, item: Item, option: str) -> None:
        """Refuse a node that is not among the items, unless leaving it out is all that was asked."""
        tree = self.placement.tree
        above = np.flatnonzero((self.nodes < node) & (node < tree.stops[self.nodes]))
        if len(above):
            raise PunnetError(
                f"`{option}` names {item!r}, which at this level is part of {self.names[int(above[0])]!r}. "
                "Name that class, choose a lower `level`, or drop its rows when reading, with `where`."
            )
        if option != "excluding":
            path = SEPARATOR.join(tree.path(node))
            raise PunnetError(f"`{option}` names {item!r} ({path}), which is outside `within`.")


def _paths(tree: Tree, nodes: Ids) -> pl.Series:
    offsets = offsets_of(tree.depths[nodes])
    owners = np.repeat(np.arange(len(nodes)), tree.depths[nodes])
    steps = np.empty(offsets[-1], np.int32)
    positions = offsets[1:] - 1
    while len(nodes):
        steps[positions] = nodes
        climbing = tree.parents[nodes] != ROOT
        nodes, positions = tree.parents[nodes[climbing]], positions[climbing] - 1
    flat = pl.DataFrame({"owner": owners, "path": tree.names.gather(steps)})
    return flat.group_by("owner", maintain_order=True).agg("path")["path"]
