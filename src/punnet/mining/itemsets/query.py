"""The options of `itemsets`, and what they share with those of `rules`."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from punnet.errors import PunnetError
from punnet.mining.itemsets.search import KINDS
from punnet.model.labels import Labels, as_list
from punnet.model.query import Query, check_choice
from punnet.model.rows import Counts, Flags
from punnet.words import counted

_MOST_NEEDS = 63


@dataclass(frozen=True, kw_only=True)
class ItemsetQuery(Query):
    kind: str = "all"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("kind", self.kind or "", KINDS)
        check_choice("sort", self.sort, ("items", "count", "support"))


class Constraints(NamedTuple):
    """`excluding` and `containing`, by item id."""

    allowed: Flags
    groups: list[Flags]
    """A set must hold an item of each."""

    @classmethod
    def of(cls, labels: Labels, query: Query) -> "Constraints":
        allowed = ~labels.matching(as_list(query.excluding), "excluding")
        names = as_list(query.containing)
        if len(names) > _MOST_NEEDS:
            raise PunnetError(f"`containing` takes at most {_MOST_NEEDS} items: a set must hold all of them.")
        groups = [labels.matching(name, "containing") & allowed for name in names]
        for name, group in zip(names, groups, strict=True):
            if not group.any():
                raise PunnetError(f"{name!r} is in both `containing` and `excluding`.")
        return cls(allowed, groups)

    @property
    def needs(self) -> Counts:
        """For each item, a bit for each group that it is in."""
        needs = np.zeros(len(self.allowed), np.int64)
        for bit, group in enumerate(self.groups):
            needs[group] |= 1 << bit
        return needs

    @property
    def all_needs(self) -> int:
        return (1 << len(self.groups)) - 1


def size_limit(query: Query, pairs_only: bool) -> tuple[int | None, tuple[str, ...]]:
    """`max_size` as far as the baskets allow, with a note if they impose it."""
    if not pairs_only:
        return query.max_size, ()
    for option, size in (("min_size", query.min_size), ("max_size", query.max_size)):
        if size is not None and size > 2:
            raise PunnetError(f"This group holds only pair counts, so `{option}` can be at most 2.")
    if query.max_size is not None:
        return query.max_size, ()
    return 2, ("This group holds only pair counts, so the search stopped at two items.",)


def size_conditions(query: Query) -> tuple[str, ...]:
    """The limits on size, as a phrase for the summary if there are any."""
    if query.max_size is None:
        return (f"of at least {counted(query.min_size, 'item')}",) if query.min_size else ()
    fewest = {None: "up to ", query.max_size: ""}.get(query.min_size, f"{query.min_size} to ")
    return (f"of {fewest}{counted(query.max_size, 'item')}",)
