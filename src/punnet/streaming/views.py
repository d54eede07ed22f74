"""A stream's groups as weighted baskets, which every search can read."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.kernels.streaming.table import Patterns
from punnet.model.baskets import Baskets, Hierarchy
from punnet.model.labels import Labels
from punnet.model.rows import Counts, Ids, as_ids, make_rows, offsets_of
from punnet.model.scope import Scope
from punnet.streaming import patterns as lists
from punnet.streaming import periods, tracking
from punnet.streaming.patterns import PatternTable
from punnet.streaming.state import State
from punnet.words import quoted


class View:
    """The counts as they stand, in order of group and period. Later updates leave it out of date."""

    def __init__(self, state: State) -> None:
        self.state, self.tally = state, state.tally
        self.names = [tracking.name_of(group.members, state.nodes) for group in self.tally.groups]
        self._numbers = {name: number for number, name in reversed(list(enumerate(self.names)))}
        self._n_items = state.nodes.n_items
        self._known_members: dict[int, tuple[Ids, Labels, Ids]] = {}

    @cached_property
    def patterns(self) -> Patterns:
        held = self.tally.patterns
        order = np.argsort(held.tags, kind="stable")
        return lists.taken(held, order[held.weights[order] != 0])

    @cached_property
    def periods(self) -> Counts:
        """Those that are kept, ascending. One is empty if its only basket was taken back."""
        return np.array(sorted(self.tally.baskets), np.int64)

    @cached_property
    def totals(self) -> Counts:
        """Shape (periods, groups): the denominators."""
        rows = [self.tally.totals[period] for period in self.periods.tolist()]
        return np.array(rows, np.int64).reshape(len(rows), len(self.names))

    @cached_property
    def starts(self) -> Counts:
        """Where the patterns of each group start, and the last one's end."""
        return np.searchsorted(self.patterns.tags, lists.tags_of(np.arange(len(self.names) + 1), 0))

    def chosen(self, scope: Scope) -> list[int]:
        """The groups that `scope` asks about: one, or all that any basket of its range has touched."""
        for option in scope.given("taxonomy"):
            raise PunnetError(f"A stream keeps the taxonomy that it was started with: leave out `{option}`.")
        for option in scope.given("level", "across"):
            raise PunnetError(
                f"`{option}` does not apply to a stream, which counts only inside the groups that it tracks. "
                "Name one with `within`; to count nodes of different classes together, `track` them."
            )
        if not self.names:
            raise PunnetError("This stream tracks nothing. Choose groups with `track`.")
        if scope.within is not None:
            return [self.find(scope.within)]
        wanted = np.isin(lists.periods_of(self.patterns), self.periods[self.range_of(scope)])
        touched = np.unique(lists.groups_of(self.patterns)[wanted]).tolist()
        return sorted(touched, key=self.order) or [min(range(len(self.names)), key=self.order)]

    def order(self, number: int) -> tuple[int, int, str]:
        """Classes as the taxonomy has them, then hand-picked groups by name."""
        members = self.tally.groups[number].members
        return bool(members.picked), members.parent, self.names[number]

    def identity(self, number: int) -> frozenset[str]:
        """What a group is in any stream. Its name is only as long as its namesakes in this one make it."""
        members = self.tally.groups[number].members
        return frozenset(map(self.state.nodes.path, members.picked or [members.parent]))

    def find(self, within: object) -> int:
        if isinstance(within, str) and within in self._numbers:
            return self._numbers[within]
        nodes = self.state.nodes
        if nodes.tree is not None and isinstance(within, list | tuple) and nodes.tree.named(within):
            wanted = [tracking.Members(nodes.tree.find(within, "within", classes_only=True))]
        else:
            wanted = tracking.resolve([within], nodes, "within")
        if len(wanted) > 1:
            raise PunnetError(f"`within` takes one class, and {within!r} is a level.")
        for number, group in enumerate(self.tally.groups):
            if group.members == wanted[0]:
                return number
        raise PunnetError(
            f"`within` names {within!r}, which this stream has not tracked. It has {quoted(self.names)}. "
            "Add it with `track`, for the baskets to come."
        )

    def range_of(self, scope: Scope) -> slice:
        """Which of `periods` the scope takes: all that hold any moment from `since` to `until`."""
        period, given = self.state.settings.period, scope.given("since", "until")
        if not given:
            return slice(None)
        if period is None:
            raise PunnetError(f"`{given[0]}` needs a stream that was started with a `time` and a `period`.")
        first, last = periods.UNDATED + 1, periods.last_number(period)
        if scope.since is not None:
            first = periods.number_of(scope.since, period, "since")
        if scope.until is not None:
            last = periods.number_of(scope.until, period, "until", last=True)
        if first > last:
            raise PunnetError(f"`since` ({scope.since}) is after `until` ({scope.until}).")
        return slice(*np.searchsorted(self.periods, [first, last + 1]).tolist())

    def baskets(self, number: int, scope: Scope) -> Baskets:
        """A group's distinct patterns in the scope's range, and an empty one to fill up its denominator."""
        chosen = self.range_of(scope)
        found = self._within(number, chosen)
        summed = PatternTable(found._replace(tags=np.zeros_like(found.tags))).patterns
        total = self.totals[chosen, number].sum(keepdims=True)
        return self._as_baskets(number, summed, total)[0]

    def by_month(self, number: int, scope: Scope) -> Baskets:
        """As `baskets`, with months kept apart and given as `times` where the counts allow control for them."""
        period, chosen = self.state.settings.period, self.range_of(scope)
        if period not in periods.WITHIN_A_MONTH or self.tally.groups[number].pairs_only:
            return self.baskets(number, scope)
        months = periods.months_of(self.periods[chosen], period)
        distinct, month_of = months.unique(maintain_order=True), months.rle_id().to_numpy().astype(np.int64)
        found = self._within(number, chosen)
        found = found._replace(tags=month_of[np.searchsorted(self.periods[chosen], lists.periods_of(found))])
        totals = np.zeros(len(distinct), np.int64)
        np.add.at(totals, month_of, self.totals[chosen, number])
        baskets, owners = self._as_baskets(number, PatternTable(found).patterns, totals)
        return replace(baskets, times=distinct.gather(owners))

    def by_period(self, number: int, scope: Scope) -> tuple[Baskets, Ids, Counts]:
        """As `baskets` with periods kept apart; each row's period, from 0; and each period's total."""
        chosen = self.range_of(scope)
        found, totals = self._within(number, chosen), self.totals[chosen, number]
        positions = np.searchsorted(self.periods[chosen], lists.periods_of(found))
        baskets, owners = self._as_baskets(number, found._replace(tags=positions), totals)
        dated = self.periods[chosen] != periods.UNDATED
        return baskets, owners, np.where(dated, totals, 0)

    def paths(self, number: int) -> pl.Series:
        """The path of each of a group's items, in the order of their labels."""
        members, _, ids = self._members(number)
        return self.state.nodes.paths_of(members[np.argsort(ids)].tolist())

    def _within(self, number: int, chosen: slice) -> Patterns:
        kept = self.periods[chosen]
        bounds = lists.tags_of(number, [kept[0], kept[-1] + 1] if len(kept) else [0, 0])
        return lists.taken(self.patterns, np.arange(*np.searchsorted(self.patterns.tags, bounds)))

    def _members(self, number: int) -> tuple[Ids, Labels, Ids]:
        """The nodes that a group has held in any period, their labels, and each one's id among those."""
        if number not in self._known_members:
            entries = slice(*self.patterns.offsets[self.starts[number : number + 2]])
            members = np.unique(self.patterns.nodes[entries])
            self._known_members[number] = members, *self.state.nodes.labels_of(members.tolist())
        return self._known_members[number]

    def _as_baskets(self, number: int, found: Patterns, totals: Counts) -> tuple[Baskets, Ids]:
        """Patterns whose tags are positions in `totals` as baskets, and the tag of each row."""
        group, nodes = self.tally.groups[number], self.state.nodes
        members, labels, ids = self._members(number)
        if group.pairs_only:
            found = _without_overlap(found)
        empty = totals.copy()
        np.subtract.at(empty, found.tags, found.weights)
        filling = Patterns(np.arange(len(totals)), np.zeros(len(totals) + 1, np.int64), members[:0], empty)
        found = lists.joined([found, filling])
        found = lists.taken(found, found.weights != 0)
        sizes = lists.sizes_of(found)
        keys = np.repeat(np.arange(len(sizes)) << 32, sizes) | ids[np.searchsorted(members, found.nodes)]
        keys.sort()
        rows = make_rows(found.offsets, keys & 0xFFFFFFFF, found.weights)
        layout = "lines" if labels.columns is None else "table"
        details = {"options": {"ignore_case": self.state.settings.reading.get("ignore_case", False)}}
        baskets = Baskets(rows, labels, layout, details=details, pairs_only=group.pairs_only)
        if nodes.tree is not None or group.members.picked:
            # A basket's size is its members of the group, but whether size matters depends on all the items.
            ones = np.ones(len(rows.items), np.int32)
            baskets = replace(baskets, hierarchy=Hierarchy(baskets.spans, as_ids(sizes), ones, self._n_items))
        return baskets, as_ids(found.tags)


def _without_overlap(counts: Patterns) -> Patterns:
    """Counts of nodes and pairs as rows: a node's own row gives up what its pairs' rows already count."""
    is_pair = lists.sizes_of(counts) == 2
    pairs = lists.taken(counts, is_pair)
    ones = offsets_of(np.ones(len(pairs.nodes), np.int64))
    overlap = Patterns(np.repeat(pairs.tags, 2), ones, pairs.nodes, -np.repeat(pairs.weights, 2))
    return lists.joined([pairs, PatternTable(lists.taken(counts, ~is_pair), overlap).patterns])
