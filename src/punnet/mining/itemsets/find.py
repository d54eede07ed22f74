"""From baskets and a query to labelled itemsets."""

from collections.abc import Callable

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.mining.itemsets.miner import Miner
from punnet.mining.itemsets.query import Constraints, ItemsetQuery, size_conditions, size_limit
from punnet.mining.itemsets.search import Goal
from punnet.mining.itemsets.threshold import Search, answer, smallest
from punnet.mining.quota import TooMany
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings
from punnet.model.memory import unset
from punnet.model.query import too_many_results
from punnet.model.rows import Counts, Floats
from punnet.workers import run_in_stretches

_SHARES_A_PIECE = 1 << 18


def find_itemsets(baskets: Baskets, query: ItemsetQuery, miner_of: Callable[..., Miner] = Miner) -> Findings:
    if baskets.pairs_only and query.kind != "all":
        raise PunnetError(f"This group holds only pair counts, which cannot tell which sets are {query.kind}.")
    labels, n_baskets = baskets.labels, baskets.n_baskets
    constraints = Constraints.of(labels, query)
    max_size, size_notes = size_limit(query, baskets.pairs_only)
    miner = miner_of(baskets, query.threads)

    def run(least: int, most_items: int | None, limit: int) -> pl.DataFrame:
        goal = Goal(
            least=least,
            kind=query.kind,
            min_size=query.min_size or 1,
            max_size=smallest(max_size, most_items),
            spans=baskets.spans,
            needs=constraints.needs,
            all_needs=constraints.all_needs,
        )
        sets = miner.sets(goal, constraints.allowed, labels.stored, limit)
        items = labels.lists(sets.offsets, sets.items)
        support = _shares(sets.counts, n_baskets, query.threads)
        return pl.DataFrame({"items": items, "count": sets.counts, "support": support})

    search = Search(
        run=run,
        noun="itemset" if query.kind == "all" else f"{query.kind} itemset",
        conditions=size_conditions(query),
        n_baskets=n_baskets,
        item_counts=miner.item_counts,
        nests=query.kind != "maximal",
    )
    try:
        found = answer(search, query, query.least_count(n_baskets))
    except TooMany:
        fewer = ', or ask for `kind="closed"` or `kind="maximal"`' if query.kind == "all" else ""
        raise too_many_results(query.max_results, f"Raise `min_support`, set `max_size`{fewer}.") from None
    return Findings(
        "itemsets",
        found.frame,
        n_baskets,
        {**query.parameters(), "max_size": max_size, **found.parameters()},
        (*found.summary, *size_notes),
        {"items": labels.to_frame().with_columns(count=miner.item_counts)},
    )


def _shares(counts: Counts, total: int, threads: int | None) -> Floats:
    shares = unset(len(counts), np.float64)

    def divide(piece: int) -> None:
        rows = slice(piece * _SHARES_A_PIECE, (piece + 1) * _SHARES_A_PIECE)
        np.divide(counts[rows], total, out=shares[rows])

    run_in_stretches(divide, -(-len(counts) // _SHARES_A_PIECE), threads, "Listing itemsets")
    return shares
