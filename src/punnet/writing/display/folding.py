"""Fold findings that repeat each other under one, for people to read. The data keeps every row."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from punnet.writing.display.page import Row

# Every pair of a clique is at least this share as strong, in log p, as its best. Without such a floor,
# popular items that go weakly with everything would join every clique.
_CLIQUE_STRENGTH = 0.4


@dataclass
class Fold:
    """A pair that is shown, with the rows that it stands for."""

    lead: Row
    members: list[Any]
    """The items of its clique, the lead's two first."""
    inside: list[Row] = field(default_factory=list)
    """The clique's other pairs."""
    alike: list[Row] = field(default_factory=list)
    """Pairs that differ from the lead only in which member of a clique they name."""

    @property
    def rows(self) -> list[Row]:
        return [self.lead, *self.inside, *self.alike]


class Cliques:
    """Folds lists of pairs, best first. Cliques of items that go together are remembered between lists."""

    def __init__(self) -> None:
        self._family: dict[Hashable, int] = {}

    def fold(self, pairs: Sequence[Row], most: int) -> list[Fold]:
        """The first `most` folds."""
        links: dict[Hashable, dict[Hashable, int]] = defaultdict(dict)
        for index, row in enumerate(pairs):
            first, second = _nodes(row)
            links[first][second] = links[second][first] = index
        folds: dict[Hashable, Fold] = {}
        taken: set[int] = set()
        for index, row in enumerate(pairs):
            if index in taken:
                continue
            if (key := self._families(row)) in folds:
                folds[key].alike.append(row)
            elif len(folds) < most:
                members = _grown(_nodes(row), links, pairs, taken, _CLIQUE_STRENGTH * row["log_p"])
                inside = sorted({links[a][b] for a in members for b in members if a != b} - {index})
                taken.update(inside)
                if len(members) > 2 and row["direction"] == "positive":
                    self._family = dict.fromkeys(members, index) | self._family
                key = self._families(row)
                folds[index if key in folds else key] = Fold(
                    row, [item for _, item in members], [pairs[i] for i in inside]
                )
            taken.add(index)
        return list(folds.values())

    def _families(self, row: Row) -> Hashable:
        return frozenset(self._family.get(node, node) for node in _nodes(row))


def _nodes(row: Row) -> list[Any]:
    return [(row.get("group"), item) for item in row["items"]]


def _grown(
    members: list[Any],
    links: dict[Hashable, dict[Hashable, int]],
    pairs: Sequence[Row],
    taken: set[int],
    floor: float,
) -> list[Any]:
    """Add items to a pair, always the one whose weakest link to the members is strongest."""

    def strong(node: Hashable) -> dict[Hashable, int]:
        return {other: i for other, i in links[node].items() if i not in taken and pairs[i]["log_p"] <= floor}

    weakest = strong(members[0])
    while True:
        newest = strong(members[-1])
        weakest = {node: max(index, newest[node]) for node, index in weakest.items() if node in newest}
        if not weakest:
            return members
        members.append(min(weakest, key=weakest.__getitem__))


def split_heirs(pairs: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The pairs to show, and those whose `inherited_from` is among them."""
    if "inherited_from" not in pairs.columns:
        return pairs, pairs.clear()
    group = [name for name in pairs.columns if name == "group"]
    sources = pairs.filter(pl.col("inherited_from").is_null()).select(*group, inherited_from="items")
    own, heirs = (
        pairs.join(sources, on=sources.columns, how=how, maintain_order="left") for how in ("anti", "semi")
    )
    return own, heirs


def heirs_of(rows: Sequence[Row], heirs: pl.DataFrame) -> pl.DataFrame:
    """Those of `heirs` that inherit from one of `rows`, which are all of one group."""
    if heirs.is_empty():
        return heirs
    if "group" in heirs.columns:
        heirs = heirs.filter(group=rows[0]["group"])
    sources = pl.DataFrame(
        {"inherited_from": [row["items"] for row in rows]}, heirs.select("inherited_from").schema
    )
    return heirs.join(sources, on="inherited_from", how="semi", maintain_order="left")


def without_mirrors(rules: Sequence[Row]) -> Iterator[tuple[Row, bool]]:
    """Each rule, and whether it stands for its reverse too, which is then left out."""

    def key(row: Row, left: str, right: str) -> Hashable:
        return row.get("group"), tuple(row[left]), tuple(row[right])

    waiting = {key(row, "antecedent", "consequent") for row in rules if row.get("symmetric")}
    folded = set()
    for row in rules:
        if key(row, "antecedent", "consequent") not in folded:
            reverse = key(row, "consequent", "antecedent")
            if reverse in waiting:
                folded.add(reverse)
            yield row, reverse in waiting
