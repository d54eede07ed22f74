"""A taxonomy that the baskets themselves spell out, and that therefore grows as they come."""

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.rows import Ids
from punnet.model.taxonomy import ROOT, SEPARATOR, Tree


def united(known: Tree | None, seen: Tree) -> tuple[Tree, Ids] | None:
    """The nodes of both trees, and the number that each of `known` then has. None if `seen` adds nothing."""
    if known is None:
        return seen, np.array([ROOT], np.int32)
    nodes = list(zip(known.parents.tolist(), known.names.to_list(), known.is_item.tolist(), strict=True))
    number_of = {node: number for number, node in enumerate(nodes)}
    items = {name: number for number, (_, name, is_item) in enumerate(nodes) if is_item}
    numbers = [ROOT]
    arrivals = zip(seen.parents.tolist()[1:], seen.names[1:], seen.is_item.tolist()[1:], strict=True)
    for parent, name, is_item in arrivals:
        node = (numbers[parent], name, is_item)
        if node not in number_of:
            if is_item and name in items:
                was, now = (SEPARATOR.join(path[:-1]) for path in (known.path(items[name]), seen.path(len(numbers))))
                raise PunnetError(
                    f"The item {name!r} has been counted under {was!r}, and now comes under {now!r}. "
                    "Mend its rows, or start a new state with a `taxonomy` file to settle its class."
                )
            number_of[node] = len(nodes)
            nodes.append(node)
        numbers.append(number_of[node])
    if len(nodes) == len(known):
        return None
    parents, names, is_item = zip(*nodes, strict=True)
    levels = max(known.levels, seen.levels, key=len)
    tree, renumbered = Tree.arranged(parents, pl.Series(names), np.array(is_item), levels, known.item_level)
    return tree, renumbered[: len(known)]
