"""A taxonomy fitted to the items that some baskets really hold."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.labels import Labels
from punnet.model.rows import Ids, offsets_of
from punnet.model.taxonomy import ROOT, UNCATALOGUED, Tree, missing_class
from punnet.words import counted, quoted


@dataclass(frozen=True, eq=False)
class Placement:
    tree: Tree
    """It has one leaf for each item, named by the item's label, and no class without an item."""
    labels: Labels
    leaves: Ids
    """Each item's leaf."""
    notes: tuple[str, ...]
    """Sentences that count the items with a missing class or no place in the catalogue."""


def looked_up(catalogue: Tree, labels: Labels, *, ignore_case: bool) -> Ids:
    """Each item's node, or -1. A catalogue that has none of the items is refused."""
    nodes = catalogue.nodes_of(labels, ignore_case=ignore_case)
    if len(labels) and (nodes < 0).all():
        held = labels.names if labels.codes is None else labels.codes
        raise PunnetError(
            f"No item of these baskets is in the taxonomy: they hold {quoted(held.head(3).to_list())}, and "
            f"it lists {quoted(catalogue.names.filter(catalogue.is_leaf).head(3).to_list())}. "
            "Read the taxonomy by the column that holds the baskets' items."
        )
    return nodes


def place(catalogue: Tree, labels: Labels, *, ignore_case: bool = False) -> Placement:
    """Put every item under its class; those not in the catalogue go under a class of their own."""
    nodes = looked_up(catalogue, labels, ignore_case=ignore_case)
    unknown = nodes < 0
    # That class stands at every level, so that its items are one node whichever level is asked for.
    n_levels = len(catalogue.levels)
    chain = np.concatenate([[ROOT], len(catalogue) + np.arange(n_levels if unknown.any() else 0)])
    # A basket may hold a class of child-parent pairs. That item becomes a leaf of the class itself.
    homes = np.where(catalogue.is_leaf[nodes], catalogue.parents[nodes], nodes)
    homes[unknown] = chain[-1]

    held_before = offsets_of(np.bincount(homes[~unknown], minlength=len(catalogue)))
    used = held_before[catalogue.stops] > held_before[:-1]
    used[ROOT] = True
    kept = np.concatenate([used, np.ones(len(chain) - 1 + len(labels), np.bool_)])
    parents = np.concatenate([catalogue.parents, chain[:-1], homes])[kept]
    parents[1:] = (np.cumsum(kept) - 1)[parents[1:]]
    chain_names = pl.Series([UNCATALOGUED] * (len(chain) - 1), dtype=pl.String)
    names = pl.concat([catalogue.names.filter(used), chain_names, labels.names.cast(pl.String)])
    is_item = np.arange(len(parents)) >= len(parents) - len(labels)
    tree, numbers = Tree.arranged(parents, names, is_item, catalogue.levels, catalogue.item_level)

    notes = _missing_classes(tree) + _classes_alike(tree)
    if unknown.any():
        examples = quoted(labels.names.filter(unknown).to_list(), 3)
        notes.append(
            f"Not in the taxonomy, and kept under {UNCATALOGUED}: {counted(unknown.sum(), 'item')} ({examples})."
        )
    return Placement(tree, labels, numbers[is_item], tuple(notes))


def _missing_classes(tree: Tree) -> list[str]:
    notes = []
    classes = np.flatnonzero(~tree.is_leaf & tree.names.str.starts_with("(").to_numpy())
    for depth in np.unique(tree.depths[classes]):
        level, nodes = tree.levels[depth - 1], classes[tree.depths[classes] == depth]
        missing = nodes[(tree.names.gather(nodes) == missing_class(level)).to_numpy()]
        if count := np.diff(tree.leaf_ranges[missing]).sum():
            items = counted(count, "item")
            notes.append(f"With no {level} in the taxonomy, and kept under {missing_class(level)}: {items}.")
    return notes


def _classes_alike(tree: Tree) -> list[str]:
    classes = pl.DataFrame({"parent": tree.parents, "name": tree.names}).filter(~tree.is_leaf)
    spellings = classes.group_by("parent", folded=pl.col("name").str.to_lowercase(), maintain_order=True)
    alike = spellings.agg("name").filter(pl.col("name").list.len() > 1)["name"]
    return [
        f"Classes that differ only in case, such as {quoted(names.to_list(), 3)}, are kept apart. "
        "To join them, spell them alike in the taxonomy."
        for names in alike.head(1)
    ]
