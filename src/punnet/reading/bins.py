"""Cutting a column of numbers into a few levels with readable names."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from punnet.model.rows import Counts, Floats
from punnet.reading.coding import Coded

Bins: TypeAlias = int | Sequence[float]
"""How many bins, or their edges."""

DEFAULT_BINS = 4
MOST_UNBINNED = 10
"""Numbers with no more distinct values than this are levels as they stand."""


def bin_names(column: Coded, own_bins: Bins | None, general_bins: object) -> list[str]:
    """The level of each of a column's ascending numbers, by the `bins` given for it or else for all."""
    values = column.values.cast(pl.Float64).to_numpy()
    wanted = own_bins or (general_bins if isinstance(general_bins, int) else DEFAULT_BINS)
    if not isinstance(wanted, int):
        return _names_by_edges(values, wanted)
    if len(values) > (wanted if own_bins else max(wanted, MOST_UNBINNED)):
        return _names_by_quantile(values, column.counts(), wanted)
    return [str(value) if isinstance(value, int) else _spelled(value) for value in column.values]


def _names_by_edges(values: Floats, edges: Sequence[float]) -> list[str]:
    """The bin of each value. A bin holds its lower edge, and is named by its edges whatever the data."""
    shown = [_spelled(edge) for edge in edges]
    between = [f"{low} to under {high}" for low, high in pairwise(shown)]
    names = np.array([f"under {shown[0]}", *between, f"{shown[-1]} and over"], object)
    return list(names[np.searchsorted(edges, values, side="right")])


def _names_by_quantile(values: Floats, counts: Counts, n_bins: int) -> list[str]:
    """The bin of each of these distinct ascending values, which `counts` rows hold.

    A value that would fill a bin by itself gets one of its own, besides the `n_bins` that the rest share.
    A bin is named by the least and the greatest value in it, and none reaches across such a value.
    """
    dominant = counts * n_bins >= counts.sum()
    rest = np.where(dominant, 0, counts)
    # Each value goes where the middle of its rows falls, so equal values are never parted.
    quantiles = ((rest.cumsum() - rest / 2) * n_bins // max(1, rest.sum())).astype(np.int64)
    is_start = np.append(True, (np.diff(quantiles) != 0) | dominant[1:] | dominant[:-1])
    starts = _without_slivers(np.flatnonzero(is_start), rest, dominant, n_bins)
    stops = np.append(starts[1:], len(values))
    names = [
        _spelled(low) if low == high else f"{_spelled(low)} to {_spelled(high)}"
        for low, high in zip(values[starts], values[stops - 1], strict=True)
    ]
    return list(np.repeat(np.array(names, object), stops - starts))


def _without_slivers(starts: Counts, rest: Counts, dominant: NDArray[np.bool_], n_bins: int) -> Counts:
    """Where a dominant value has cut a small piece off a bin, join that piece to its other neighbour."""
    sizes, alone = np.add.reduceat(rest, starts), dominant[starts]
    small = ~alone & (sizes * n_bins * 3 < rest.sum())
    joins_previous = small[1:] & np.append(alone[2:], False) & ~alone[:-1]
    joins_next = small[:-1] & np.append(False, alone[:-2]) & ~alone[1:]
    return starts[np.append(True, ~(joins_previous | joins_next))] if len(starts) > 2 else starts


def _spelled(number: float) -> str:
    return np.format_float_positional(number + 0.0, trim="-") if abs(number) < 1e16 else repr(float(number))
