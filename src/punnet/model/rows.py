"""Weighted baskets as integer arrays: the one shape that every kernel reads."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from punnet.model.memory import unset

Ids: TypeAlias = NDArray[np.int32]
Counts: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]


class Rows(NamedTuple):
    """Row r stands for `weights[r]` baskets that hold the items `items[offsets[r] : offsets[r + 1]]`.

    Items ascend within a row, and none repeats. A position in `items` is called an entry.
    """

    offsets: Counts
    items: Ids
    weights: Counts


def as_ids(values: ArrayLike) -> Ids:
    """The one form of int32 array that kernels take: each dtype, layout or read-only flag is a compile."""
    return np.require(values, np.int32, ["C_CONTIGUOUS", "ALIGNED", "WRITEABLE"])


def as_counts(values: ArrayLike) -> Counts:
    """As `as_ids`, for int64."""
    return np.require(values, np.int64, ["C_CONTIGUOUS", "ALIGNED", "WRITEABLE"])


def make_rows(offsets: ArrayLike, items: ArrayLike, weights: ArrayLike | None = None) -> Rows:
    """`Rows` in the form that kernels take. Without `weights`, each row is one basket."""
    offsets = as_counts(offsets)
    weights = np.ones(len(offsets) - 1, np.int64) if weights is None else as_counts(weights)
    return Rows(offsets, as_ids(items), weights)


def offsets_of(lengths: ArrayLike) -> Counts:
    """Where each run starts, and the last one ends, when runs of these lengths are laid end to end."""
    offsets: Counts = unset(np.size(lengths) + 1)
    offsets[0] = 0
    np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
    return offsets
