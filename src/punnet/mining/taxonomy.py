"""Baskets of items to baskets of a taxonomy's nodes, row for row."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from punnet.errors import PunnetError
from punnet.mining.ranked import cut_evenly
from punnet.model.baskets import Baskets, Hierarchy
from punnet.model.nodes import NodeLabels
from punnet.model.placement import Placement, place
from punnet.model.rows import Counts, Flags, Floats, Ids, as_ids, make_rows, offsets_of
from punnet.model.scope import Scope
from punnet.model.taxonomy import ALL_LEVELS, ROOT, SEPARATOR, Tree
from punnet.workers import run_pieces

# Few enough entries for their sort to stay in the processor's cache.
_BLOCK_ENTRIES = 1 << 16


def in_scope(baskets: Baskets, scope: Scope, threads: int | None) -> Baskets:
    """`baskets` with the nodes that `scope` asks for as their items, and notes that say which those are."""
    placement = place(scope.taxonomy, baskets.labels, ignore_case=baskets.ignores_case)
    tree = placement.tree
    top = ROOT if scope.within is None else _find_class(scope.within, tree, scope.taxonomy)
    chosen, what = _choose(tree, top, scope)
    inside = "" if top == ROOT else f" within {SEPARATOR.join(tree.path(top))}"
    notes = [f"Mined {what}{inside}: {chosen.sum():,} in all."]
    ranged = as_ids(np.arange(len(tree)))
    if scope.across is not None:
        depth = tree.depth_of(scope.across, "across")
        name = (*tree.levels, tree.item_level)[depth - 1]
        if depth <= tree.depths[top]:
            raise PunnetError(f"Everything{inside} has the same {name}: give `across` a lower level.")
        classes = tree.nearest(tree.depths == depth)
        ranged = np.where(classes >= 0, classes, ranged)
        notes.append(f"No set holds two items of the same {name}.")
    lifted = lift(baskets, placement, chosen, threads, ranged if scope.across is not None else None)
    return replace(lifted, notes=(*baskets.notes, *placement.notes, *notes))


def _find_class(name: str, tree: Tree, catalogue: Tree) -> int:
    if not tree.named(name) and catalogue.named(name):
        raise PunnetError(f"`within` names {name!r}, but these baskets hold nothing from it.")
    return tree.find(name, "within", classes_only=True)


def _choose(tree: Tree, top: int, scope: Scope) -> tuple[Flags, str]:
    """The nodes under `top` that become items, and what to call them."""
    under = np.zeros(len(tree), np.bool_)
    under[top + 1 : tree.stops[top]] = True
    if str(scope.level).casefold() == ALL_LEVELS:
        return under & unspliced(tree), "the classes and items of every level"
    if scope.level is not None:
        depth = tree.depth_of(scope.level, "level")
    elif scope.within is not None and scope.across is None:
        depth = tree.depths[top] + 1  # A class's children, as in a stream.
    else:
        depth = len(tree.levels) + 1
    name = (*tree.levels, tree.item_level)[depth - 1]
    if depth <= tree.depths[top]:
        raise PunnetError(f"`level` must lie below the class that `within` names, and {name!r} does not.")
    return under & tree.at_depth(depth), "the items" if depth > len(tree.levels) else f"the classes of {name}"


def unspliced(tree: Tree) -> Flags:
    """All nodes but the root and the classes of one child, which are in the same baskets as that child."""
    kept: Flags = (tree.n_children != 1) & (tree.parents >= 0)
    return kept


class _Block(NamedTuple):
    lengths: Counts
    items: Ids
    leaf_counts: Ids
    values: Floats | None


def lift(
    baskets: Baskets, placement: Placement, chosen: Flags, threads: int | None, ranged: Ids | None = None
) -> Baskets:
    """Each basket as the chosen nodes at or above its items.

    Two nodes never share a set if one holds the other, or if the nodes that `ranged` gives for them do.
    """
    tree, rows = placement.tree, baskets.rows
    labels = NodeLabels.of(placement, chosen)
    if ranged is None and np.array_equal(chosen, tree.is_leaf):
        return replace(baskets, labels=labels)

    item_of = np.full(len(tree) + 1, -1, np.int32)
    item_of[labels.nodes] = np.arange(len(labels))
    lowest = item_of[tree.nearest(chosen)]
    firsts, above = lowest[placement.leaves], lowest[tree.parents[labels.nodes]]
    blocks = run_pieces(
        lambda bounds: _lift_block(baskets, *bounds, firsts, above),
        cut_evenly(rows.offsets, max(1, len(rows.items) // _BLOCK_ENTRIES)) or [(0, 0)],
        threads,
        "Applying the taxonomy",
    )
    lengths, items, leaf_counts, values = zip(*blocks, strict=True)
    spans = tree.leaf_ranges[labels.nodes if ranged is None else ranged[labels.nodes]]
    is_held = np.zeros(baskets.n_items, np.bool_)
    is_held[rows.items] = True
    return replace(
        baskets,
        rows=make_rows(offsets_of(np.concatenate(lengths)), np.concatenate(items), rows.weights),
        labels=labels,
        values=None if baskets.values is None else np.concatenate(values),
        hierarchy=Hierarchy(spans, baskets.sizes, np.concatenate(leaf_counts), int(is_held.sum())),
    )


def _lift_block(baskets: Baskets, start: int, stop: int, firsts: Ids, above: Ids) -> _Block:
    """Rows [start, stop). Item i counts for `firsts[i]`, then for `above` that, and so on until -1."""
    offsets = baskets.rows.offsets[start : stop + 1]
    entries = slice(offsets[0], offsets[-1])
    shift = len(above).bit_length()
    # A key is a row, then an item: one sort puts each row in order and brings its repeats together.
    key_type = np.int32 if (stop - start).bit_length() + shift < 32 else np.int64
    row_keys = np.left_shift(np.arange(stop - start + 1, dtype=key_type), shift)
    owners, items = np.repeat(row_keys[:-1], np.diff(offsets)), firsts[baskets.rows.items[entries]]
    money = None if baskets.values is None else baskets.values[entries]
    all_keys: list[Ids | Counts] = []
    all_money: list[Floats] = []
    while not all_keys or len(items):
        if not (climbing := items >= 0).all():
            owners, items = owners[climbing], items[climbing]
            money = None if money is None else money[climbing]
        all_keys.append(owners | items)
        if money is not None:
            all_money.append(money)
        items = above[items]
    keys = np.concatenate(all_keys)
    order = None if money is None else np.argsort(keys, kind="stable")
    keys = np.sort(keys) if order is None else keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=key_type(-1)))
    values = None if order is None else np.add.reduceat(np.concatenate(all_money)[order], starts)
    distinct = keys[starts]
    return _Block(
        np.diff(np.searchsorted(distinct, row_keys)),
        as_ids(np.bitwise_and(distinct, (1 << shift) - 1)),
        as_ids(np.diff(starts, append=len(keys))),
        values,
    )
