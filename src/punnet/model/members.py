"""The items of all of a stream's groups, for options that name any of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.labels import Item, Labels
from punnet.model.rows import Flags, offsets_of
from punnet.model.taxonomy import SEPARATOR, Tree


class Members:
    """An option may name an item that only some groups have, or a class, which covers the groups under it."""

    def __init__(self, groups: Mapping[str, Labels], tree: Tree | None) -> None:
        self.groups, self.tree = groups, tree
        starts = offsets_of([len(labels) for labels in groups.values()]).astype(int)
        self._slices = dict(zip(groups, map(slice, starts, starts[1:]), strict=True))
        frames = [labels.to_frame() for labels in groups.values()]
        self._end_to_end = Labels.from_frame(pl.concat(frames, how="diagonal_relaxed"))
        self._matches: dict[Item, dict[str, Flags]] = {}

    def labels_of(self, group: str) -> Labels:
        own = self.groups[group]
        return _GroupLabels(own.names, own.codes, own.columns, members=self, group=group)

    def matching(self, item: Item, option: str) -> dict[str, Flags]:
        """For each group, which of its items are meant. An error if no group has any."""
        if item not in self._matches:
            found = self._under(item)
            try:
                itself = self._end_to_end.matching(item, option)
                # Inside one class, its name means the member of that name.
                found = itself if len(self.groups) == 1 else found | itself
            except PunnetError:
                if not found.any():
                    self._check_inside(item, option)
                    raise
            self._matches[item] = {group: found[part] for group, part in self._slices.items()}
        return self._matches[item]

    def holders(self, item: Item, option: str) -> set[str]:
        return {group for group, found in self.matching(item, option).items() if found.any()}

    def _check_inside(self, item: Item, option: str) -> None:
        if self.tree is not None and (nodes := self.tree.named(item)):
            path = SEPARATOR.join(self.tree.path(nodes[0]))
            groups = f"the group {next(iter(self.groups))!r}" if len(self.groups) == 1 else "any tracked group"
            raise PunnetError(f"`{option}` names {item!r} ({path}), which was never counted in {groups}.") from None

    def _under(self, item: Item) -> Flags:
        found, tree = np.zeros(len(self._end_to_end), np.bool_), self.tree
        if tree is not None:
            for node in tree.named(item):
                for group, parent in self._classes.items():
                    if node <= parent < tree.stops[node]:
                        found[self._slices[group]] = True
                    elif tree.parents[node] == parent:
                        names = self.groups[group].names.cast(pl.String)
                        found[self._slices[group]] |= (names == tree.names[node]).to_numpy()
        return found

    @cached_property
    def _classes(self) -> dict[str, int]:
        """The node of each group that is a class."""
        if (tree := self.tree) is None:
            return {}
        nodes = np.flatnonzero(~tree.is_leaf)[1:]
        by_name = dict(zip(tree.display_names(nodes), nodes.tolist(), strict=True))
        return {group: by_name[group] for group in self.groups if group in by_name}

    def is_class(self, group: str) -> bool:
        """Whether the group's members are known to be of one class."""
        return self.tree is not None and group in self._classes and bool(self.tree.is_real[self._classes[group]])


@dataclass(frozen=True, eq=False, kw_only=True)
class _GroupLabels(Labels):
    members: Members
    group: str

    def _matching_one(self, item: Item, option: str) -> Flags:
        return self.members.matching(item, option)[self.group]
