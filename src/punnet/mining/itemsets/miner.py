"""One set of baskets, counted once and searched at any threshold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from punnet.mining.itemsets.search import Goal, Sets, count_sets, search_units
from punnet.mining.itemsets.units import Units, make_units
from punnet.mining.ranked import Census, Ranking
from punnet.model.baskets import Baskets
from punnet.model.rows import Counts, Flags, as_ids


class Miner:
    def __init__(self, baskets: Baskets, threads: int | None) -> None:
        self._baskets, self._threads = baskets, threads
        self._census = Census(baskets.rows, baskets.n_items, threads)
        self.item_counts: Counts = self._census.counts

    def sets(self, goal: Goal, allowed: Flags, value_of: NDArray[Any], limit: int) -> Sets:
        """The sets of `allowed` items that meet the goal. See `search_units` for the rest."""
        if (work := self._units_for(goal, allowed)) is None:
            return Sets(np.zeros(1, np.int64), value_of[:0], np.zeros(0, np.int64))
        return search_units(*work, goal, value_of, limit, self._threads)

    def count(self, goal: Goal, allowed: Flags, limit: int) -> int:
        """How many `sets` there are, which takes far less memory than they do."""
        work = self._units_for(goal, allowed)
        return 0 if work is None else count_sets(*work, goal, limit, self._threads)

    def _units_for(self, goal: Goal, allowed: Flags) -> tuple[Units, range] | None:
        """The units, and the ranks of those to search; None if there are none."""
        counts, baskets = self.item_counts, self._baskets
        items = Ranking.of(counts, allowed & (counts >= goal.least)).items
        # With the items of the rarest need ranked last, only their units hold sets that meet it.
        groups = [goal.needs[items] >> bit & 1 == 1 for bit in range(goal.all_needs.bit_length())]
        last = min(groups, key=lambda group: counts[items[group]].sum(), default=np.ones(len(items), np.bool_))
        if not last.any():
            return None
        ranking = Ranking.in_order(counts, as_ids(np.concatenate([items[~last], items[last]])))
        units = make_units(baskets.rows, self._census, ranking, baskets.pairs_only, self._threads)
        return units, range(len(items) - int(last.sum()), len(items))
