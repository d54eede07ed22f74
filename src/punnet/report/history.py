"""What a stream knows beyond a result: where its groups lie in the taxonomy, and counts period by period."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.mining.applying.matching import id_column
from punnet.mining.persistence import count_by_period, with_period_items
from punnet.model.rows import Counts, as_ids
from punnet.model.scope import Scope
from punnet.report.catalogue import Path, items_of
from punnet.report.entries import Entry, key_of, sides_of
from punnet.streaming.periods import UNDATED, start_of
from punnet.streaming.views import View

_MOST_POINTS = 54


class Course(NamedTuple):
    """A rule's counts at each point in time."""

    step: str
    """What a point covers: "month", or "3 days"."""
    starts: list[str]
    totals: Counts
    given: Counts
    follows: Counts
    both: Counts


@dataclass(frozen=True)
class History:
    view: View
    scope: Scope
    threads: int | None = None

    def group_paths(self) -> dict[str, Path]:
        nodes = self.view.state.nodes
        if nodes.tree is None:
            return {}
        return {
            name: tuple(nodes.tree.path(node)) for node, name in nodes.class_names.items() if node < len(nodes.tree)
        }

    def courses(self, entries: list[Entry]) -> dict[Hashable, Course]:
        """The course of each rule and pair, by its key. None has one without two periods to compare."""
        numbers = self.view.periods[self.view.range_of(self.scope)]
        period = self.view.state.settings.period
        if period is None or np.count_nonzero(numbers != UNDATED) < 2:
            return {}
        courses: dict[Hashable, Course] = {}
        linked = sorted((entry for entry in entries if _is_rule_or_pair(entry)), key=self._group_of)
        for group, members in groupby(linked, self._group_of):
            courses |= self._group_courses(group, list(members), numbers, period)
        return courses

    def _group_of(self, entry: Entry) -> int:
        name = entry.row.get("group", self.scope.within)
        return 0 if name is None else self.view.find(name)

    def _group_courses(self, group: int, entries: list[Entry], numbers: Counts, period: str) -> dict[Hashable, Course]:
        baskets, owners, totals = self.view.by_period(group, self.scope)
        dated = numbers != UNDATED
        first = int(numbers[dated][0])
        width = (int(numbers[-1]) - first) // _MOST_POINTS + 1
        # Baskets with no time go to the point -1, which is not counted.
        points, point_of = np.unique(np.where(dated, (numbers - first) // width, -1), return_inverse=True)
        shown = np.flatnonzero(points >= 0)
        # Beside the classes of other groups, a group's integers are text.
        own = {str(name): name for name in baskets.labels.names}
        for item in {str(item) for entry in entries for item in items_of(entry.row)} - own.keys():
            raise PunnetError(f"`stream` has no {item!r} there. Give the stream that this result came from.")
        marked = with_period_items(baskets, as_ids(point_of[owners]), len(points))
        left, right = (
            id_column(pl.Series([[own[str(item)] for item in items] for items in side]), baskets.labels)
            for side in zip(*(sides_of(entry.row) for entry in entries), strict=True)
        )
        given, follows, both = (
            count_by_period(marked, sets, baskets.n_items + shown, self.threads)
            for sets in (left, right, left.list.concat(right))
        )
        spelling = "%Y-%m-%d %H:%M" if period == "hour" else "%Y-%m-%d"
        starts = [start_of(first + width * int(point), period).strftime(spelling) for point in points[shown]]
        step = period if width == 1 else f"{width} {period}s"
        sums = np.bincount(point_of, totals).astype(np.int64)[shown]
        return {
            key_of(entry.row): Course(step, starts, sums, given[row], follows[row], both[row])
            for row, entry in enumerate(entries)
        }


def _is_rule_or_pair(entry: Entry) -> bool:
    return "antecedent" in entry.row or len(entry.row["items"]) == 2
