"""Groups: the sets of nodes whose subsets a stream counts, and how users and the budget choose them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from punnet.errors import PunnetError
from punnet.model.labels import as_list
from punnet.model.rows import Ids
from punnet.model.taxonomy import ROOT, UNCATALOGUED
from punnet.streaming.nodes import ROOT_NAME, Nodes
from punnet.streaming.patterns import PAIR_BYTES, pair_entries
from punnet.words import quoted

JOINER = " + "
STOPPED, TRACKED, OUT_OF_MEMORY = STATUSES = ("stopped", "tracked", "out of memory")
"""Where two streams are merged, the later status in this list wins."""


class Members(NamedTuple):
    """The children of the class `parent`, or, where that is -1, the nodes in `picked`, which ascend."""

    parent: int
    picked: tuple[int, ...] = ()

    def renumbered(self, numbers: Ids) -> "Members":
        """The same group where node i is `numbers[i]`."""
        parent = -1 if self.picked else int(numbers[self.parent])
        return Members(parent, tuple(sorted({int(numbers[node]) for node in self.picked})))


@dataclass
class Group:
    members: Members
    status: str = TRACKED
    pairs_only: bool = False
    missed_files: int = 0
    """Bit i is set if the group was not tracked for all that has been counted of the ledger's file i."""


def name_of(members: Members, nodes: Nodes) -> str:
    if not members.picked:
        return nodes.class_names[members.parent]
    return JOINER.join(sorted(nodes.class_names.get(node, nodes.names[node]) for node in members.picked))


def by_default(nodes: Nodes, budget: int, n_periods: int) -> list[Members]:
    """The root, then level by level and narrowest first, the classes whose pairs fit half of the budget."""
    tree = nodes.tree
    if tree is None:
        return [Members(ROOT)]
    classes = np.flatnonzero(tree.n_children + tree.is_item > 1)
    classes = classes[classes != ROOT]
    classes = classes[np.lexsort((tree.n_children[classes], tree.depths[classes]))]
    needs = pair_entries(tree.n_children[classes]) * PAIR_BYTES
    chosen, room = [ROOT], budget // (2 * n_periods)
    for node, need in zip(classes.tolist(), needs.tolist(), strict=True):
        if need <= room:
            chosen.append(node)
            room -= need
    return [Members(node) for node in sorted(chosen)]


def resolve(wanted: Any, nodes: Nodes, option: str) -> list[Members]:
    """The groups that `wanted` asks for: classes, levels, or lists of nodes, which "a + b" also spells."""
    groups = [members for entry in as_list(wanted) for members in _resolve_one(entry, nodes, option)]
    return list(dict.fromkeys(groups))


def _resolve_one(entry: Any, nodes: Nodes, option: str) -> list[Members]:
    if isinstance(entry, Iterable) and not isinstance(entry, str):
        return [_picked(list(entry), nodes, option)]
    name, tree = str(entry).strip(), nodes.tree
    if name == ROOT_NAME:
        return [Members(ROOT)]
    if tree is not None and name == UNCATALOGUED:
        return [Members(nodes.strays)]
    if tree is None or all(tree.is_leaf[node] for node in tree.named(name)):
        if name.casefold() == "root":
            return [Members(ROOT)]
        if JOINER in name:
            return [_picked(name.split(JOINER), nodes, option)]
        if tree is None:
            raise PunnetError(
                f"`{option}` names {entry!r}, but this stream has no `taxonomy`, and so no classes. "
                f"Give one, or name a group of items, as in 'tea{JOINER}jam{JOINER}scone'."
            )
        with suppress(PunnetError):  # Not a level either: the tree's error about classes says more.
            level = (tree.depths == tree.depth_of(name, option)) & ~tree.is_leaf
            if level.any():
                return [Members(node) for node in np.flatnonzero(level).tolist()]
    return [Members(tree.find(name, option, classes_only=True))]


def _picked(names: list[Any], nodes: Nodes, option: str) -> Members:
    picked = sorted({_find_node(str(name).strip(), nodes, option) for name in names})
    if len(picked) < 2:
        raise PunnetError(f"A group in `{option}` needs two nodes or more, and {quoted(names)} is not that.")
    for node in picked:
        for above in set(picked).intersection(nodes.ancestors(node)):
            raise PunnetError(
                f"`{option}` puts {nodes.path(node)!r} in a group with its own class {nodes.path(above)!r}. "
                "Leave out one of the two."
            )
    return Members(-1, tuple(picked))


def _find_node(name: str, nodes: Nodes, option: str) -> int:
    if nodes.tree is None:  # Any name may yet turn up.
        known = nodes.find_item(name)
        if known is None and option != "track":
            raise PunnetError(f"`{option}` names {name!r}, which is not an item of this stream.")
        return nodes.reserve(name) if known is None else known
    if name == UNCATALOGUED:
        return nodes.strays
    if not nodes.tree.named(name) and (known := nodes.find_item(name)) is not None:
        return known
    return nodes.tree.find(name, option)


def check_fit(wanted: list[Members], nodes: Nodes, budget: int) -> None:
    """Refuse a group whose pairs alone could pass the budget."""
    n_children = nodes.n_children
    for members in wanted:
        width = len(members.picked) or int(n_children[members.parent])
        if (need := pair_entries(width) * PAIR_BYTES) > budget:
            raise PunnetError(
                f"{name_of(members, nodes)!r} is too wide to `track`: the pairs of its {width:,} members "
                f"could take {-(-need // 10**6):,} MB. Raise `memory_mb`, or track smaller classes."
            )
