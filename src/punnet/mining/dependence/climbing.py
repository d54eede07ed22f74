"""One level of the search at any size: join the sets kept below, count them, judge them."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from punnet.errors import PunnetError
from punnet.kernels.dependence.joining import join_sets
from punnet.kernels.dependence.pairs import Candidates, Items
from punnet.kernels.dependence.verdicts import DISCARDED, EXTENDABLE, Verdicts, judge_classic, judge_exact
from punnet.mining.dependence.counting import Counter
from punnet.mining.dependence.found import (
    Found,
    Level,
    first,
    join_candidates,
    room_for,
    room_for_verdicts,
)
from punnet.mining.dependence.query import DependenceQuery
from punnet.mining.quota import Quota
from punnet.mining.ranked import cut_by_work
from punnet.model.rows import Counts, Flags, Ids

CELL_BUDGET = 200_000_000
"""Without `max_size`, a level is not begun if its tables could have more cells than this."""
MOST_KEPT_CELLS = 250_000_000
"""The tables kept for the next level may have this many cells, which is 2 GB."""
_CELLS_PER_PIECE = 1 << 19


class Judged(NamedTuple):
    level: Level
    kept: Candidates


@dataclass(frozen=True)
class Judge:
    """The test of one level."""

    query: DependenceQuery
    n_baskets: int
    log_threshold: float
    quota: Quota
    keep: Callable[[Candidates, Verdicts], Flags] | None = None
    """Which sets the next level is built from. None if there is no next level."""

    def verdicts(self, cells: Counts, joint: Counts) -> Verdicts:
        """Add the joint counts to the tables, in place, and test them."""
        support = self.query.cell_support(cells.shape[1].bit_length() - 1, self.n_baskets)
        verdicts = room_for_verdicts(len(joint))
        if self.query.classic:
            cutoff = NormalDist().inv_cdf(self.query.alpha / 2) ** 2
            judge_classic(cells, joint, support, cutoff, np.empty(cells.shape[1]), verdicts)
        else:
            judge_exact(cells, joint, support, self.log_threshold, verdicts)
        return verdicts

    def __call__(self, candidates: Candidates, joint: Counts) -> Judged:
        verdicts = self.verdicts(candidates.cells, joint)
        found = Found.among(candidates, verdicts)
        self.quota.spend(len(found.sets))
        rows = np.flatnonzero(self.keep(candidates, verdicts) if self.keep else [])
        level = Level(found, len(joint), int(np.count_nonzero(verdicts.codes == DISCARDED)))
        return Judged(level, Candidates(candidates.sets.take(rows, 0), candidates.cells.take(rows, 0)))


def is_extendable(candidates: Candidates, verdicts: Verdicts) -> Flags:
    extendable: Flags = verdicts.codes == EXTENDABLE
    return extendable


def single_items(items: Items, n_ranks: int) -> Candidates:
    """The first `n_ranks` items, as the level on which pairs are built."""
    counts = items.counts[:n_ranks]
    return Candidates(
        np.arange(n_ranks, dtype=np.int32)[:, None].copy(), np.stack([items.n_baskets - counts, counts], 1)
    )


def pair_tables(items: Items, pairs: Ids, joint: Counts) -> Counts:
    a, b = items.counts[pairs[:, 0]], items.counts[pairs[:, 1]]
    return np.stack([items.n_baskets - a - b + joint, a - joint, b - joint, joint], 1)


def elder_siblings(kept: Candidates) -> Counts:
    """For each of the sorted sets, how many before it differ only in their last item: the joins it makes."""
    rows = np.arange(len(kept.sets))
    starts_family = np.concatenate([[True], (kept.sets[1:, :-1] != kept.sets[:-1, :-1]).any(1)])[: len(rows)]
    siblings: Counts = rows - np.maximum.accumulate(rows * starts_family)
    return siblings


def within_budget(kept: Candidates, siblings: Counts) -> bool:
    return int(siblings.sum()) * 2 * int(kept.cells.shape[1]) <= CELL_BUDGET


def next_level(counter: Counter, items: Items, kept: Candidates, siblings: Counts, judge: Judge) -> Judged:
    """Test every set whose subsets are all in the sorted `kept`, and which `siblings` joins."""
    size = kept.sets.shape[1] + 1
    kept_cells: list[int] = []

    def generate(piece: tuple[int, int]) -> Candidates:
        start, stop = piece
        out = room_for(size, int(siblings[start:stop].sum()))
        return first(out, join_sets(kept, siblings, start, stop, items.spans, np.empty(size, np.int64), out))

    def judge_in_bounded_memory(candidates: Candidates, joint: Counts) -> Judged:
        judged = judge(candidates, joint)
        kept_cells.append(judged.kept.cells.size)
        if sum(kept_cells) > MOST_KEPT_CELLS:
            raise too_many_to_extend(size)
        return judged

    pieces = cut_by_work(siblings << size, _CELLS_PER_PIECE)
    return join_judged(
        size, counter.count_and_judge(generate, judge_in_bounded_memory, pieces, f"Testing sets of {size}")
    )


def join_judged(size: int, parts: list[Judged]) -> Judged:
    levels = [part.level for part in parts]
    found = Found.join(size, [level.found for level in levels])
    level = Level(found, sum(level.n_candidates for level in levels), sum(level.n_discarded for level in levels))
    return Judged(level, join_candidates(size, [part.kept for part in parts]))


def too_many_to_extend(size: int) -> PunnetError:
    return PunnetError(
        f"More than {MOST_KEPT_CELLS >> size:,} sets of {size} would have to be held to test larger ones. "
        f"Give `max_size={size}`, or test fewer sets with `min_count` or `cell_count`."
    )
