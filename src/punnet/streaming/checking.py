"""Whether counts read from a file could have come from baskets. Kernels check nothing, so this must."""

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.kernels.streaming.table import Patterns
from punnet.model.rows import Counts
from punnet.streaming import patterns as lists
from punnet.streaming.state import MOST_BASKETS
from punnet.streaming.tally import Tally


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise PunnetError(complaint)


def check_counts(found: Patterns, tally: Tally) -> None:
    """`found` must fit the groups and the totals that `tally` has. Its periods are known to."""
    groups, sizes, n_nodes = lists.groups_of(found), lists.sizes_of(found), len(tally.nodes)
    require(((groups >= 0) & (groups < len(tally.groups))).all(), "a pattern has no group")
    require((sizes > 0).all() and found.offsets[-1] == len(found.nodes), "the patterns' sizes do not add up")
    require(((found.nodes > 0) & (found.nodes < n_nodes)).all(), "a pattern holds an unknown node")
    _check_members(found, tally)

    numbers = np.array(list(tally.totals), np.int64)
    totals = np.array(list(tally.totals.values()), np.int64).reshape(len(numbers), len(tally.groups))
    require(((totals >= 0) & (totals <= MOST_BASKETS)).all(), "a total is out of range")
    require((totals.sum(axis=0, dtype=np.float64) <= MOST_BASKETS).all(), "a total is out of range")
    cells = np.searchsorted(numbers, lists.periods_of(found)) * len(tally.groups) + groups
    own_totals, counts_pairs = totals.ravel()[cells], tally.pairs_only[groups]
    require(((found.weights > 0) & (found.weights <= own_totals)).all(), "a count is out of range")
    sums = np.bincount(cells, np.where(counts_pairs, 0, found.weights), totals.size)
    require((sums <= totals.ravel()).all(), "a group has more patterns than baskets")
    if counts_pairs.any():
        _check_pairs(lists.taken(found, counts_pairs), own_totals[counts_pairs])


def _check_members(found: Patterns, tally: Tally) -> None:
    sizes = lists.sizes_of(found)
    keys = np.repeat(np.arange(len(sizes)) << 32, sizes) | found.nodes
    keys.sort()
    require((keys[1:] != keys[:-1]).all(), "a pattern holds a node twice")
    groups = np.repeat(lists.groups_of(found), sizes)
    classes = np.array([group.members.parent for group in tally.groups], np.int64)
    others = classes[groups] != tally.nodes.parents[found.nodes]
    picked = [number << 32 | node for number, group in enumerate(tally.groups) for node in group.members.picked]
    require(np.isin(groups[others] << 32 | found.nodes[others], picked).all(), "a node is in the wrong group")


def _check_pairs(counts: Patterns, totals: Counts) -> None:
    """No cell of any pair's two-by-two table may be negative, whether the pair is listed or not."""
    sizes = lists.sizes_of(counts)
    require((sizes <= 2).all(), "a group of pairs holds a larger set")
    firsts, lasts = counts.nodes[counts.offsets[:-1]], counts.nodes[counts.offsets[1:] - 1]
    rows = pl.DataFrame({"tag": counts.tags, "a": firsts, "b": lasts, "count": counts.weights, "n": totals})
    items, pairs = rows.filter(sizes == 1), rows.filter(sizes == 2)
    require(not items.select("tag", "a").is_duplicated().any(), "a pattern is listed twice")
    for side in "ab":
        own = items.select("tag", pl.col("a").alias(side), pl.col("count").alias(f"n_{side}"))
        pairs = pairs.join(own, on=["tag", side], how="left").fill_null(0)
    must_meet = pl.col("n_a") + pl.col("n_b") - pl.col("n")
    fits = pl.col("count").is_between(must_meet, pl.min_horizontal("n_a", "n_b"))
    require(pairs.select(fits.all()).item(), "a pair's count does not fit its items'")
    # Two items whose counts pass the total must have met, so every such pair has to be listed.
    needed = 0
    for (_, total), own in items.filter(2 * pl.col("count").max().over("tag") > pl.col("n")).group_by("tag", "n"):
        ascending = np.sort(own["count"].to_numpy())
        partners = len(ascending) - np.searchsorted(ascending, total - ascending, "right")
        needed += int(partners.sum() - (2 * ascending > total).sum()) // 2
    require(pairs.select((must_meet > 0).sum()).item() == needed, "a pair's count is missing")
