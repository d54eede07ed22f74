"""Write out the items and counts of the sets that rules refer to by number."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from punnet.kernels.compile import kernel
from punnet.kernels.rules.index import Index
from punnet.kernels.vectors import copy_run
from punnet.model.rows import Counts, Ids


@kernel
def count_entries(index: Index, rules: Ids, side: int) -> int:
    """The items in all on one side of the rules."""
    n_entries = 0
    for i in range(len(rules)):
        n_entries += index.offsets[np.uint32(rules[i, side] + 1)] - index.offsets[np.uint32(rules[i, side])]
    return n_entries


@kernel
def copy_side(
    index: Index, values: NDArray[Any], rules: Ids, side: int, end: int, ends: Counts, copies: NDArray[Any]
) -> None:
    """Copy the `values` of each rule's set on one side to `copies`, from `end` to its end, and note where each ends."""
    for i in range(len(rules)):
        start, stop = index.offsets[np.uint32(rules[i, side])], index.offsets[np.uint32(rules[i, side] + 1)]
        copy_run(values, start, copies, end, stop - start)
        end += stop - start
        ends[i] = end


@kernel
def copy_counts(index: Index, rules: Ids, side: int, counts: Counts) -> None:
    for i in range(len(rules)):
        counts[i] = index.counts[np.uint32(rules[i, side])]
