"""Search units on threads, and build flat arrays of the sets found. Nothing here knows labels or options."""

from collections.abc import Sequence
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from punnet.kernels.itemsets.descent import DONE, NEEDS_REPACKING, NEEDS_ROOM, descend
from punnet.kernels.itemsets.packing import repack, room_to_pack
from punnet.kernels.itemsets.records import COLUMN, LEVEL, SEARCH, STEP, Records, Stack, Traits
from punnet.kernels.itemsets.trail import COUNTLESS, spell_out
from punnet.kernels.vectors import LANES
from punnet.mining.itemsets.units import Units
from punnet.mining.quota import Quota
from punnet.mining.ranked import cut_evenly
from punnet.model.memory import aligned_words, unset
from punnet.model.rows import Counts, Ids, as_ids, offsets_of
from punnet.workers import checkpoint, run_in_stretches, run_pieces, thread_count

KINDS = ("all", "closed", "maximal")
_TRAIL_STEPS = 1 << 16
_FIRST_WORDS = 1 << 19
_PIECES_A_THREAD = 16


@dataclass(frozen=True, kw_only=True)
class Goal:
    """Which sets to find. Arrays go by item id."""

    least: int
    kind: str = "all"
    min_size: int = 1
    max_size: int | None = None
    spans: Ids
    needs: Counts
    """For each item, a bit for each need that it meets."""
    all_needs: int = 0
    """The needs that a set must meet."""


class Sets(NamedTuple):
    """Set s holds the ascending `items[offsets[s] : offsets[s + 1]]`, as do `counts[s]` baskets."""

    offsets: Counts
    items: NDArray[Any]
    counts: Counts


class _Trail(NamedTuple):
    steps: Records
    n_sets: int
    n_entries: int


class _Piece(NamedTuple):
    """The units [start, stop), or one of `n_parts` shares of each."""

    start: int
    stop: int
    part: int = 0
    n_parts: int = 1


def search_units(
    units: Units, ranks: range, goal: Goal, value_of: NDArray[Any], limit: int, threads: int | None
) -> Sets:
    """The sets of the units `ranks`, with `value_of[item id]` for each item, which must ascend with the id.

    Raises `TooMany` as soon as there are more than `limit`.
    """
    trails = _trails(units, ranks, goal, limit, threads)
    return _spelled_out(trails, _max_size(units, goal), units.longest, value_of[units.items], threads)


def count_sets(units: Units, ranks: range, goal: Goal, limit: int, threads: int | None) -> int:
    """How many sets `search_units` would give, without building them."""
    return sum(trail.n_sets for trail in _trails(units, ranks, goal, limit, threads))


def _trails(units: Units, ranks: range, goal: Goal, limit: int, threads: int | None) -> list[_Trail]:
    searcher = _Searcher(units, goal, Quota(min(limit, COUNTLESS - 1)))
    pieces = _pieces(units, ranks, thread_count(threads))
    # The late units have the most candidates. Begun last, one of them would keep the other threads waiting.
    found = run_pieces(searcher.search, pieces[::-1], threads, "Searching for itemsets")[::-1]
    return [trail for piece in found for trail in piece]


def _max_size(units: Units, goal: Goal) -> int:
    return min(goal.max_size or units.longest, units.longest)


def _pieces(units: Units, ranks: range, n_threads: int) -> list[_Piece]:
    """Pieces of work whose sets, laid end to end, are in one order however many pieces there are."""
    if units.has_bitmaps:
        n_parts = max(1, n_threads // 2)
        return [_Piece(rank, rank + 1, part, n_parts) for rank in ranks for part in range(n_parts)]
    n_rows = units.columns["n_rows"][::-1][ranks.start : ranks.stop]
    cuts = cut_evenly(offsets_of(n_rows), _PIECES_A_THREAD * n_threads)
    return [_Piece(ranks.start + start, ranks.start + stop) for start, stop in cuts]


class _Searcher:
    def __init__(self, units: Units, goal: Goal, quota: Quota) -> None:
        self._units, self._quota = units, quota
        self._traits = Traits(goal.needs[units.items], as_ids(goal.spans[units.items]))
        self._idle_stacks: SimpleQueue[Stack] = SimpleQueue()
        self._start = np.zeros(1, SEARCH)
        settings = {
            "kind": KINDS.index(goal.kind),
            "least": goal.least,
            "min_size": min(goal.min_size, units.longest + 1),
            "max_size": _max_size(units, goal),
            "all_needs": goal.all_needs,
            "nested": _any_overlap(self._traits.spans),
            "n_weights": units.n_weights,
        }
        for name, value in settings.items():
            self._start[name] = value

    def search(self, piece: _Piece) -> list[_Trail]:
        units, stack, searches = self._units, self._idle_stack(), self._start.copy()
        search, root = searches[0], stack.levels[0]
        search["part"], search["n_parts"] = piece.part, piece.n_parts
        root["next"], root["last"] = len(units) - 1 - piece.start, len(units) - piece.stop
        trails, status = [], None
        while status != DONE:
            checkpoint()
            status = descend(searches, units.root, self._traits, stack)
            if status == NEEDS_ROOM:
                stack = _grown(stack, int(search["words_wanted"]), int(search["columns_wanted"]))
            elif status == NEEDS_REPACKING:
                level = stack.levels[search["depth"]]
                stack = _grown(stack, int(level["top"]) + room_to_pack(int(level["width"])), 0)
                repack(searches, stack.levels, stack.columns, stack.words)
            elif n_sets := int(search["n_sets"]):
                self._quota.spend(n_sets)
                # As bytes: NumPy copies records one field at a time.
                steps = stack.trail[: search["n_steps"]].view(np.uint8).copy().view(STEP)
                trails.append(_Trail(steps, n_sets, int(search["n_entries"])))
                search["n_steps"] = search["n_told"] = search["n_sets"] = search["n_entries"] = 0
        self._idle_stacks.put(stack)
        return trails

    def _idle_stack(self) -> Stack:
        try:
            return self._idle_stacks.get_nowait()
        except Empty:
            return _new_stack(self._units)


def _any_overlap(spans: Ids) -> bool:
    starts, stops = spans[np.argsort(spans[:, 0])].T
    return bool((starts[1:] < stops[:-1]).any())


def _new_stack(units: Units) -> Stack:
    width = int(units.level["width"][0])
    levels, columns = np.zeros(units.longest + 2, LEVEL), np.empty(2 * len(units) + 4096, COLUMN)
    levels[0], columns[: len(units)] = units.level[0], units.columns
    levels["top"][0], levels["repack_at"][0] = width, np.iinfo(np.int64).max
    words = aligned_words(width + _FIRST_WORDS)
    words[:width] = units.root.bitmaps[:width]  # the shifts
    path, tally = np.empty(units.longest + 1, np.int32), np.zeros(len(units), np.int64)
    return Stack(levels, columns, words, path, tally, np.empty(_TRAIL_STEPS + len(path), STEP))


def _grown(stack: Stack, n_words: int, n_columns: int) -> Stack:
    words, columns = stack.words, stack.columns
    if n_words > len(words):
        words = aligned_words(n_words + n_words // 2)
        in_use = min(int(stack.levels["top"].max()), len(stack.words))
        words[:in_use] = stack.words[:in_use]
    if n_columns > len(columns):
        columns = np.resize(columns, 2 * n_columns)
    return stack._replace(words=words, columns=columns)


def _spelled_out(
    trails: Sequence[_Trail], max_size: int, longest: int, value_of: NDArray[Any], threads: int | None
) -> Sets:
    first_sets = offsets_of([trail.n_sets for trail in trails]).tolist()
    first_entries = offsets_of([trail.n_entries for trail in trails]).tolist()
    offsets, counts = unset(first_sets[-1] + 1), unset(first_sets[-1])
    offsets[0], values = 0, unset(first_entries[-1], value_of.dtype)

    def spell(i: int) -> None:
        path, scratch = np.empty(longest, np.int32), np.empty(2 * longest + LANES, values.dtype)
        ends, own_counts = offsets[first_sets[i] + 1 :], counts[first_sets[i] :]
        own_values = values[: first_entries[i + 1]]
        spell_out(trails[i].steps, max_size, value_of, path, scratch, first_entries[i], ends, own_values, own_counts)

    run_in_stretches(spell, len(trails), threads, "Listing itemsets")
    return Sets(offsets, values, counts)
