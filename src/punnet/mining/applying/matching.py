"""Which items of other baskets are a result's own, and a result's item lists as ids."""

import numpy as np
import polars as pl

from punnet.kernels.recommending import Lists
from punnet.model.baskets import Baskets
from punnet.model.labels import Labels, list_column
from punnet.model.rows import Ids, as_ids, offsets_of

UNKNOWN = -1


def own_ids(items: pl.DataFrame, baskets: Baskets, any_case: bool = False) -> Ids:
    """For each item of `baskets`, its row in a result's table of `items`, or `UNKNOWN`.

    Two items that both have a code match by that alone, since names are edited and reused.
    """
    ignore_case = any_case or baskets.ignores_case
    own, theirs = (_spellings(side, ignore_case) for side in (items, baskets.labels.to_frame()))
    by_name = [("code", "item"), ("item", "item"), ("last_step", "item")]
    # Among the nodes of a taxonomy, a name is only as long as its namesakes in one input make it.
    both_placed = "path" in own.columns and "path" in theirs.columns
    ids = np.full(baskets.n_items, UNKNOWN, np.int32)
    for their_key, own_key in [
        ("code", "code"),
        ("item", "code"),
        *([("path", "path")] if both_placed else by_name),
    ]:
        if their_key not in theirs.columns:
            continue
        known = own.select("id", key=own_key, own_code="code").drop_nulls("key").unique("key", keep="first")
        found = theirs.filter(ids == UNKNOWN).select("code", their_id="id", key=their_key).join(known, on="key")
        found = found.filter((pl.col("code") == pl.col("own_code")).fill_null(True))
        ids[found["their_id"].to_numpy()] = found["id"].to_numpy()
    return ids


def their_ids(items: pl.DataFrame, baskets: Baskets) -> Ids:
    """For each row of a result's table of `items`, the item of `baskets` that it is, or `UNKNOWN`."""
    matched, firsts = np.unique(own_ids(items, baskets), return_index=True)
    ids = np.full(items.height, UNKNOWN, np.int32)
    ids[matched[matched != UNKNOWN]] = firsts[matched != UNKNOWN]
    return ids


def _spellings(items: pl.DataFrame, ignore_case: bool) -> pl.DataFrame:
    keys = {"item": pl.col("item"), "code": pl.col("code") if "code" in items.columns else pl.lit(None)}
    if "path" in items.columns:
        keys |= {"path": pl.col("path").list.join("\0"), "last_step": pl.col("path").list.last()}
    text = items.select(**keys).cast(pl.String)
    return (text.select(pl.all().str.to_lowercase()) if ignore_case else text).with_row_index("id")


def as_id_lists(lists: pl.Series, labels: Labels) -> Lists:
    """A column of item lists, none of them empty, as the ids of `labels`."""
    if lists.is_empty():
        return Lists(np.zeros(1, np.int64), np.empty(0, np.int32))
    return Lists(offsets_of(lists.list.len().to_numpy()), ids_of(lists.explode(), labels))


def id_column(lists: pl.Series, labels: Labels) -> pl.Series:
    """`as_id_lists`, as a column."""
    return list_column(*as_id_lists(lists, labels))


def ids_of(items: pl.Series, labels: Labels) -> Ids:
    stored = items.cast(labels.dtype).to_physical().to_numpy()
    return as_ids(stored if isinstance(labels.dtype, pl.Enum) else np.searchsorted(labels.stored, stored))
