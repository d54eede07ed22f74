"""Frequent sets on a cluster: each task is sent the baskets of a few units, and searches them as usual.

A unit that one task could not hold becomes a branch. Its items' counts, which add across blocks, settle its own
set; and its baskets, less the item that they share, are cut into units again.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from punnet.kernels.ranking import Holders
from punnet.kernels.streaming.table import Patterns
from punnet.mining.itemsets.search import Goal, Sets, search_units
from punnet.mining.itemsets.units import make_units
from punnet.mining.quota import TooMany
from punnet.mining.ranked import Census, Ranking, cut_by_work
from punnet.mining.rules.find import marking, useful_rows, with_marks
from punnet.model.baskets import Baskets
from punnet.model.rows import Counts, Flags, Ids, Rows, as_ids, make_rows, offsets_of
from punnet.reading.assembly import assemble, owners_of
from punnet.spark.baskets import SparkBaskets
from punnet.spark.blocks import Block, taken
from punnet.streaming.patterns import PatternTable, gather_runs

TASK_ENTRIES = 1 << 25
"""A task is planned to hold at most this many entries."""
LEAST_TASK_ENTRIES = 1 << 16
"""Fewer are not worth a task of their own."""
_COUNTERS_A_PASS = 1 << 22


class _Job(NamedTuple):
    """Among the baskets that hold all of `shared`, the units `units` of the ranks `kept`."""

    shared: tuple[int, ...]
    kept: Ids
    units: range


class SparkMiner:
    """A `Miner` of baskets on a cluster. `own_bits` are the bits of a count that count baskets."""

    def __init__(self, baskets: SparkBaskets, threads: int | None, own_bits: int = -1) -> None:
        self._baskets, self._own_bits = baskets, own_bits
        self.item_counts = baskets.item_counts

    def sets(self, goal: Goal, allowed: Flags, value_of: NDArray[Any], limit: int) -> Sets:
        ranking = Ranking.of(self.item_counts, allowed & (self.item_counts >= goal.least))
        plan = _Plan(goal, ranking, self._own_bits, self._baskets.blocks.parallelism)
        branches = plan.split((), ranking.counts, self._baskets.n_baskets)
        while branches:
            n_taken = max(1, _COUNTERS_A_PASS // len(ranking))
            wave, branches = branches[:n_taken], branches[n_taken:]
            for shared, counts in zip(wave, self._count_beside(wave, ranking), strict=True):
                branches += plan.split(shared, counts, int(counts[shared[0]]))
            if len(plan.found) > limit:
                raise TooMany
        parts = plan.found + self._search(plan.jobs, goal, ranking, limit - len(plan.found))
        sets = _in_order(parts, len(allowed))
        return sets._replace(items=value_of[sets.items])

    def _count_beside(self, branches: list[tuple[int, ...]], ranking: Ranking) -> Counts:
        """For each branch, every rank's count among its baskets."""

        def count(baskets: Baskets) -> Counts:
            rows, holders = _ranked(baskets, ranking)
            inside = (taken(rows, _holding_all(holders, shared)) for shared in branches)
            return np.stack([Census(own, len(ranking), 1).counts for own in inside])

        return self._baskets.total(count, np.add)

    def _search(self, jobs: list[_Job], goal: Goal, ranking: Ranking, limit: int) -> list[Sets]:
        if not jobs:
            return []
        open_block = self._baskets.open

        def send(block: Block) -> Iterator[Patterns]:
            rows, holders = _ranked(open_block(block), ranking)
            return (_rows_for(job, rows, holders, ranking) for job in jobs)

        def search(task: int, parts: Iterator[Patterns]) -> tuple[int, Sets | None]:
            table = PatternTable()
            for part in parts:
                table.add(part)
            try:
                sets = _run(jobs[task], make_rows(*table.patterns[1:]), goal, ranking, limit)
            except TooMany:
                return limit + 1, None
            return len(sets.counts), sets

        found = self._baskets.blocks.shuffled(len(jobs), send, search)
        if found.size > limit:
            raise TooMany
        return found.collect()


def marked_miner(baskets: SparkBaskets, groups: list[Flags], threads: int | None) -> tuple[SparkMiner, int]:
    """As `mining.rules.find.marked_miner`."""
    groups, shift = marking(baskets, groups)
    if not shift:
        return SparkMiner(baskets, threads), 0
    marked = baskets.changed(lambda block: with_marks(block, useful_rows(block.rows, groups), shift))
    return SparkMiner(marked, threads, (1 << shift) - 1), shift


class _Plan:
    """The jobs of a search, and the sets that its branches have settled without one."""

    def __init__(self, goal: Goal, ranking: Ranking, own_bits: int, parallelism: int) -> None:
        self._goal, self._ranking, self._own_bits, self._parallelism = goal, ranking, own_bits, parallelism
        self.jobs: list[_Job] = []
        self.found: list[Sets] = []

    def split(self, shared: tuple[int, ...], counts: Counts, count: int) -> list[tuple[int, ...]]:
        """Plan the sets that start with the descending ranks `shared`, and give the branches left to split.

        `count` baskets hold `shared`, and `counts` of those hold each rank.
        """
        goal, spans = self._goal, self._goal.spans[self._ranking.items]
        may_join = counts >= goal.least
        for rank in shared:
            may_join &= (spans[:, 1] <= spans[rank, 0]) | (spans[rank, 1] <= spans[:, 0])
        kept = as_ids(np.flatnonzero(may_join))
        if shared:
            self._settle(shared, count, int(counts[kept].max(initial=0)))
        n_units = int(np.searchsorted(kept, shared[-1])) if shared else len(kept)
        if not n_units or len(shared) == goal.max_size:
            return []
        entries = self._entries(counts[kept] & self._own_bits, count & self._own_bits)[:n_units]
        heavy = np.flatnonzero(entries > TASK_ENTRIES)
        share = TASK_ENTRIES if shared else int(entries.sum()) // self._parallelism + 1
        per_task = min(TASK_ENTRIES, max(LEAST_TASK_ENTRIES, share))
        for first, last in zip([0, *heavy + 1], [*heavy, n_units], strict=True):
            for start, stop in cut_by_work(entries[first:last], per_task):
                units = range(first + start, first + stop)
                # Closed and maximal sets need the later items too, as witnesses.
                self.jobs.append(_Job(shared, kept[: units.stop] if goal.kind == "all" else kept, units))
        return [(*shared, int(rank)) for rank in kept[heavy]]

    def _entries(self, counts: Counts, n_baskets: int) -> Counts:
        """A generous guess at what each unit's rows hold, once the equal ones are merged."""
        widths = np.arange(len(counts)) if self._goal.kind == "all" else np.full(len(counts), len(counts) - 1)
        lengths = 1 + np.minimum(widths, 2 * np.cumsum(counts)[widths] / n_baskets)
        entries: Counts = (np.minimum(counts, 1 << np.minimum(widths, 62)) * lengths).astype(np.int64)
        return entries

    def _settle(self, shared: tuple[int, ...], count: int, best_larger: int) -> None:
        goal, items = self._goal, np.sort(self._ranking.items[list(shared)])
        is_of_kind = {"all": True, "closed": best_larger < count, "maximal": not best_larger}[goal.kind]
        meets_needs = np.bitwise_or.reduce(goal.needs[items]) == goal.all_needs
        if is_of_kind and meets_needs and len(items) >= goal.min_size:
            self.found.append(Sets(offsets_of([len(items)]), items, np.array([count])))


def _ranked(baskets: Baskets, ranking: Ranking) -> tuple[Rows, Holders]:
    return Census(baskets.rows, baskets.n_items, 1).ranked(ranking)


def _holding_any(holders: Holders, first: int, last: int) -> Ids:
    return holders.rows[holders.offsets[first] : holders.offsets[last + 1]]


def _holding_all(holders: Holders, ranks: tuple[int, ...]) -> Counts:
    rows = _holding_any(holders, ranks[0], ranks[0])
    for rank in ranks[1:]:
        rows = np.intersect1d(rows, _holding_any(holders, rank, rank), assume_unique=True)
    return rows.astype(np.int64)


def _rows_for(job: _Job, rows: Rows, holders: Holders, ranking: Ranking) -> Patterns:
    """The rows that a job needs, cut down and merged, with ids for items."""
    is_needed = np.zeros(len(rows.weights), np.bool_)
    is_needed[_holding_any(holders, job.kept[job.units[0]], job.kept[job.units[-1]])] = True
    chosen = _holding_all(holders, job.shared) if job.shared else np.flatnonzero(is_needed)
    needed = taken(rows, chosen[is_needed[chosen]])
    is_kept = np.zeros(len(ranking), np.bool_)
    is_kept[job.kept] = True
    stays = is_kept[needed.items]
    offsets, items = offsets_of(stays)[needed.offsets], ranking.items[needed.items[stays]]
    return PatternTable(Patterns(np.zeros_like(needed.weights), offsets, items, needed.weights)).patterns


def _run(job: _Job, rows: Rows, goal: Goal, ranking: Ranking, limit: int) -> Sets:
    shared, n_items = ranking.items[list(job.shared)], len(ranking.rank_of)
    met = int(np.bitwise_or.reduce(goal.needs[shared]))
    rest = replace(
        goal,
        min_size=max(1, goal.min_size - len(shared)),
        max_size=goal.max_size and goal.max_size - len(shared),
        needs=goal.needs & ~met,
        all_needs=goal.all_needs & ~met,
    )
    census = Census(rows, n_items, 1)
    units = make_units(rows, census, Ranking.in_order(census.counts, ranking.items[job.kept]), False, 1)
    sets = search_units(units, job.units, rest, as_ids(np.arange(n_items)), limit, 1)
    if not len(shared):
        return sets
    n_sets = len(sets.counts)
    owners = np.concatenate([owners_of(np.diff(sets.offsets)), np.arange(n_sets).repeat(len(shared))])
    whole = assemble(owners, np.concatenate([sets.items, np.tile(shared, n_sets)]), n_sets, n_items)
    return Sets(whole.offsets, whole.items, sets.counts)


def _in_order(parts: list[Sets], n_items: int) -> Sets:
    """By falling count, and then by a hash: an order that no partitioning changes, and quick to find."""
    nothing = Sets(np.zeros(1, np.int64), as_ids([]), np.zeros(0, np.int64))
    offsets, items, counts = zip(nothing, *parts, strict=True)
    starts, ids = offsets_of(np.concatenate([np.diff(own) for own in offsets])), np.concatenate(items)
    hashes = np.add.reduceat(np.random.PCG64(0).random_raw(n_items)[ids], starts[:-1])
    by_hash, all_counts = np.argsort(hashes), np.concatenate(counts)
    order = by_hash[np.argsort(-all_counts[by_hash], kind="stable")]
    return Sets(*gather_runs(starts, ids, order), all_counts[order])
