"""Synthetic baskets after Agrawal and Srikant's recipe (1994), the one behind IBM's Quest generator.

Baskets are filled with patterns, sets of items that tend to be bought together. Each pattern has its own
popularity, shares some items with the pattern before it, and loses a few at random whenever it is used.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from punnet import progress
from punnet.errors import PunnetError
from punnet.model.query import check_number, check_whole
from punnet.model.rows import Counts, Floats, offsets_of

MOST_LINES = 500_000_000
MOST_ITEMS = 10_000_000
MOST_PATTERN_ENTRIES = 100_000_000
MOST_MEAN_SIZE = 10_000

_MEAN_SHARED_FRACTION = 0.5
_CORRUPTION_MEAN, _CORRUPTION_VARIANCE = 0.5, 0.1
_BLOCK_LINES = 1 << 19


class _Patterns(NamedTuple):
    """Pattern p is `items[offsets[p] : offsets[p + 1]]`."""

    offsets: Counts
    items: Counts
    cumulative_popularity: Floats
    corruption: Floats
    """The chance of losing an item, and then each further one."""


@dataclass(frozen=True)
class Quest:
    baskets: int = 100_000
    items: int = 1_000
    basket_size: float = 20
    patterns: int | None = None
    pattern_size: float = 4

    def __post_init__(self) -> None:
        for option in ("baskets", "items", "patterns"):
            check_whole(option, getattr(self, option), least=1)
        if self.items > MOST_ITEMS:
            raise PunnetError(f"`items` may be at most {MOST_ITEMS:,}.")
        for option in ("basket_size", "pattern_size"):
            check_number(option, getattr(self, option), 1, MOST_MEAN_SIZE)
        if self.basket_size > self.items:
            raise PunnetError(f"`basket_size` ({self.basket_size:g}) is above `items` ({self.items:,}).")
        # A basket holds a pattern at the least.
        if self.baskets > MOST_LINES / self._basket_lines:
            raise PunnetError(f"That would pass {MOST_LINES:,} lines. Lower `baskets` or `basket_size`.")
        if self._n_patterns > MOST_PATTERN_ENTRIES / self.pattern_size:
            raise PunnetError(
                f"The patterns would pass {MOST_PATTERN_ENTRIES:,} items in all. Lower `patterns` or `pattern_size`."
            )

    @property
    def _n_patterns(self) -> int:
        return self.patterns or 2 * self.items

    @property
    def _basket_lines(self) -> float:
        return max(self.basket_size, self.pattern_size)

    def lines(self, seed: int) -> pl.DataFrame:
        """The columns `basket` and `item`, both numbered from 1 and in order."""
        random = np.random.default_rng(seed)
        patterns = self._draw_patterns(random)
        block = int(_BLOCK_LINES / self._basket_lines)
        frames = []
        with progress.task("Generating synthetic baskets", self.baskets) as advance:
            for first in range(0, self.baskets, block):
                n_baskets = min(block, self.baskets - first)
                baskets, items = self._fill(random, patterns, n_baskets)
                frame = pl.DataFrame({"basket": baskets + first + 1, "item": items + 1})
                frames.append(frame.cast(pl.Int32))
                advance(n_baskets)
        return pl.concat(frames)

    def _draw_patterns(self, random: np.random.Generator) -> _Patterns:
        n = self._n_patterns
        sizes = 1 + random.poisson(self.pattern_size - 1, n)
        offsets = offsets_of(sizes)
        n_shared = np.minimum(np.rint(random.exponential(_MEAN_SHARED_FRACTION, n) * sizes), np.roll(sizes, 1))
        n_shared[0] = 0

        # A shared entry points at one of the pattern before; following the pointers ends at a fresh draw.
        origins = np.arange(offsets[-1])
        owners = np.repeat(np.arange(n), sizes)
        places = origins - offsets[owners]
        shared = np.flatnonzero(places < n_shared[owners])
        before = owners[shared] - 1
        turns = random.integers(sizes)
        origins[shared] = offsets[before] + (turns[before] + places[shared]) % sizes[before]
        while not np.array_equal(further := origins[origins], origins):
            origins = further

        popularity = random.exponential(size=n).cumsum()
        corruption = random.normal(_CORRUPTION_MEAN, _CORRUPTION_VARIANCE**0.5, n).clip(0, 0.99)
        items = random.integers(self.items, size=len(origins))[origins]
        return _Patterns(offsets, items, popularity / popularity[-1], corruption)

    def _fill(self, random: np.random.Generator, patterns: _Patterns, n_baskets: int) -> tuple[Counts, Counts]:
        """The basket and the item of each line, by cutting one long run of patterns into baskets."""
        ends = (1 + random.poisson(self.basket_size - 1, n_baskets)).cumsum()
        chosen, kept = np.empty((2, 0), np.int64)
        while True:
            # A pattern that straddles the end of a basket goes to the side that holds more of it.
            cuts = np.searchsorted(kept.cumsum() - kept / 2, ends - random.random(n_baskets) + 0.5)
            at_least_one = np.arange(1, n_baskets + 1)
            cuts = np.maximum.accumulate(np.maximum(cuts - at_least_one, 0)) + at_least_one
            if cuts[-1] < len(kept):
                break
            more = _draw_uses(random, patterns, n_baskets + int(ends[-1] / self.pattern_size))
            chosen, kept = np.concatenate([[chosen, kept], more], axis=1)

        uses, items = _choose_items(random, patterns, chosen[: cuts[-1]], kept[: cuts[-1]])
        basket_of_use = np.repeat(np.arange(n_baskets), np.diff(cuts, prepend=0))
        lines = np.sort(basket_of_use[uses] * self.items + items)
        return np.divmod(lines[np.diff(lines, prepend=-1) > 0], self.items)


def _draw_uses(random: np.random.Generator, patterns: _Patterns, n: int) -> tuple[Counts, Counts]:
    """Patterns drawn by popularity, and how many of its items each keeps: one at the least."""
    chosen = np.searchsorted(patterns.cumulative_popularity, random.random(n))
    sizes = patterns.offsets[chosen + 1] - patterns.offsets[chosen]
    lost = random.geometric(1 - patterns.corruption[chosen]) - 1
    return chosen, np.maximum(sizes - lost, 1)


def _choose_items(
    random: np.random.Generator, patterns: _Patterns, chosen: Counts, wanted: Counts
) -> tuple[Counts, Counts]:
    """Pairs (u, item): any `wanted[u]` items of pattern `chosen[u]`, by selection sampling."""
    uses, entries, stops = np.arange(len(chosen)), patterns.offsets[chosen], patterns.offsets[chosen + 1]
    taken_uses, taken_entries = [], []
    while len(uses):
        taken = random.random(len(uses)) * (stops - entries) < wanted
        taken_uses.append(uses[taken])
        taken_entries.append(entries[taken])
        wanted = wanted - taken
        going = np.flatnonzero(wanted)
        uses, entries, stops, wanted = uses[going], entries[going] + 1, stops[going], wanted[going]
    return np.concatenate(taken_uses), patterns.items[np.concatenate(taken_entries)]
