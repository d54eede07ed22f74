"""All that a stream remembers: its settings, its nodes, its counts and the files that they came from."""

import copy
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from punnet.errors import PunnetError
from punnet.model.baskets import Baskets
from punnet.model.labels import as_list
from punnet.model.query import check_choice, check_whole
from punnet.model.rows import Ids, Rows, make_rows, offsets_of
from punnet.model.taxonomy import Tree
from punnet.streaming import periods, tracking
from punnet.streaming.growing import united
from punnet.streaming.ledger import CountedFile, shared_file
from punnet.streaming.nodes import ROOT_NAME, Nodes
from punnet.streaming.tally import Tally
from punnet.streaming.tracking import STOPPED, TRACKED, Members
from punnet.words import quoted

DEFAULT_MEMORY_MB = 256
MOST_MEMORY_MB = 32_000
"""Keeps the number of patterns within the 31 bits that the hash table has for it."""
MOST_BASKETS = 1 << 53
FILTERS = ("where", "having", "ignore_case", "missing")
"""The reading options that decide what a count means, whatever a shop calls its columns."""

# Small updates wait until they are this many entries and rows together, and are then counted as one.
_WAITING = 1 << 16


@dataclass(frozen=True, kw_only=True)
class Settings:
    period: str | None = None
    keep_periods: int | None = None
    memory_mb: int = DEFAULT_MEMORY_MB
    reading: Mapping[str, Any] = field(default_factory=dict)
    """The options of `read`, in JSON's types."""
    classes: Mapping[str, list[Any]] | None = None
    """For a taxonomy that grows with the baskets: its `levels`, which are columns, or its `prefixes`."""

    def __post_init__(self) -> None:
        check_choice("period", self.period, periods.PERIODS)
        check_whole("keep_periods", self.keep_periods, least=1)
        check_whole("memory_mb", self.memory_mb or 0, least=1)
        if self.memory_mb > MOST_MEMORY_MB:
            raise PunnetError(f"`memory_mb` can be at most {MOST_MEMORY_MB:,}.")
        if self.keep_periods is not None and self.period is None:
            raise PunnetError(f"`keep_periods` needs a `period`: one of {', '.join(periods.PERIODS)}.")
        object.__setattr__(self, "memory_mb", int(self.memory_mb))
        object.__setattr__(self, "keep_periods", self.keep_periods and int(self.keep_periods))

    @property
    def budget(self) -> int:
        return self.memory_mb * 10**6


class State:
    def __init__(self, tree: Tree | None, settings: Settings) -> None:
        self.settings = settings
        self.nodes = Nodes(tree, ignore_case=bool(settings.reading.get("ignore_case")))
        self.files: list[CountedFile] = []
        self.origins: list[str] = []
        """Random marks of the streams whose baskets came from no file, so that none is merged in twice."""
        self.open_depths: set[int] = set()
        """In a taxonomy that grows, the levels whose new classes are tracked."""
        self._tally = Tally(self.nodes, settings.budget, settings.keep_periods)
        self._waiting: list[tuple[Rows, Ids]] = []
        self._n_waiting = 0
        self.is_saved = False

    @property
    def tally(self) -> Tally:
        """The counts, with nothing left waiting."""
        if self._waiting:
            parts, numbers = zip(*self._waiting, strict=True)
            offsets, items, weights = zip(*parts, strict=True)
            lengths = np.concatenate([np.diff(own) for own in offsets])
            rows = make_rows(offsets_of(lengths), np.concatenate(items), np.concatenate(weights))
            self._waiting, self._n_waiting = [], 0
            self._tally.count(rows, None, np.concatenate(numbers), threads=1)
        return self._tally

    def configure(self, settings: Settings) -> None:
        """Take another budget, or another way to spell files."""
        self.settings, self.tally.budget = settings, settings.budget
        self.tally.keep_to_budget()

    def become(self, earlier: "State") -> None:
        """Go back to a copy, which is used up."""
        self.__dict__ = earlier.__dict__

    def empty_copy(self) -> "State":
        """The same settings and groups, with nothing counted."""
        empty = State(self.nodes.tree, self.settings)
        empty.open_depths = set(self.open_depths)
        groups = self.tally.groups
        numbers = empty.nodes.adopt(self.nodes)
        empty.tally.numbers((group.members.renumbered(numbers) for group in groups), TRACKED)
        for theirs, own in zip(empty.tally.groups, groups, strict=True):
            theirs.status, theirs.pairs_only = own.status, own.pairs_only
        return empty

    def track(self, wanted: Any) -> None:
        """Start on the groups in `wanted`, or with None on those that fit."""
        tally = self.tally
        if self.settings.classes is not None:
            depths, wanted = self._levels_among(wanted)
            groups = tracking.resolve(wanted, self.nodes, "track") + self._classes_at(depths)
            self.open_depths |= depths
        elif wanted is None:
            groups = tracking.by_default(self.nodes, tally.budget, self.settings.keep_periods or 1)
        else:
            groups = tracking.resolve(wanted, self.nodes, "track")
            tracking.check_fit(groups, self.nodes, tally.budget)
        starting = [n for n in tally.numbers(groups, STOPPED) if tally.groups[n].status != TRACKED]
        for number in starting:
            tally.groups[number].missed_files = (1 << len(self.files)) - 1
        tally.set_status(starting, TRACKED)
        tally.keep_to_budget()

    def untrack(self, wanted: Any) -> None:
        depths, rest = self._levels_among(wanted) if self.settings.classes else (set(), wanted)
        groups = set(tracking.resolve(rest, self.nodes, "untrack") + self._classes_at(depths))
        numbers = [number for number, group in enumerate(self.tally.groups) if group.members in groups]
        if not numbers and not depths & self.open_depths:
            raise PunnetError(f"`untrack` names {wanted!r}, which this stream has never tracked.")
        self.open_depths -= depths
        self.tally.set_status(numbers, STOPPED)

    def _levels_among(self, wanted: Any) -> tuple[set[int], list[Any]]:
        """The depths of the growing taxonomy's levels that `wanted` names, and the rest of it."""
        levels, prefixes = ((self.settings.classes or {})[kind] for kind in ("levels", "prefixes"))
        depths = {str(depth): depth for depth in range(1, len(levels or prefixes) + 1)}
        if wanted is None:
            return set(depths.values()), [ROOT_NAME]
        depths |= {level.casefold(): depth for depth, level in enumerate(levels, 1)}
        named = [(entry, depths.get(str(entry).strip().casefold())) for entry in as_list(wanted)]
        rest = [entry for entry, depth in named if depth is None]
        for entry in rest if self.nodes.tree is None else ():
            if entry not in (ROOT_NAME, "root"):
                raise PunnetError(
                    f"This stream's classes come with its baskets, so it does not know {entry!r} yet. "
                    f"For now, `track` can name 'root' or a level: {quoted(list(levels or depths))}."
                )
        return {depth for _, depth in named if depth is not None}, rest

    def _classes_at(self, depths: set[int]) -> list[Members]:
        if (tree := self.nodes.tree) is None:
            return []
        return list(map(Members, np.flatnonzero(np.isin(tree.depths, list(depths)) & ~tree.is_leaf).tolist()))

    def extend(self, seen: Tree) -> None:
        """Let a growing taxonomy take in the nodes of `seen`."""
        tally = self.tally
        if (grown := united(self.nodes.tree, seen)) is None:
            return
        numbers = self.nodes.regrow(*grown)
        tally.renumber(numbers)
        old = set(numbers.tolist())
        tally.track_from_the_start([new for new in self._classes_at(self.open_depths) if new.parent not in old])

    def periods_of(self, baskets: Baskets) -> Ids:
        if self.settings.period is None or len(baskets.rows.weights) == 0:
            return np.zeros(len(baskets.rows.weights), np.int32)
        if baskets.times is None:
            raise PunnetError(f"This stream counts by {self.settings.period}, so its baskets need a `time`.")
        return periods.numbers_of(baskets.times, self.settings.period)

    def count(self, baskets: Baskets, threads: int | None, numbers: Ids | None = None) -> None:
        """Count baskets that came from no file. `numbers` are their periods, if their own times are not."""
        numbers = self.periods_of(baskets) if numbers is None else numbers
        rows, nodes = baskets.rows, self.nodes.of_labels(baskets.labels)
        if len(numbers) and not self.origins:
            self.origins.append(os.urandom(8).hex())
        items = rows.items[rows.offsets[0] : rows.offsets[-1]]
        if len(items) + len(numbers) >= _WAITING:
            self.tally.count(rows, nodes, numbers, threads)
            return
        self._waiting.append((Rows(rows.offsets.copy(), nodes[items], rows.weights.copy()), numbers))
        self._n_waiting += len(items) + len(numbers) + 64  # A part has a cost of its own.
        if self._n_waiting >= _WAITING:
            _ = self.tally

    def count_from_file(
        self,
        number: int,
        fresh: Baskets | None,
        before: Baskets | None,
        after: Baskets | None,
        threads: int | None,
    ) -> None:
        """Count baskets of the ledger's file `number`, whose older ones went from `before` to `after`."""
        tally = self.tally
        # A group that may not have counted the old form of a basket must not take it back.
        whole = np.array([not group.missed_files >> number & 1 for group in tally.groups], np.bool_)
        changes = ((before, -1, whole), (after, 1, whole), (fresh, 1, None))
        steps = [(baskets, sign, only) for baskets, sign, only in changes if baskets is not None]
        numbers = [self.periods_of(baskets) for baskets, _, _ in steps]  # Any refusal comes before any count.
        for (baskets, sign, only), own in zip(steps, numbers, strict=True):
            rows = baskets.rows if sign > 0 else baskets.rows._replace(weights=-baskets.rows.weights)
            tally.count(rows, self.nodes.of_labels(baskets.labels), own, threads, only)
        if before is not None and after is not None:
            self.nodes.complete_labels(after.labels)
        if before is not None:
            # The earlier version may have ended in the middle of an item's name.
            doubtful = self.nodes.of_labels(before.labels)
            doubtful = doubtful[doubtful >= self.nodes.n_fixed]
            held = [self.nodes.of_labels(baskets.labels) for baskets in (after, fresh) if baskets is not None]
            held.append(tally.patterns.nodes[np.repeat(tally.patterns.weights != 0, np.diff(tally.patterns.offsets))])
            self.nodes.forget(doubtful[~np.isin(doubtful, np.concatenate(held))])

    def merge(self, other: "State", name: str) -> None:
        """`other` is used up."""
        if (obstacle := self._obstacle(other)) is not None:
            raise PunnetError(f"Cannot merge {name}: {obstacle}.")
        for one, another in ((other, self), (self, other)) if self.settings.classes else ():
            if another.nodes.tree is not None:
                one.extend(another.nodes.tree)
        if self.nodes.tree != other.nodes.tree:
            raise PunnetError(
                f"Cannot merge {name}: an item has a class in one state that was blank in the other. "
                "Count both anew with one `taxonomy` file."
            )
        self.open_depths |= other.open_depths
        tally, theirs = self.tally, other.tally
        numbers = self.nodes.adopt(other.nodes)
        self.nodes.learn(other.nodes, numbers)
        tally.merge(theirs, numbers, len(self.files), len(other.files))
        self.files += copy.deepcopy(other.files)
        self.origins += other.origins

    def _obstacle(self, other: "State") -> str | None:
        own, theirs = self.settings, other.settings
        if own.classes != theirs.classes or (own.classes is None and self.nodes.tree != other.nodes.tree):
            return "it has another taxonomy"
        pairs = {
            "period": (own.period, theirs.period),
            "keep_periods": (own.keep_periods, theirs.keep_periods),
        }
        pairs |= {name: (own.reading.get(name), theirs.reading.get(name)) for name in FILTERS}
        for option, (one, another) in pairs.items():
            if one != another:
                return f"`{option}` is {spelled(another)} there and {spelled(one)} here"
        if self.tally.n_counted + other.tally.n_counted > MOST_BASKETS:
            return f"together they pass the limit of {MOST_BASKETS:,} baskets"
        return self.overlap_with(other)

    def overlap_with(self, other: "State") -> str | None:
        """Why the two are known to hold some of the same baskets, if they are."""
        if (name := shared_file(self.files, other.files)) is not None:
            return f"both have counted rows of {name}, whose baskets would count twice"
        if set(self.origins) & set(other.origins):
            return "some baskets are in both, from a copy or an earlier merge"
        return None


def spelled(setting: object) -> str:
    return "not set" if setting is None else repr(setting)
