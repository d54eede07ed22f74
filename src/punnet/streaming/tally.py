"""The counts of a stream: the patterns and the denominator of every group and period, within a budget."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from punnet import progress
from punnet.kernels.streaming.projection import Links
from punnet.kernels.streaming.table import Patterns
from punnet.model.rows import Counts, Flags, Ids, Rows, offsets_of
from punnet.streaming import patterns as lists
from punnet.streaming.nodes import Nodes
from punnet.streaming.patterns import NODE_BYTES, PAIR_BYTES, PATTERN_BYTES, PatternTable
from punnet.streaming.periods import UNDATED
from punnet.streaming.routing import MOST_CELLS, Routing, for_items, most_links, rows_between
from punnet.streaming.tracking import OUT_OF_MEMORY, STATUSES, STOPPED, TRACKED, Group, Members, name_of

# A group may take this many times the memory that is still free. So the one that outgrows the budget
# always leaves room for the smaller ones to carry on.
_GREED = 4
# With fewer entries a period, clearing and reading the narrow groups' arrays costs more than they save.
_LEAST_NARROW_ENTRIES = 1 << 13
_MOST_STEP_BYTES = 1 << 26


class Tally:
    """A group holds its distinct patterns or, once `pairs_only`, the count of each node and of each pair."""

    def __init__(self, nodes: Nodes, budget: int, keep_periods: int | None) -> None:
        self.nodes, self.budget, self.keep_periods = nodes, budget, keep_periods
        self.groups: list[Group] = []
        self.baskets: dict[int, int] = {}
        """For each period that is kept, its baskets."""
        self.totals: dict[int, Counts] = {}
        """For each period that is kept, the baskets that came while each group was tracked."""
        self.n_expired = 0
        """The baskets of the periods that `keep_periods` has let go."""
        self._table = PatternTable()
        self._used = np.zeros(0, np.int64)
        self._routing: Routing | None = None

    @property
    def patterns(self) -> Patterns:
        """A view, in no set order. A pattern that was taken back has weight 0."""
        return self._table.patterns

    @property
    def n_bytes(self) -> int:
        return self._table.n_bytes + 8 * len(self.totals) * len(self.groups)

    @property
    def n_counted(self) -> int:
        return sum(self.baskets.values()) + self.n_expired

    @property
    def pairs_only(self) -> Flags:
        return np.array([group.pairs_only for group in self.groups], np.bool_)

    def numbers(self, wanted: Iterable[Members], status: str) -> list[int]:
        """The number of each group. One that is new gets `status`."""
        known = {group.members: number for number, group in enumerate(self.groups)}
        numbers = [known.setdefault(members, len(known)) for members in wanted]
        if n_new := len(known) - len(self.groups):
            self.groups += [Group(members, status) for members in list(known)[-n_new:]]
            self._used = np.pad(self._used, (0, n_new))
            self.totals = {period: np.pad(totals, (0, n_new)) for period, totals in self.totals.items()}
            self._routing = None
        return numbers

    def set_status(self, numbers: Iterable[int], status: str) -> None:
        for number in numbers:
            self.groups[number].status = status
            if status == OUT_OF_MEMORY:
                name = name_of(self.groups[number].members, self.nodes)
                progress.notice(f"The group {name!r} has outgrown `memory_mb`, and is no longer tracked.")
        self._routing = None

    def track_from_the_start(self, wanted: list[Members]) -> None:
        """Add groups of which no basket so far has held a member, and whose counts are therefore complete."""
        numbers = self.numbers(wanted, TRACKED)
        for period, totals in self.totals.items():
            totals[numbers] = self.baskets[period]

    def renumber(self, nodes: Ids) -> None:
        """Node i is from now on `nodes[i]`."""
        for group in self.groups:
            group.members = group.members.renumbered(nodes)
        self.replace_patterns(self.patterns._replace(nodes=nodes[self.patterns.nodes]))
        self._routing = None

    def count(
        self, rows: Rows, nodes: Ids | None, periods: Ids, threads: int | None, only: Flags | None = None
    ) -> None:
        """Count rows whose item i is the node `nodes[i]`, or with None is a node. Weights may be negative.

        With `only`, just those groups take part.
        """
        if (periods[1:] < periods[:-1]).any():
            order = np.argsort(periods, kind="stable")
            rows, periods = Rows(*lists.gather_runs(*rows[:2], order), rows.weights[order]), periods[order]
        for period, (start, stop) in _runs(periods).items():
            self._add_baskets(period, int(rows.weights[start:stop].sum()))
        self._expire()
        runs = {period: bounds for period, bounds in _runs(periods).items() if period in self.totals}
        only = np.ones(len(self.groups), np.bool_) if only is None else only
        routing = self._current_routing()
        if rows.offsets[-1] - rows.offsets[0] < _LEAST_NARROW_ENTRIES * len(runs):
            self._count_wide(routing, routing.all_links, rows, nodes, periods, only, threads)
            return
        for period, bounds in runs.items():
            part, chosen = rows_between(rows, *bounds), only & routing.narrow & self._tracked()
            self._add(routing.count_narrow(part, nodes, period, threads), chosen)
            self.totals[period][chosen] += part.weights.sum()
            self.keep_to_budget()
        if (wide := only & ~routing.narrow).any():
            self._count_wide(routing, routing.wide_links, rows, nodes, periods, wide, threads)

    def _count_wide(
        self, routing: Routing, links: Links, rows: Rows, nodes: Ids | None, periods: Ids, only: Flags,
        threads: int | None,
    ) -> None:  # fmt: skip
        """Count in steps so short that none can fill the memory that is free."""
        links, start, cost, widest = for_items(links, nodes), 0, rows.offsets, 0
        entry_bytes = PAIR_BYTES * max(1, most_links(links))
        while start < len(periods) and (chosen := only & self._tracked()).any():
            if widest < (widest := int(routing.widths[chosen & self.pairs_only].max(initial=0))):
                sizes = np.diff(rows.offsets)
                cost = offsets_of(sizes + lists.pair_entries(np.minimum(sizes, widest)))
            room = min(max(self.budget - self.n_bytes, self.budget // 8) // 2, _MOST_STEP_BYTES)
            stop = lists.next_cut(cost, start, room // entry_bytes)
            part = rows_between(rows, start, stop)
            found = routing.list_patterns(part, periods[start:stop], links, threads)
            chosen &= ~self._stop_overwhelmed(found, chosen)
            for patterns in found:
                self._add(patterns, chosen)
            for period, bounds in _runs(periods[start:stop]).items():
                if period in self.totals:
                    self.totals[period][chosen] += part.weights[slice(*bounds)].sum()
            self.keep_to_budget()
            start = stop

    def _tracked(self) -> Flags:
        if self._routing is not None:
            return self._routing.tracked
        return np.array([group.status == TRACKED for group in self.groups], np.bool_)

    def _current_routing(self) -> Routing:
        if self._routing is None or self._routing.n_nodes != len(self.nodes):
            self._routing = Routing(self.nodes.parents, self.groups, min(MOST_CELLS, self.budget // 512))
        return self._routing

    def _add_baskets(self, period: int, n_baskets: int) -> None:
        self.baskets[period] = self.baskets.get(period, 0) + n_baskets
        if period not in self.totals:
            self.totals[period] = np.zeros(len(self.groups), np.int64)

    def _expire(self) -> None:
        """Keep the latest periods that hold baskets. By the calendar, a mistyped year would wipe out all."""
        dated = sorted(period for period in self.baskets if period != UNDATED)
        expired = dated[: -self.keep_periods] if self.keep_periods else []
        for period in expired:
            self.n_expired += self.baskets.pop(period)
            del self.totals[period]
        if expired and (old := np.isin(lists.periods_of(self.patterns), expired)).any():
            self.replace_patterns(lists.taken(self.patterns, ~old))

    def _add(self, patterns: Patterns, chosen: Flags) -> None:
        """Add the patterns of the chosen groups and kept periods, in the form that each group holds."""
        groups = lists.groups_of(patterns)
        wanted = chosen[groups]
        if self.keep_periods:
            wanted &= np.isin(lists.periods_of(patterns), list(self.totals))
        split = wanted & self.pairs_only[groups]
        whole = wanted & ~split
        self._store(patterns if whole.all() else lists.taken(patterns, whole))
        for pairs in lists.as_pairs(lists.taken(patterns, split)):
            self._store(pairs)

    def _store(self, patterns: Patterns) -> None:
        before = len(self._table)
        self._table.add(patterns)
        new = lists.between(self.patterns, before, len(self._table))
        np.add.at(self._used, lists.groups_of(new), PATTERN_BYTES + NODE_BYTES * lists.sizes_of(new))

    def replace_patterns(self, *parts: Patterns) -> None:
        self._table, self._used = PatternTable(), np.zeros_like(self._used)
        for part in parts:
            self._store(part)

    def _stop_overwhelmed(self, found: list[Patterns], chosen: Flags) -> Flags:
        """Stop the groups in which the pairs of one basket would pass the whole budget, and say which."""
        stopped = np.zeros_like(chosen)
        if (counting_pairs := chosen & self.pairs_only).any():
            for patterns in found:
                huge = lists.pair_entries(lists.sizes_of(patterns)) * PAIR_BYTES > self.budget
                stopped[lists.groups_of(patterns)[huge]] = True
            if (stopped := stopped & counting_pairs).any():
                self.set_status(np.flatnonzero(stopped), OUT_OF_MEMORY)
        return stopped

    def keep_to_budget(self) -> None:
        """While the largest tracked group takes too much: keep its pairs if they take less, else stop it."""
        while self.n_bytes > _GREED * (free := self.budget - self.n_bytes) and self._tracked().any():
            largest = int(np.where(self._tracked(), self._used, -1).argmax())
            if self._used[largest] <= _GREED * free:
                return
            if self.groups[largest].pairs_only or not self._reduce(largest, int(self._used[largest]) - 1):
                self.set_status([largest], OUT_OF_MEMORY)

    def _reduce(self, number: int, most_bytes: int) -> bool:
        """Put pair counts in the place of a group's patterns, unless they take more than `most_bytes`."""
        own = lists.groups_of(self.patterns) == number
        pairs = _pairs_within(lists.taken(self.patterns, own), most_bytes)
        if pairs is not None:
            self.replace_patterns(lists.taken(self.patterns, ~own), pairs)
            self.groups[number].pairs_only = True
        return pairs is not None

    def merge(self, other: "Tally", nodes: Ids, n_files: int, n_other_files: int) -> None:
        """Add `other`, whose node i is `nodes[i]` here, and whose ledger of files follows this one's."""
        numbers = np.array(self.numbers((g.members.renumbered(nodes) for g in other.groups), STOPPED), int)
        missed = [(1 << n_other_files) - 1] * len(self.groups)
        for number, theirs in zip(numbers, other.groups, strict=True):
            own = self.groups[number]
            # Whatever one side was not tracking, it may have missed in any of its files.
            missed[number] = theirs.missed_files if theirs.status == TRACKED else missed[number]
            own.missed_files = own.missed_files if own.status == TRACKED else (1 << n_files) - 1
            own.status = max(own.status, theirs.status, key=STATUSES.index)
            if theirs.pairs_only and not own.pairs_only:
                self._reduce(number, np.iinfo(np.int64).max)
        for group, theirs_missed in zip(self.groups, missed, strict=True):
            group.missed_files |= theirs_missed << n_files
        for period, n_baskets in other.baskets.items():
            self._add_baskets(period, n_baskets)
            np.add.at(self.totals[period], numbers, other.totals[period])
        held = other.patterns
        tags = lists.tags_of(numbers[lists.groups_of(held)], lists.periods_of(held))
        moved = held._replace(tags=tags, nodes=nodes[held.nodes])
        already_pairs = other.pairs_only[lists.groups_of(held)]
        self._store(lists.taken(moved, already_pairs))
        self._add(lists.taken(moved, ~already_pairs), np.ones(len(self.groups), np.bool_))
        self.n_expired += other.n_expired
        self._routing = None
        self._expire()
        self.keep_to_budget()


def _runs(periods: Ids) -> dict[int, tuple[int, int]]:
    """Where each period starts and stops among sorted `periods`."""
    if len(periods) == 0:
        return {}
    changes = [] if periods[0] == periods[-1] else (np.flatnonzero(np.diff(periods)) + 1).tolist()
    return {int(periods[start]): (start, stop) for start, stop in pairwise([0, *changes, len(periods)])}


def _pairs_within(patterns: Patterns, most_bytes: int) -> Patterns | None:
    if lists.pair_entries(int(lists.sizes_of(patterns).max(initial=0))) * PATTERN_BYTES > most_bytes:
        return None
    table = PatternTable()
    for pairs in lists.as_pairs(patterns):
        table.add(pairs)
        if table.n_bytes > most_bytes:
            return None
    return table.patterns
