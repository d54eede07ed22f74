"""New arrays, placed where the processor reads and writes them fastest."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_CACHE_LINE, _HUGE_PAGE = 64, 1 << 21


def _aligned(n_bytes: int, boundary: int) -> NDArray[np.uint8]:
    block = np.empty((-(-n_bytes // boundary) + 1) * boundary // 8, np.int64).view(np.uint8)
    return block[-block.ctypes.data % boundary :][:n_bytes]


def aligned_words(n_words: int) -> NDArray[np.int64]:
    """Unset words that start on a cache line, so that no block of a bitmap lies across two."""
    return _aligned(8 * int(n_words), _CACHE_LINE).view(np.int64)


def unset(length: int, dtype: DTypeLike = np.int64) -> NDArray[Any]:
    """`np.empty` for an array that will be filled whole. Unless it is small, it lies on huge pages.

    Touching new memory in small pages costs more than most kernels do. NumPy asks for huge ones from 4 MB up.
    """
    n_bytes = int(length) * np.dtype(dtype).itemsize
    if n_bytes < _HUGE_PAGE // 4:
        return np.empty(length, dtype)
    return _aligned(n_bytes, _HUGE_PAGE).view(dtype)


def copied(values: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """`values.astype(dtype)`, in memory from `unset`."""
    copy = unset(len(values), dtype)
    copy[:] = values
    return copy
