"""Climb from pairs to larger sets, reporting a dependent set and never extending it."""

import math
from dataclasses import dataclass, field

import numpy as np

from punnet.kernels.dependence.pairs import Candidates, Items
from punnet.mining.dependence import climbing, triples
from punnet.mining.dependence.counting import Counter
from punnet.mining.dependence.found import Found, Level, search_quota
from punnet.mining.dependence.pairs import Extendable, PairScan, count_compatible_pairs, reach_of
from punnet.mining.dependence.query import DependenceQuery
from punnet.model.rows import Floats


@dataclass
class Search:
    """The search for minimal dependent sets among ranked items. `run` fills in the rest."""

    counter: Counter
    items: Items
    controlled: bool
    query: DependenceQuery

    levels: list[Level] = field(default_factory=list)
    over_budget: int | None = None
    """The size of the sets that the budget kept from being tested."""
    log_cut: float | None = None
    """Under false discovery control, the threshold that the pairs' p-values led to."""

    def __post_init__(self) -> None:
        self.quota = search_quota(self.query)

    def n_possible(self, size: int) -> int:
        return math.comb(len(self.items.counts), size)

    def log_divisor(self, size: int) -> float:
        return 0.0 if self.query.classic else self.query.log_divisor(size, self.n_possible(size))

    def log_threshold(self, size: int) -> float:
        return math.log(self.query.alpha) - self.log_divisor(size) if self.log_cut is None else self.log_cut

    def log_p_adjusted(self, found: Found) -> Floats:
        """For all the sets that were found of one size."""
        if self.log_cut is None:
            return np.minimum(0, found.log_p + self.log_divisor(found.size))
        order = np.argsort(found.log_p)
        adjusted = np.empty(len(order))
        adjusted[order] = np.minimum.accumulate(self._step_up(found.log_p[order])[::-1])[::-1]
        return adjusted

    def run(self) -> None:
        if self.query.classic:
            least = self.query.cell_support(2, self.items.n_baskets).cell_count
            self._climb(climbing.single_items(self.items, int(np.count_nonzero(self.items.counts > least))))
        elif self.query.correction == "fdr":
            self._control_false_discoveries()
        else:
            self._run_exact()

    def judge(self, size: int) -> climbing.Judge:
        keep = climbing.is_extendable if size < self.query.last_size else None
        return climbing.Judge(self.query, self.items.n_baskets, self.log_threshold(size), self.quota, keep)

    def _run_exact(self) -> None:
        last_size, budgeted = self.query.last_size, self.query.max_size is None
        if last_size == 2:
            self._scan_pairs(self.log_threshold(2))
            return
        needed = triples.needed_weight(self.log_threshold(3)) if last_size == 3 else 0
        most = triples.PAIR_BUDGET if budgeted else math.inf if last_size == 3 else climbing.MOST_KEPT_CELLS // 4
        extendable = self._scan_pairs(self.log_threshold(2), most, needed)
        if extendable is None:
            if not budgeted:
                raise climbing.too_many_to_extend(2)
            self.over_budget = 3
        elif extendable and last_size == 3:
            search = triples.TripleSearch(self.items, extendable, self.judge(3), self.query.threads)
            if budgeted and not search.within_budget():
                self.over_budget = 3
            else:
                self.levels.append(search.run(self.counter))
        elif extendable:
            pairs = np.concatenate([part.pairs for part in extendable])
            order = np.lexsort(pairs.T[::-1])
            joint = np.concatenate([part.joint for part in extendable])[order]
            self._climb(Candidates(pairs[order], climbing.pair_tables(self.items, pairs[order], joint)))

    def _scan_pairs(self, log_threshold: float, most: float = 0, needed: float = 0) -> list[Extendable] | None:
        """Test all pairs. Gives the extendable ones, or None if there are more than `most`."""
        items, margins = self.items, self.counter.margins if self.controlled else None
        support = self.query.cell_support(2, items.n_baskets)
        reach = reach_of(items, margins, log_threshold, self.query.threads)
        scan = PairScan(items, margins, log_threshold, support, reach, self.quota, most, needed)
        parts = self.counter.scan_pairs(scan)
        n_candidates = count_compatible_pairs(items.spans)
        n_discarded = n_candidates - sum(part.n_supported for part in parts) if support.n_cells else 0
        self.levels.append(Level(Found.join(2, [part.found for part in parts]), n_candidates, n_discarded))
        if sum(part.n_extendable for part in parts) > most:
            return None
        return [part.extendable for part in parts if part.extendable is not None]

    def _climb(self, kept: Candidates) -> None:
        while (size := kept.sets.shape[1] + 1) <= self.query.last_size:
            siblings = climbing.elder_siblings(kept)
            if self.query.max_size is None and not climbing.within_budget(kept, siblings):
                self.over_budget = size
                self.levels = self.levels or [Level(Found.join(size, []), 0, 0)]
                return
            level, kept = climbing.next_level(self.counter, self.items, kept, siblings, self.judge(size))
            self.levels.append(level)
            if not level.n_candidates:
                return

    def _control_false_discoveries(self) -> None:
        """Benjamini and Hochberg's procedure over all pairs."""
        log_alpha = math.log(self.query.alpha)
        self._scan_pairs(log_alpha - math.log(self.query.n_families))
        found = self.levels[0].found
        passing = np.flatnonzero(self._step_up(np.sort(found.log_p)) <= log_alpha)
        n_found = int(passing[-1]) + 1 if len(passing) else 0
        self.log_cut = log_alpha - float(self._step_up(np.zeros(max(1, n_found)))[-1])
        self.levels[0] = self.levels[0]._replace(found=found.take(np.argsort(found.log_p, kind="stable")[:n_found]))

    def _step_up(self, sorted_log_p: Floats) -> Floats:
        n_tests = max(1, self.n_possible(2)) * self.query.n_families
        return sorted_log_p + np.log(n_tests / np.arange(1, len(sorted_log_p) + 1))
