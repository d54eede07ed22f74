"""Weighted baskets as integer arrays: the one shape that every kernel reads."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Ids: TypeAlias = NDArray[np.int32]
Counts: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

_CACHE_LINE, _HUGE_PAGE = 64, 1 << 21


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


def _aligned(n_bytes: int, boundary: int) -> NDArray[np.uint8]:
    block = np.empty((-(-n_bytes // boundary) + 1) * boundary // 8, np.int64).view(np.uint8)
    return block[-block.ctypes.data % boundary :][:n_bytes]


def aligned_words(n_words: int) -> Counts:
    """Unset words that start on a cache line, so that no block of a bitmap lies across two."""
    return _aligned(8 * int(n_words), _CACHE_LINE).view(np.int64)


def unset(length: int, dtype: DTypeLike = np.int64) -> NDArray[Any]:
    """`np.empty` for an array that will be filled whole. Unless it is small, it lies on huge pages.

    Touching new memory in small pages costs more than most kernels do. NumPy asks for huge ones from 4 MB up.
    """
    n_bytes = int(length) * np.dtype(dtype).itemsize
    if n_bytes < _HUGE_PAGE // 4:
        return np.empty(length, dtype)
    block = _aligned(n_bytes, _HUGE_PAGE)
    block[: 32 * _HUGE_PAGE : _HUGE_PAGE] = 0  # Threads that touched a new page at once would each clear one.
    return block.view(dtype)


def copied(values: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """`values.astype(dtype)`, in memory from `unset`."""
    copy = unset(len(values), dtype)
    copy[:] = values
    return copy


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
