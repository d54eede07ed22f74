"""A hierarchy of classes over items, as arrays."""

import difflib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from punnet.errors import PunnetError
from punnet.model.labels import Labels
from punnet.model.rows import Counts, Flags, Ids, as_counts, as_ids, offsets_of
from punnet.words import quoted

ROOT = 0
SEPARATOR = " > "
UNCATALOGUED = "(not in catalogue)"
ITEM_LEVEL = "item"
ALL_LEVELS = "all"

_FRAME = {"parent": pl.Int32, "name": pl.String, "level": pl.String, "is_item": pl.Boolean}
_MOST_SUGGESTED_FROM = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """Nodes are numbered depth first, siblings by name, from a nameless root. Make one with `arranged`.

    So the nodes under n, itself included, are the range [n, stops[n]), and equal trees have equal arrays.
    """

    parents: Ids
    """Each node's parent; -1 for the root."""
    names: pl.Series
    """Each node's own name, as text. A name may recur: a node is known by its path."""
    is_item: Flags
    """The nodes that baskets may hold: the leaves, and with child-parent pairs the classes too."""
    levels: tuple[str, ...]
    """`levels[d - 1]` names the classes at depth d."""
    item_level: str = ITEM_LEVEL
    """The name of the level of the items themselves, whatever their depth."""

    @classmethod
    def arranged(
        cls, parents: ArrayLike, names: pl.Series, is_item: Flags, levels: Sequence[str], item_level: str
    ) -> tuple[Self, Ids]:
        """The tree of nodes given in any order but with the root first, and the number that each gets."""
        parents = as_ids(parents)
        sizes = _subtree_sizes(parents, depths_of(parents))
        by_parent = pl.DataFrame({"parent": parents, "name": names, "size": sizes}).with_row_index()
        before = pl.col("size").cum_sum() - pl.col("size")
        by_parent = by_parent.sort("parent", "name", "index").with_columns(before=before)
        eldest = pl.when(pl.col("parent").is_first_distinct()).then("before").forward_fill()
        steps = np.zeros(len(parents), np.int64)
        steps[by_parent["index"].to_numpy()] = by_parent.select(pl.col("before") - eldest + 1).to_series()
        steps[ROOT] = 0
        numbers = as_ids(_path_sums(parents, steps)[0])
        order = np.empty_like(numbers)
        order[numbers] = np.arange(len(numbers))
        new_parents = numbers[parents[order]]
        new_parents[ROOT] = -1
        return cls(new_parents, names.gather(order), is_item[order], tuple(levels), item_level), numbers

    def __len__(self) -> int:
        return len(self.parents)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self.to_frame().equals(other.to_frame())

    def __hash__(self) -> int:
        return hash((len(self), self.levels))

    def __repr__(self) -> str:
        counts = np.bincount(self.depths[~self.is_leaf], minlength=len(self.levels) + 1)[1:]
        levels = [f"{level} ({count:,})" for level, count in zip(self.levels, counts, strict=True)]
        return f"<Taxonomy: {SEPARATOR.join([*levels, f'{self.item_level} ({self.is_leaf.sum():,})'])}>"

    @cached_property
    def depths(self) -> Ids:
        return depths_of(self.parents)

    @cached_property
    def stops(self) -> Ids:
        """Where the run of each node's descendants ends."""
        return as_ids(np.arange(len(self)) + _subtree_sizes(self.parents, self.depths))

    @cached_property
    def n_children(self) -> Counts:
        return as_counts(np.bincount(self.parents[1:], minlength=len(self)))

    @cached_property
    def is_leaf(self) -> Flags:
        leaves: Flags = (self.n_children == 0) & (self.parents >= 0)
        return leaves

    @cached_property
    def is_real(self) -> Flags:
        """False for the root, and for the nodes that only stand in for an unknown class."""
        stand_ins = [UNCATALOGUED, *map(missing_class, self.levels)]
        real: Flags = ~self.names.is_in(stand_ins).to_numpy() & (self.parents >= 0)
        return real

    @cached_property
    def leaf_ranges(self) -> Ids:
        """Shape (nodes, 2): the leaves under each node are [start, stop) of all leaves, depth first."""
        before = offsets_of(self.is_leaf)
        return as_ids(np.stack([before[:-1], before[self.stops]], axis=1))

    def children(self, node: int) -> Ids:
        return as_ids(node + np.flatnonzero(self.parents[node : self.stops[node]] == node))

    def nearest(self, chosen: Flags) -> Ids:
        """For each node, the lowest chosen node at or above it, or -1."""
        reached = np.append(np.where(chosen, np.arange(len(self)), self.parents), -1)
        while not np.array_equal(further := reached[reached], reached):
            reached = further
        return as_ids(reached[:-1])

    def depth_of(self, level: str | int, option: str) -> int:
        """The depth of a level given by name or by number, 1 being the widest. Items are the deepest."""
        names = [*self.levels, self.item_level]
        wanted = str(level).strip()
        if wanted in names:
            return names.index(wanted) + 1
        known = {ITEM_LEVEL: len(names)} | {str(depth): depth for depth in range(1, len(names) + 1)}
        known |= {name.casefold(): depth for depth, name in enumerate(names, 1)}
        if wanted.casefold() not in known:
            raise PunnetError(f"`{option}` names {level!r}, but the levels are {quoted(names, 12)}.")
        return known[wanted.casefold()]

    def at_depth(self, depth: int) -> Flags:
        """The nodes of one level. An item whose branch ends above that level stands for itself."""
        return np.where(self.is_leaf, self.depths <= depth, self.depths == depth)

    def level_names(self, nodes: Ids) -> pl.Series:
        depths = np.where(self.is_leaf[nodes], len(self.levels) + 1, self.depths[nodes])
        return pl.Series("level", [None, *self.levels, self.item_level], pl.String).gather(depths)

    def path(self, node: int) -> list[str]:
        """The names from the widest class down to `node`."""
        names = []
        while node != ROOT:
            names.append(self.names[int(node)])
            node = self.parents[node]
        return names[::-1]

    def named(self, name: str | int | Sequence[str]) -> list[int]:
        """The nodes that a name, a path, or the end of a path could mean. Case counts only if it must."""
        text = str(name) if isinstance(name, str | int | np.integer) else SEPARATOR.join(map(str, name))
        text = unicodedata.normalize("NFC", text).strip()
        return self._ending_in(text, self.names) or self._ending_in(text.lower(), self._lower_names)

    @cached_property
    def _lower_names(self) -> pl.Series:
        return self.names.str.to_lowercase()

    def _ending_in(self, text: str, names: pl.Series) -> list[int]:
        whole: list[int] = []
        partial: list[int] = []
        for node in pl.select(pl.lit(text).str.ends_with(pl.lit(names)).arg_true()).to_series():
            rest, at = text, node
            while at != ROOT and rest.endswith(names[at]):
                rest, at = rest.removesuffix(names[at]).rstrip(), int(self.parents[at])
                if not rest:
                    (whole if at == ROOT else partial).append(node)
                if not rest.endswith((">", "/")):
                    break
                rest = rest[:-1].rstrip()
        return whole or partial

    def find(self, name: str | int | Sequence[str], option: str, *, classes_only: bool = False) -> int:
        """The one node that the user means in `option`."""
        named = self.named(name)
        found = [node for node in named if not (classes_only and self.is_leaf[node])]
        if len(found) == 1:
            return found[0]
        if found:
            paths = quoted([SEPARATOR.join(self.path(node)) for node in found])
            raise PunnetError(f"`{option}` names {name!r}, which is ambiguous. Give one path of: {paths}.")
        if named:
            raise PunnetError(f"`{option}` needs a class, and {name!r} is an item.")
        # Classes come first, so that a huge catalogue is not searched for a mere suggestion.
        pool = self.names.filter(~self.is_leaf)[1:]
        pool = pool if classes_only else pl.concat([pool, self.names.filter(self.is_leaf)])
        by_folded = {known.casefold(): known for known in pool.head(_MOST_SUGGESTED_FROM)}
        wanted = str(name).casefold()
        near = difflib.get_close_matches(wanted, by_folded) or [known for known in by_folded if wanted in known.split()]
        close = [by_folded[known] for known in near[:3]]
        widest = quoted(self.names.gather(self.children(ROOT)).to_list())
        advice = f"Did you mean {' or '.join(map(repr, close))}?" if close else f"Its top level is {widest}."
        raise PunnetError(f"`{option}` names {name!r}, which is not in the taxonomy. {advice}")

    def display_names(self, nodes: ArrayLike) -> pl.Series:
        """For distinct nodes, the shortest ends of their paths that tell them apart."""
        above = self.parents[as_ids(nodes)]
        shown = self.names.gather(as_ids(nodes)).alias("item")
        while len(longer := np.flatnonzero(shown.is_duplicated().to_numpy() & (above > ROOT))):
            shown.scatter(longer, self.names.gather(above[longer]) + SEPARATOR + shown.gather(longer))
            above[longer] = self.parents[above[longer]]
        # Only names that themselves hold the separator can still clash.
        while len(again := (~shown.is_first_distinct()).arg_true()):
            shown.scatter(again, shown.gather(again) + "'")
        return shown

    def nodes_of(self, labels: Labels, *, ignore_case: bool = False) -> Ids:
        """Each item's node, found by its code or else its name; -1 for one that is not in the catalogue."""
        nodes = np.full(len(labels), -1, np.int32)
        catalogue = self._caseless_catalogue if ignore_case else self._catalogue
        for spelling in (labels.codes, labels.names):
            if spelling is not None and len(left := np.flatnonzero(nodes < 0)):
                keys = spelling.gather(left).cast(pl.String)
                keys = _caseless(keys) if ignore_case else keys
                found = keys.to_frame("key").join(catalogue, on="key", how="left", maintain_order="left")
                nodes[left] = found["node"].fill_null(-1).to_numpy()
        return nodes

    @cached_property
    def _catalogue(self) -> pl.DataFrame:
        return pl.DataFrame({"key": self.names, "node": as_ids(np.arange(len(self)))}).filter(self.is_item)

    @cached_property
    def _caseless_catalogue(self) -> pl.DataFrame:
        folded = self._catalogue.with_columns(key=_caseless(self._catalogue["key"]))
        return folded.unique("key", keep="first", maintain_order=True)

    def to_frame(self) -> pl.DataFrame:
        """One row a node, which `from_frame` takes back."""
        levels = self.level_names(as_ids(np.arange(len(self))))
        return pl.DataFrame(dict(zip(_FRAME, (self.parents, self.names, levels, self.is_item), strict=True)))

    @classmethod
    def from_frame(cls, frame: pl.DataFrame) -> Self:
        """The tree that `to_frame` wrote. The frame may come from a damaged file, so nothing is trusted."""
        damaged = PunnetError("The stored taxonomy is damaged.")
        if dict(frame.schema) != _FRAME or len(frame) < 2 or frame.null_count().row(0) != (0, 0, 1, 0):
            raise damaged
        parents, is_item = as_ids(frame["parent"].to_numpy()), frame["is_item"].to_numpy()
        ordered = (parents[1:] >= 0) & (parents[1:] < np.arange(1, len(parents)))
        if parents[ROOT] != -1 or not ordered.all() or is_item[ROOT] or frame["level"][ROOT] is not None:
            raise damaged
        # The deepest leaf has a class of every level above it.
        line = [int(depths_of(parents).argmax())]
        while parents[line[-1]] != ROOT:
            line.append(int(parents[line[-1]]))
        *levels, item_level = frame["level"].gather(line[::-1])
        tree, _ = cls.arranged(parents, frame["name"], is_item, levels, item_level)
        items_sound = is_item[tree.is_leaf].all() and tree.names.filter(is_item).is_unique().all()
        if not (items_sound and tree.to_frame().equals(frame)):
            raise damaged
        return tree


def missing_class(level: str) -> str:
    """The name of the class that holds the items for which the catalogue leaves `level` empty."""
    return f"(no {level})"


def _caseless(text: pl.Series) -> pl.Series:
    return pl.Series([name.casefold() for name in text.to_list()], dtype=pl.String).str.normalize("NFC")


def depths_of(parents: Ids) -> Ids:
    """Each node's steps from the root, which is node 0; -1 for a node on or under a cycle."""
    depths, ends = _path_sums(parents, as_counts(parents >= 0))
    return as_ids(np.where(ends == ROOT, depths, -1))


def _path_sums(parents: Ids, values: Counts) -> tuple[Counts, Ids]:
    """The sum of `values` from each node up to the root, whose own is 0, and where each climb ended."""
    sums, ends = values.copy(), np.maximum(parents, ROOT)
    for _ in range(len(parents).bit_length()):  # Each round doubles the distance climbed.
        if not ends.any():
            break
        sums += sums[ends]
        ends = ends[ends]
    return sums, ends


def _subtree_sizes(parents: Ids, depths: Ids) -> Counts:
    sizes = np.ones(len(parents), np.int64)
    deepest_first = np.argsort(-depths, kind="stable")
    for start, stop in pairwise(offsets_of(np.bincount(depths)[:0:-1])):
        nodes = deepest_first[start:stop]
        np.add.at(sizes, parents[nodes], sizes[nodes])
    return sizes
