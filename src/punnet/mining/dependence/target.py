"""What bears on one column: each condition alone, and each two conditions that interact on it."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.kernels.dependence.pairs import Candidates
from punnet.kernels.dependence.verdicts import DISCARDED, Verdicts
from punnet.mining.dependence import climbing
from punnet.mining.dependence.counting import LocalCounter
from punnet.mining.dependence.found import Found, Level, join_candidates
from punnet.mining.dependence.search import Search
from punnet.mining.ranked import Ranking
from punnet.model.labels import Labels
from punnet.model.rows import Counts, Flags, Floats, as_ids


def rank_targets_last(counts: Counts, chosen: Flags, is_target: Flags) -> Ranking:
    """Then a set holds a value of the target exactly when that value is its unit."""
    if not (chosen & is_target).any():
        raise PunnetError("`target` has no value left to test: it never varies, or the item filters removed it.")
    order = [Ranking.of(counts, chosen & ~is_target).items, Ranking.of(counts, chosen & is_target).items]
    return Ranking.in_order(counts, as_ids(np.concatenate(order)))


@dataclass
class TargetSearch(Search):
    """Triples are tested even where their pairs are dependent: the exact test allows for every pair."""

    counter: LocalCounter
    n_conditions: int = 0

    def n_possible(self, size: int) -> int:
        return (len(self.items.counts) - self.n_conditions) * math.comb(self.n_conditions, size - 1)

    def run(self) -> None:
        on_target = self._pairs_with_target()
        if self.query.last_size == 2:
            return
        if self.query.max_size is None and 8 * self.n_possible(3) > climbing.CELL_BUDGET:
            self.over_budget = 3
            return
        conditions = climbing.single_items(self.items, self.n_conditions)
        only_counting = climbing.Judge(self.query, self.items.n_baskets, -math.inf, self.quota, _could_interact)
        siblings = climbing.elder_siblings(conditions)
        among_conditions = climbing.next_level(self.counter, self.items, conditions, siblings, only_counting).kept
        kept = join_candidates(2, [among_conditions, on_target])
        siblings = climbing.elder_siblings(kept) * (kept.sets[:, 0] >= self.n_conditions)
        level = climbing.next_level(self.counter, self.items, kept, siblings, self.judge(3)).level
        self.levels.append(level._replace(found=level.found._replace(expected=without_interaction(level.found.cells))))

    def _pairs_with_target(self) -> Candidates:
        """Test each condition against each value of the target, and give the pairs to build triples on."""
        items, units, judge = self.items, self.counter.units, self.judge(2)
        pairs = as_ids(np.mgrid[self.n_conditions : len(items.counts), : self.n_conditions].reshape(2, -1).T)
        ours, theirs = items.spans[pairs[:, 0]], items.spans[pairs[:, 1]]
        pairs = pairs[(ours[:, 1] <= theirs[:, 0]) | (theirs[:, 1] <= ours[:, 0])]
        joint = units.count(pairs)
        tested = Candidates(pairs, climbing.pair_tables(items, pairs, np.zeros_like(joint)))
        verdicts = judge.verdicts(tested.cells, joint)
        found, supported = Found.among(tested, verdicts), verdicts.codes != DISCARDED
        if self.controlled:
            tests = units.test_controlled(self.counter.margins, pairs, joint, judge.log_threshold)
            found = Found(*tested, tests.log_p, joint > tests.expected, tests.expected)
            found = found.take(supported & (tests.log_p <= judge.log_threshold))
        self.levels.append(Level(found, len(pairs), int(np.count_nonzero(~supported))))
        return Candidates._make(column[_could_interact(tested, verdicts)] for column in tested)


def _could_interact(candidates: Candidates, verdicts: Verdicts) -> Flags:
    could: Flags = (verdicts.codes != DISCARDED) & candidates.cells.all(1)
    return could


def without_interaction(cells: Counts) -> Floats:
    """The joint count at which each triple's table, with its pairs as they are, shows no interaction."""
    even, odd = cells[:, [1, 2, 4, 7]], cells[:, [0, 3, 5, 6]]
    low, high = -even.min(1).astype(float), odd.min(1).astype(float)
    for _ in range(64):
        shift = (low + high) / 2
        too_high = (even + shift[:, None]).prod(1) > (odd - shift[:, None]).prod(1)
        low, high = np.where(too_high, low, shift), np.where(too_high, shift, high)
    expected: Floats = cells[:, 7] + (low + high) / 2
    return expected


def rate_columns(found: Found, ranking: Ranking, labels: Labels, n_baskets: int) -> dict[str, pl.Series]:
    """How often the target's value occurs where the conditions hold, and overall."""
    with_conditions = found.cells[:, -1] + found.cells[:, -2]
    return {
        "target": labels.names.gather(ranking.items[found.sets[:, 0]]).cast(labels.dtype),
        "condition_count": pl.Series(with_conditions),
        "rate": pl.Series(found.cells[:, -1] / with_conditions),
        "base_rate": pl.Series(ranking.counts[found.sets[:, 0]] / n_baskets),
    }
