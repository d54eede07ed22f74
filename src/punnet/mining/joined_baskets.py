"""Two sets of baskets as one, with their items matched by label."""

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.baskets import Baskets, Hierarchy
from punnet.model.labels import Labels
from punnet.model.rows import Ids, as_ids, make_rows


def join_baskets(first: Baskets, second: Baskets) -> Baskets:
    """The rows of `first`, then those of `second`. Items with codes match by code, and take the later name."""
    sides = first, second
    if first.ignores_case != second.ignores_case and any(side.keeps_capitals for side in sides):
        raise PunnetError("Only one side was read with `ignore_case`, so their items would not match. Read both alike.")
    key = "code" if all(side.labels.codes is not None for side in sides) else "item"
    frames = [side.labels.to_frame().with_columns(start=side.spans[:, 0], stop=side.spans[:, 1]) for side in sides]
    named = pl.concat(frames, how="diagonal_relaxed")
    items = named.unique(key, keep="last")
    if items["item"].is_duplicated().any():  # Two codes that each had the name to itself in one input.
        with_code = pl.format("{} ({})", "item", "code")
        items = items.with_columns(item=pl.when(pl.col("item").is_duplicated()).then(with_code).otherwise("item"))
    items = items.sort("item")
    new_ids = named[key].replace_strict(items[key], np.arange(items.height), return_dtype=pl.Int32).to_numpy()

    ids = np.concatenate([new_ids[first.rows.items], new_ids[first.n_items :][second.rows.items]])
    offsets = np.concatenate([first.rows.offsets, first.rows.offsets[-1] + second.rows.offsets[1:]])
    row_keys = np.repeat(np.arange(len(offsets) - 1) * items.height, np.diff(offsets))
    order = np.argsort(row_keys + ids, kind="stable")
    rows = make_rows(offsets, ids[order], np.concatenate([side.rows.weights for side in sides]))
    hierarchy = None
    if first.hierarchy and second.hierarchy:
        hierarchy = Hierarchy(
            as_ids(items.select("start", "stop").to_numpy()),
            np.concatenate([first.sizes, second.sizes]),
            np.concatenate([first.hierarchy.leaf_counts, second.hierarchy.leaf_counts])[order],
            max(first.hierarchy.n_leaves, second.hierarchy.n_leaves),
        )
    pairs_only = first.pairs_only or second.pairs_only
    labels, customers = Labels.from_frame(items), _customers(first, second)
    return Baskets(rows, labels, second.layout, customers=customers, hierarchy=hierarchy, pairs_only=pairs_only)


def _customers(first: Baskets, second: Baskets) -> Ids | None:
    """Each input numbers its own customers, so someone who is in both counts as two people."""
    if first.customers is None and second.customers is None:
        return None
    own, theirs = (
        np.full(len(side.rows.weights), -1) if side.customers is None else side.customers for side in (first, second)
    )
    return as_ids(np.concatenate([own, np.where(theirs < 0, theirs, theirs + own.max(initial=-1) + 1)]))
