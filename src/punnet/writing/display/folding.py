"""Fold findings that repeat each other under one, for people to read. The data keeps every row."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, permutations
from typing import Any, TypeAlias

import polars as pl

from punnet.writing.display.page import Row

# Every pair of a clique is at least this share as strong, in log p, as its best. Without such a floor,
# popular items that go weakly with everything would join every clique.
_CLIQUE_STRENGTH = 0.4
_TWIN_PHI = 0.7
_NAMES = pl.List(pl.String)

Node: TypeAlias = tuple[str | None, Any]
"""An item with its group."""
Twins: TypeAlias = Mapping[Node, Node]
"""Each item that has twins, and the one that stands for them all."""


@dataclass
class Fold:
    """A pair that is shown, with the rows that it stands for."""

    lead: Row
    members: list[Any]
    """The items of its clique, the lead's two first."""
    inside: list[Row] = field(default_factory=list)
    """The clique's other pairs."""
    alike: list[Row] = field(default_factory=list)
    """Pairs that equal the lead but for a twin."""
    crowd: dict[Any, list[Row]] = field(default_factory=lambda: defaultdict(list))
    """By item, further pairs of those that have led enough rows."""

    @property
    def rows(self) -> list[Row]:
        return [self.lead, *self.inside, *self.alike, *chain.from_iterable(self.crowd.values())]


def find_twins(together: Sequence[Row]) -> Twins:
    """Items that hardly occur without each other, such as a first name and a surname."""
    twins: dict[Node, Node] = {}
    for row in together:
        if "cells" in row and row["chi2"] >= _TWIN_PHI**2 * sum(row["cells"]):
            first, second = _nodes(row)
            eldest = twins.get(first) or twins.get(second) or first
            twins.setdefault(first, eldest)
            twins.setdefault(second, eldest)
    return twins


def fold_pairs(pairs: Sequence[Row], most: int, twins: Twins, rows_an_item: float = math.inf) -> list[Fold]:
    """The first `most` folds of pairs of one direction, which come best first.

    A pair folds under a better one of its clique, or one that it equals but for a twin, or the last
    of the `rows_an_item` that one of its items may lead.
    """
    links: dict[Node, dict[Node, int]] = defaultdict(dict)
    for index, row in enumerate(pairs):
        first, second = _nodes(row)
        links[first][second] = links[second][first] = index
    folds: dict[frozenset[Node], Fold] = {}
    led_by: dict[Node, list[Fold]] = defaultdict(list)
    for index, row in enumerate(pairs):
        first, second = _nodes(row)
        if second not in links[first]:
            continue
        ends = twins.get(first, first), twins.get(second, second)
        crowded = [side for side, end in enumerate(ends) if len(led_by[end]) >= rows_an_item]
        if fold := folds.get(frozenset(ends)):
            fold.alike.append(row)
        elif crowded:
            led_by[ends[crowded[0]]][-1].crowd[row["items"][crowded[0]]].append(row)
        elif len(folds) < most:
            members = _clique([first, second], links, pairs, _CLIQUE_STRENGTH * row["log_p"])
            inside = sorted({links[a].pop(b) for a, b in permutations(members, 2)} - {index})
            fold = folds[frozenset(ends)] = Fold(row, [item for _, item in members], [pairs[i] for i in inside])
            for end in ends:
                led_by[end].append(fold)
        links[first].pop(second, None)
        links[second].pop(first, None)
    return list(folds.values())


def _nodes(row: Row) -> list[Node]:
    return [(row.get("group"), item) for item in row["items"]]


def _clique(members: list[Node], links: dict[Node, dict[Node, int]], pairs: Sequence[Row], floor: float) -> list[Node]:
    """Add items to a pair, always the one whose weakest link to the members is strongest."""

    def strong(node: Node) -> dict[Node, int]:
        return {other: index for other, index in links[node].items() if pairs[index]["log_p"] <= floor}

    weakest = strong(members[0])
    while True:
        newest = strong(members[-1])
        weakest = {node: max(index, newest[node]) for node, index in weakest.items() if node in newest}
        if not weakest:
            return members
        members.append(min(weakest, key=weakest.__getitem__))


def split_heirs(pairs: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The pairs to show, and those whose `inherited_from` is among them."""
    if "inherited_from" not in pairs.columns or pairs["inherited_from"].null_count() == pairs.height:
        return pairs, pairs.clear()
    # As text, because a source may be of a wider level than any item, and so of another Enum.
    pairs = pairs.cast({"inherited_from": _NAMES})
    sources = pairs.filter(pl.col("inherited_from").is_null()).select(
        pl.col("^group$"), inherited_from=pl.col("items").cast(_NAMES)
    )
    own, heirs = (pairs.join(sources, on=sources.columns, how=how, maintain_order="left") for how in ("anti", "semi"))
    return own, heirs


def heirs_of(rows: Sequence[Row], heirs: pl.DataFrame) -> pl.DataFrame:
    """Those of `heirs` that inherit from one of `rows`, which are all of one group."""
    if heirs.is_empty():
        return heirs
    if "group" in heirs.columns:
        heirs = heirs.filter(group=rows[0]["group"])
    sources = pl.Series("inherited_from", [row["items"] for row in rows]).cast(_NAMES).to_frame()
    return heirs.join(sources, on="inherited_from", how="semi", maintain_order="left")


def without_mirrors(rules: Sequence[Row], only_marked: bool) -> Iterator[tuple[Row, bool]]:
    """Each rule, and whether it stands for its reverse too, which is then left out.

    With `only_marked`, that takes the mark `symmetric` as well.
    """

    def key(row: Row, left: str, right: str) -> Hashable:
        return row.get("group"), tuple(row[left]), tuple(row[right])

    waiting = {key(row, "antecedent", "consequent") for row in rules if row.get("symmetric") or not only_marked}
    folded = set()
    for row in rules:
        if key(row, "antecedent", "consequent") not in folded:
            reverse = key(row, "consequent", "antecedent")
            if reverse in waiting:
                folded.add(reverse)
            yield row, reverse in waiting
