"""A taxonomy that the baskets themselves spell out, and that therefore grows as they come."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.rows import Ids, offsets_of
from punnet.model.taxonomy import ROOT, SEPARATOR, Tree, missing_class


def united(known: Tree | None, seen: Tree) -> tuple[Tree, Ids] | None:
    """The nodes of both trees, and the number that each of `known` then has. None if `seen` adds nothing.

    An item that is in both keeps its known place, if the two differ only where one has a blank.
    """
    if known is None:
        return seen, np.array([ROOT], np.int32)
    nodes = list(zip(known.parents.tolist(), known.names.to_list(), known.is_item.tolist(), strict=True))
    number_of = {node: number for number, node in enumerate(nodes)}
    items = {name: number for number, (_, name, is_item) in enumerate(nodes) if is_item}
    is_new = seen.is_item & ~seen.names.is_in(list(items)).to_numpy()
    has_new = np.diff(offsets_of(is_new)[np.stack([np.arange(len(seen)), seen.stops])], axis=0)[0] > 0
    numbers = [ROOT]
    arrivals = zip(seen.parents.tolist()[1:], seen.names[1:], seen.is_item.tolist()[1:], strict=True)
    for at, (parent, name, is_item) in enumerate(arrivals, 1):
        node = (numbers[parent], name, is_item)
        if node not in number_of and has_new[at]:
            number_of[node] = len(nodes)
            nodes.append(node)
        elif node not in number_of and is_item:
            _check_agree(name, known.path(items[name])[:-1], seen.path(at)[:-1], known.levels)
        numbers.append(number_of.get(node, -1))
    if len(nodes) == len(known):
        return None
    parents, names, is_item = zip(*nodes, strict=True)
    levels = max(known.levels, seen.levels, key=len)
    tree, renumbered = Tree.arranged(parents, pl.Series(names), np.array(is_item), levels, known.item_level)
    return tree, renumbered[: len(known)]


def _check_agree(item: str, was: list[str], now: list[str], levels: Sequence[str]) -> None:
    for old, new, level in zip(was, now, levels, strict=False):
        if old != new and missing_class(level) not in (old, new):
            raise PunnetError(
                f"The item {item!r} has been counted under {SEPARATOR.join(was)!r}, and now comes under "
                f"{SEPARATOR.join(now)!r}. Mend its rows, or start a new state with a `taxonomy` file to settle "
                "its class."
            )
