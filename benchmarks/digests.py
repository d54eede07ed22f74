"""A result of any tool as one number that ignores the order of its rows and of the items in each."""

from collections.abc import Collection
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmarks.trials import Answer


def digest(counts: ArrayLike, *sides: Any, without_count: int | None = None) -> Answer:
    """Rows of a count and one column of item lists (an itemset) or two (a rule). Items are integers.

    Counts are rounded, as some tools give only supports. Rows of `without_count` add nothing to the digest.
    """
    whole = np.rint(np.asarray(counts, np.float64))
    hashes = _mix(whole)
    for side in sides:
        lengths, items = _flatten(side)
        running = np.concatenate([np.zeros(1, np.uint64), _mix(items).cumsum()])
        stops = lengths.cumsum()
        hashes = _mix(hashes * np.uint64(3) + running[stops] - running[stops - lengths])
    kept = hashes[whole != without_count]
    return Answer(len(kept), int(kept.sum()))


def _flatten(lists: Collection[Collection[int]] | Any) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The lengths and the items of a Polars or Arrow list column, or of any sequence of sets."""
    if hasattr(lists, "to_arrow"):
        lists = lists.to_arrow()
    if hasattr(lists, "value_lengths"):
        return lists.value_lengths().to_numpy().astype(np.int64), lists.flatten().to_numpy()
    return np.fromiter(map(len, lists), np.int64), np.fromiter(chain.from_iterable(lists), np.int64)


def _mix(values: NDArray[Any]) -> NDArray[np.uint64]:
    """SplitMix64's scrambling of each value."""
    mixed = values.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return mixed
