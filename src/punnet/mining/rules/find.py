"""From baskets and a query to rules: mine only the itemsets that the rules can need."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from punnet.errors import PunnetError
from punnet.kernels.rules.index import MOST_ITEMS, Index
from punnet.mining.itemsets.miner import Miner
from punnet.mining.itemsets.query import size_limit
from punnet.mining.itemsets.search import Goal
from punnet.mining.itemsets.threshold import wants_best_supported
from punnet.mining.rules.deriving import make_index
from punnet.mining.rules.query import RuleQuery
from punnet.mining.rules.question import Question
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings
from punnet.model.rows import Flags, Rows, offsets_of


def find_rules(
    baskets: Baskets, query: RuleQuery, miner_of: Callable[..., tuple[Miner, int]] | None = None
) -> Findings:
    """`miner_of` stands in for `marked_miner`, for baskets that are not in memory."""
    if baskets.pairs_only and query.keep == "essential":
        raise PunnetError("This group holds only pair counts, which cannot tell which rules are essential.")
    max_size, notes = size_limit(query, baskets.pairs_only)
    least = query.least_count(baskets.n_baskets)
    first_look = least is None and not wants_best_supported(query)
    query = replace(query, max_size=max_size).with_defaults(first_look)
    question = Question(query, baskets.labels, baskets.n_baskets)
    groups = [*question.constraints.groups, question.may_lead, question.may_follow]
    miner, shift = (miner_of or marked_miner)(baskets, groups, query.threads)
    own_bits = (1 << shift) - 1 if shift else -1
    ids, no_needs = np.arange(baskets.n_items, dtype=np.int32), np.zeros(baskets.n_items, np.int64)

    def goal_at(least: int, max_size: int | None) -> Goal:
        least = min(least, baskets.n_baskets + 1) << shift
        return Goal(least=least, max_size=max_size, spans=baskets.spans, needs=no_needs)

    def index_at(least: int, max_size: int | None, limit: int) -> Index:
        sets = miner.sets(goal_at(least, max_size), question.needed_items, ids, min(limit, (1 << MOST_ITEMS) - 1))
        np.bitwise_and(sets.counts, own_bits, out=sets.counts)
        return make_index(sets, baskets.n_items)

    def count_at(least: int, max_size: int | None, limit: int) -> int:
        return miner.count(goal_at(least, max_size), question.needed_items, limit)

    item_counts = miner.item_counts & own_bits
    return question.findings(index_at, item_counts, least, *notes, count_at=None if miner_of else count_at)


def marked_miner(baskets: Baskets, groups: list[Flags], threads: int | None) -> tuple[Miner, int]:
    """A miner whose weights count twice: in the low bits every row, from `shift` up the useful rows alone.

    A row is useful if it holds an item of each group, as the rows of every wanted rule do. A threshold on the
    high bits then prunes the search to the subsets of those rules, and the low bits give their true counts.
    """
    groups, shift = marking(baskets, groups)
    # Where nearly all are useful, weighted rows would cost more than the pruning saves.
    if not shift or (useful := useful_rows(baskets.rows, groups)).mean() > 0.9:
        return Miner(baskets, threads), 0
    return Miner(with_marks(baskets, useful, shift), threads), shift


def marking(baskets: Baskets, groups: list[Flags]) -> tuple[list[Flags], int]:
    """The groups that some row may lack, and the shift, which is 0 where marks cannot serve."""
    shift = baskets.n_baskets.bit_length()
    groups = [group for group in groups if not group.all()]
    return groups, 0 if not groups or baskets.pairs_only or 2 * shift > 62 else shift


def useful_rows(rows: Rows, groups: list[Flags]) -> Flags:
    useful: Flags = np.logical_and.reduce([_rows_with(rows, group) for group in groups])
    return useful


def with_marks(baskets: Baskets, useful: Flags, shift: int) -> Baskets:
    rows = baskets.rows
    return replace(baskets, rows=rows._replace(weights=rows.weights + (rows.weights * useful << shift)))


def _rows_with(rows: Rows, group: Flags) -> Flags:
    return np.diff(offsets_of(group[rows.items])[rows.offsets]) > 0
