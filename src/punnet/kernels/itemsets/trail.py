"""The trail: the sets found, as steps along the search's path, and the way from it to lists of items.

A step takes 16 bytes however long its set and however many sets it stands for. So a result's size is known,
and can be refused, before any of it is built, and it is then written once, in its final form.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from punnet.kernels.compile import inner, kernel
from punnet.kernels.itemsets.records import Record, Records
from punnet.kernels.vectors import LANES, copy_run, insert_short, remove_short
from punnet.model.rows import Counts, Ids

COUNTLESS = 1 << 40
"""More sets than any memory holds. Counting stops here, so that nothing overflows."""


@inner
def report(search: Record, level: Record, path: Ids, trail: Records) -> None:
    """Put the level's set on the trail, and count the sets that it stands for."""
    for place in range(search.n_told, level.length):
        step = trail[search.n_steps]
        step.count, step.place, step.item = 0, place, path[place]
        search.n_steps += 1
    trail[search.n_steps - 1].count = level.count
    search.n_told = level.length
    n_optional, spare = level.length - level.size, search.max_size - level.size
    if n_optional <= min(spare, 40):
        search.n_sets += 1 << n_optional
        search.n_entries += (2 * level.size + n_optional << n_optional) >> 1
        return
    n_choices = 1
    for taken in range(min(spare, n_optional) + 1):
        search.n_sets += n_choices
        search.n_entries += n_choices * (level.size + taken)
        if n_choices > COUNTLESS // n_optional * (taken + 1) and taken < spare:
            search.n_sets += COUNTLESS
            return
        n_choices = n_choices * (n_optional - taken) // (taken + 1)


@inner
def _copy_with(value: Any, values: NDArray[Any], start: int, to: int, size: int) -> None:
    """Copy `size` ascending values, putting one more in its place.

    `to` is `start` or past the values copied, and what lies beyond the copy may be overwritten.
    """
    if size < LANES and to + LANES <= len(values):
        insert_short(value, values, start, to, size)
    else:
        _insert_long(value, values, start, to, size)


@inner
def _insert_long(value: Any, values: NDArray[Any], start: int, to: int, size: int) -> None:
    """Apart from `_copy_with`, so that it stays small enough to be inlined."""
    below = value if size == 0 else min(value, values[start])
    for i in range(size):
        above = values[np.uintp(start + i)]
        values[np.uintp(to + i)] = max(below, min(value, above))
        below = above
    values[to + size] = max(below, value)


@kernel
def spell_out(
    trail: Records,
    max_size: int,
    value_of: NDArray[Any],
    path: Ids,
    scratch: NDArray[Any],
    first_entry: int,
    ends: Counts,
    values: NDArray[Any],
    counts: Counts,
) -> None:
    """Write a trail's sets from `values[first_entry]` on, each ascending, with their `ends` and `counts`.

    `value_of` maps an item to what is written for it. `scratch` has `2 * len(path) + LANES` values.
    """
    optional, held = scratch[: len(path)], scratch[len(path) :]
    size = n_optional = n_sets = 0
    end = first_entry
    for step in trail:
        while size + n_optional > step.place:
            item = path[size + n_optional - 1]
            if item < 0:
                n_optional -= 1
                continue
            size -= 1
            dropped = value_of[item]
            if size < LANES:
                remove_short(dropped, held)
                continue
            for i in range(size):
                held[i] = held[i] if held[i] < dropped else held[i + 1]
        path[step.place] = step.item
        if step.item < 0:
            optional[n_optional] = value_of[~step.item]
            n_optional += 1
        else:
            _copy_with(value_of[step.item], held, 0, 0, size)
            size += 1
        if not step.count:
            continue
        copy_run(held, 0, values, end, size)
        # Each set written is later copied once for each optional item after its last. Until then,
        # its place in `counts` says which item that is.
        copied, start = n_sets, end
        end += size
        ends[n_sets], counts[n_sets] = end, 0
        n_sets += 1
        while copied < n_sets:
            length = ends[copied] - start
            for choice in range(counts[copied], n_optional if length < max_size else 0):
                _copy_with(optional[choice], values, start, end, length)
                end += length + 1
                ends[np.uintp(n_sets)], counts[np.uintp(n_sets)] = end, choice + 1
                n_sets += 1
            counts[copied] = step.count
            copied, start = copied + 1, start + length
