"""From (basket, item) pairs in any order to the rows that kernels take."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from punnet.model.rows import Floats, Ids, Rows, as_ids, make_rows
from punnet.reading.limits import check_items, check_rows


def assemble(baskets: NDArray[Any], items: Ids, n_baskets: int, n_items: int) -> Rows:
    """Rows in which basket `baskets[i]` holds `items[i]`. Repeats count once, and absent items not at all."""
    check_rows(n_baskets)
    check_items(n_items)
    if items.min(initial=0) < 0:
        present = items >= 0
        baskets, items = baskets[present], items[present]
    shift = n_items.bit_length()
    keys = _keys(baskets, items, n_baskets, shift)
    if not (keys[1:] > keys[:-1]).all():
        keys.sort()
        repeated = keys[1:] == keys[:-1]
        if repeated.any():
            keys = keys[np.append(True, ~repeated)]
    offsets = np.searchsorted(keys, np.arange(n_baskets + 1, dtype=keys.dtype) << shift)
    keys &= (1 << shift) - 1
    return make_rows(offsets, keys)


def sum_by_entry(rows: Rows, baskets: Ids, items: Ids, amounts: Floats) -> Floats:
    """For each entry of `rows`, the total of the `amounts` whose basket and item it stands for."""
    n_baskets, shift = len(rows.weights), int(items.max(initial=0)).bit_length()
    entries = _keys(owners_of(np.diff(rows.offsets)), rows.items, n_baskets, shift)
    places = np.searchsorted(entries, _keys(baskets, items, n_baskets, shift))
    return np.bincount(places, amounts, len(entries)).astype(np.float64, copy=False)


def owners_of(lengths: NDArray[Any]) -> Ids:
    """For runs of these lengths laid end to end, the run that each place is in."""
    return as_ids(np.repeat(np.arange(len(lengths), dtype=np.int32), lengths))


def _keys(baskets: NDArray[Any], items: Ids, n_baskets: int, shift: int) -> NDArray[Any]:
    """One number a pair, which sorts by basket and then item; half as wide where that is enough."""
    keys: NDArray[Any] = baskets.astype(np.int32 if n_baskets << shift < 2**31 else np.int64)
    keys <<= shift
    keys |= items
    return keys
