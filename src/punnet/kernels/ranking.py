"""Count the items, renumber them by rank, and find the rows that hold each: the start of every search."""

from typing import NamedTuple

import numpy as np

from punnet.kernels.compile import inlined, kernel
from punnet.kernels.vectors import prefetch
from punnet.model.rows import Counts, Ids, Rows

ROWS_AHEAD = 8
"""An item's rows lie far apart in memory, so each is sent for this many turns before its own."""


class Holders(NamedTuple):
    """The item of rank r is in the rows `rows[offsets[r] : offsets[r + 1]]`, which ascend."""

    offsets: Counts
    rows: Ids


@inlined
def row_at(listed: Ids | Counts, position: int) -> int:
    """`listed[position]`, or the last. The mask shows that it is not negative, which makes it a quicker index."""
    return int(listed[np.uintp(min(position, len(listed) - 1))]) & 0xFFFFFFFF


@inlined
def holder_at(rows: Rows, listed: Ids | Counts, position: int) -> int:
    """`listed[position]`, having sent for the rows that come next."""
    prefetch(rows.offsets, row_at(listed, position + 2 * ROWS_AHEAD))
    prefetch(rows.weights, row_at(listed, position + ROWS_AHEAD))
    prefetch(rows.items, rows.offsets[row_at(listed, position + ROWS_AHEAD)])
    return row_at(listed, position)


@kernel
def count_items(rows: Rows, start: int, stop: int, occurrences: Counts, surplus: Counts) -> None:
    """Over rows [start, stop), count the rows that hold each item, and by how many the baskets outnumber them."""
    for row in range(start, stop):
        weight = rows.weights[row]
        items = rows.items[rows.offsets[row] : rows.offsets[row + 1]]
        for item in items:
            occurrences[np.uint32(item)] += 1
        if weight != 1:
            for item in items:
                surplus[np.uint32(item)] += weight - 1


@kernel
def list_holders(
    rows: Rows, start: int, stop: int, rank_of: Ids, cursors: Counts, holders: Ids, lengths: Counts
) -> None:
    """File rows [start, stop) under their items' ranks at `cursors`, and note how many items each keeps."""
    for row in range(start, stop):
        kept = 0
        for item in rows.items[rows.offsets[row] : rows.offsets[row + 1]]:
            rank = rank_of[np.uint32(item)]
            if rank >= 0:
                holders[np.uintp(cursors[rank])] = row
                cursors[rank] += 1
                kept += 1
        lengths[row] = kept


@kernel
def list_ranks(holders: Holders, firsts: Counts, lasts: Counts, cursors: Counts, ranks: Ids) -> None:
    """Turn `holders.rows[firsts[r] : lasts[r]]` back into rows. Going rank by rank leaves each row sorted."""
    for rank in range(len(firsts)):
        for position in range(firsts[rank], lasts[rank]):
            row = np.uint32(holders.rows[np.uintp(position)])
            ranks[np.uintp(cursors[row])] = rank
            cursors[row] += 1
