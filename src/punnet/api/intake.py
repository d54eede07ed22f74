"""Baskets from Python on their way into a stream: whole, in slices, or one at a time."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from punnet.errors import PunnetError
from punnet.model.baskets import Baskets
from punnet.model.placement import looked_up
from punnet.model.rows import as_ids
from punnet.reading.batches.parts import for_streaming
from punnet.reading.matrices import is_matrix
from punnet.reading.options import ReadOptions
from punnet.reading.pipeline import baskets_of, read_baskets
from punnet.reading.selection import Selection
from punnet.reading.sources import open_table
from punnet.reading.taxonomy_recipe import Recipe
from punnet.spark.frames import are_on_spark, is_spark_frame
from punnet.streaming import periods
from punnet.streaming.patterns import cuts
from punnet.streaming.routing import rows_between
from punnet.streaming.signals import signals_held
from punnet.streaming.state import State

Turn: TypeAlias = Callable[[], AbstractContextManager[State]]
"""Gives the state for one change, so that other threads can ask about it between changes."""

_WAITING_BASKETS = 1 << 15
_WAITING_ITEMS = 1 << 19
_SLICE_ENTRIES = 1 << 24
_ENOUGH_TO_JUDGE = 10
_PLAIN_BASKETS = (list, tuple, set, frozenset)


class Intake:
    """Reads by the stream's options. Single baskets wait here until there are enough to read together."""

    def __init__(self, state: State, threads: int | None) -> None:
        self.state, self.threads = state, threads
        self.options = for_streaming(ReadOptions.of(state.settings.reading))
        classes = state.settings.classes
        self.recipe = Recipe.checked(None, classes["levels"], None, None, classes["prefixes"]) if classes else None
        self._lines = ReadOptions(ignore_case=self.options.ignore_case, missing=self.options.missing)
        options, levels = self.options, self.recipe and self.recipe.levels
        needs_rows = options.where or options.having or levels or options.layout in ("onehot", "text")
        # Lists are rows of cells only where the options could name their columns.
        names_cells = options.names or any(map(str.isdecimal, options.named_columns()))
        self._lists_are_baskets = not (needs_rows or names_cells)
        self._checked: set[object] = set()
        self._waiting: list[tuple[Any, ...]] = []
        self._periods: list[int] = []
        self._n_items = 0
        self._last_time: tuple[object, int] = (None, periods.UNDATED)

    def hold(self, basket: Any, time: object) -> bool:
        """Take one basket of plain text or integers for later, unless it needs the whole reader now."""
        if not self._lists_are_baskets or type(basket) not in _PLAIN_BASKETS:
            return False
        try:
            if not self._checked.issuperset(basket) and not self._check(basket):
                return False
        except TypeError:
            return False
        if time != self._last_time[0] or (time is None and self.state.settings.period):
            self._last_time = time, self._period_of(time)
        self._waiting.append(tuple(basket))
        self._periods.append(self._last_time[1])
        self._n_items += len(basket)
        if len(self._waiting) >= _WAITING_BASKETS or self._n_items >= _WAITING_ITEMS:
            self.settle()
        return True

    def _check(self, basket: Collection[Any]) -> bool:
        """Whether the reader is sure to accept these items, so that no error can come late."""
        for item in basket:
            if not (type(item) is int or (type(item) is str and item.isprintable())):
                return False
        self._checked.update(basket)
        return True

    def _period_of(self, time: object) -> int:
        period = self.state.settings.period
        if period is None:
            raise PunnetError("`time` needs a stream that was started with a `period`.")
        if time is None:
            raise PunnetError(f"This stream counts by {period}, so its baskets need a `time`.")
        return periods.number_of(time, period, "time")

    def settle(self) -> None:
        """Count the baskets that are waiting."""
        if self._waiting:
            with signals_held():
                baskets = self._read(self._waiting, self._lines)
                numbers, self._waiting, self._periods, self._n_items = self._periods, [], [], 0
                self.classify(baskets, check=False)
                self.state.count(baskets, self.threads, as_ids(numbers))

    def take(self, data: Any, time: object, turn: Turn) -> None:
        """Count anything that `read` takes but files."""
        if isinstance(data, Iterator) and not hasattr(data, "read") and not self.options.basket:
            while baskets := list(islice(data, _WAITING_BASKETS)):
                self.take(baskets, time, turn)
            return
        period = None if time is None else self._period_of(time)
        if is_spark_frame(data) or are_on_spark(data):
            self._take_from_spark(data, period, turn)
            return
        plain = self._lists_are_baskets and type(data) is list and data and type(data[0]) in _PLAIN_BASKETS
        options = self._lines if plain else self.options
        read = self._already_read(data) if isinstance(data, Baskets) else self._read(data, options)
        numbers = self.state.periods_of(read) if period is None else np.full(len(read.rows.weights), period, np.int32)
        # A slice is counted within a moment, so that Ctrl-C need not wait long.
        for start, stop in cuts(read.rows.offsets, _SLICE_ENTRIES):
            with turn() as state:
                if start == 0:
                    self.classify(read)
                state.count(
                    replace(read, rows=rows_between(read.rows, start, stop)),
                    self.threads,
                    numbers[start:stop],
                )

    def _take_from_spark(self, data: Any, period: int | None, turn: Turn) -> None:
        """The cluster counts between turns, and nothing is added unless all of it succeeds."""
        from punnet.spark.baskets import read_if_any
        from punnet.spark.streams import add_counts, count_on_spark

        read = self._already_read(data) if are_on_spark(data) else read_if_any(data, self.options)[0]
        if read is None:
            return
        with turn() as state:
            self.classify(read)
            empty = state.empty_copy()
        counted = count_on_spark(empty, read, period)
        with turn() as state:
            add_counts(state, counted, read.labels)

    def classify(self, baskets: Baskets, check: bool = True) -> None:
        """Grow a taxonomy that the baskets spell out, or refuse first baskets that fit no class."""
        nodes = self.state.nodes
        if self.recipe and baskets.n_items:
            self.state.extend(self.recipe.of(baskets))
        elif check and nodes.tree is not None and not nodes.by_code and baskets.n_items >= _ENOUGH_TO_JUDGE:
            looked_up(nodes.tree, baskets.labels, ignore_case=self.options.ignore_case)

    @staticmethod
    def _read(data: Any, options: ReadOptions) -> Baskets:
        """Unlike `read`, this lets a batch be empty."""
        if is_matrix(data):
            return read_baskets(data, options)
        table = open_table(data, options)
        Selection(table, options).check_fit_for_parts()
        return baskets_of(table, options)

    def _already_read(self, baskets: Baskets) -> Baskets:
        if baskets.pairs_only:
            raise PunnetError("These baskets hold only the counts of pairs. Add streams together with `merge`.")
        applied = baskets.details.get("options", {})
        for option in ("where", "having", "ignore_case"):
            if (wanted := getattr(self.options, option)) and applied.get(option) != wanted:
                raise PunnetError(
                    f"This stream has `{option}={wanted!r}`, and these baskets were read without it. "
                    "Give `update` the rows themselves, or `read` them with that option."
                )
        return baskets
