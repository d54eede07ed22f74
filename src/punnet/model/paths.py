"""Labels that know their items' paths, for where the taxonomy itself is not at hand."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.labels import Item, Labels
from punnet.model.rows import Flags
from punnet.model.taxonomy import SEPARATOR
from punnet.words import quoted

Line = tuple[str, ...]

_STEP = re.compile(r"\s*[>/]\s*")


@dataclass(frozen=True, eq=False, kw_only=True)
class PathLabels(Labels):
    """In an option, a class stands for itself and for everything under it."""

    paths: pl.Series
    """For each item, the names from the widest class down to itself."""

    @classmethod
    def of(cls, labels: Labels, paths: pl.Series) -> Self:
        return cls(labels.names, labels.codes, labels.columns, paths=paths)

    def to_frame(self) -> pl.DataFrame:
        return super().to_frame().with_columns(path=self.paths)

    def at_or_above(self, chosen: Flags) -> Flags:
        """The chosen items, and those that are their classes."""
        above = _nodes_of(compress(self._lines, chosen))
        return np.array([line in above for line in self._lines], np.bool_)

    def _matching_one(self, item: Item, option: str) -> Flags:
        """By a label as shown, else by a name or path, else as any label."""
        is_shown = (self.names.cast(pl.String) == str(item)).to_numpy()
        meant = set(compress(self._lines, is_shown)) or self._called(item, str) or self._called(item, str.lower)
        if len(meant) > 1:
            paths = quoted(sorted(map(SEPARATOR.join, meant)))
            raise PunnetError(f"`{option}` names {item!r}, which is ambiguous. Give one path of: {paths}.")
        meant = meant or set(compress(self._lines, super()._matching_one(item, option)))
        return np.array([not meant.isdisjoint(_nodes_of([line])) for line in self._lines], np.bool_)

    def _called(self, item: Item, spelt: Callable[[str], str]) -> set[Line]:
        """The nodes whose whole path is `item`, or else those whose path ends in it."""
        wanted = _STEP.sub("/", spelt(str(item)).strip())
        found = [
            (node, start)
            for node in _nodes_of(self._lines)
            for start in range(len(node))
            if _STEP.sub("/", spelt("/".join(node[start:]))) == wanted
        ]
        return {node for node, start in found if start == 0} or {node for node, _ in found}

    @cached_property
    def _lines(self) -> list[Line]:
        return list(map(tuple, self.paths.to_list()))


def _nodes_of(lines: Iterable[Line]) -> set[Line]:
    return {line[:depth] for line in lines for depth in range(1, len(line) + 1)}
