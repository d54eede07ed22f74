"""Count the items, renumber them by rank, and find the rows that hold each: the start of every search."""

from typing import NamedTuple

from punnet.kernels.compile import kernel
from punnet.model.rows import Counts, Ids, Rows


class Holders(NamedTuple):
    """The item of rank r is in the rows `rows[offsets[r] : offsets[r + 1]]`, which ascend."""

    offsets: Counts
    rows: Ids


@kernel
def count_items(rows: Rows, start: int, stop: int, counts: Counts, occurrences: Counts) -> None:
    """Over rows [start, stop), add to `counts` the baskets and to `occurrences` the rows that hold each item."""
    for row in range(start, stop):
        weight = rows.weights[row]
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            counts[rows.items[entry]] += weight
            occurrences[rows.items[entry]] += 1


@kernel
def list_holders(
    rows: Rows, start: int, stop: int, rank_of: Ids, cursors: Counts, holders: Ids, lengths: Counts
) -> None:
    """File rows [start, stop) under their items' ranks at `cursors`, and note how many items each keeps."""
    for row in range(start, stop):
        kept = 0
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            rank = rank_of[rows.items[entry]]
            if rank >= 0:
                holders[cursors[rank]] = row
                cursors[rank] += 1
                kept += 1
        lengths[row] = kept


@kernel
def list_ranks(holders: Holders, firsts: Counts, lasts: Counts, cursors: Counts, ranks: Ids) -> None:
    """Turn `holders.rows[firsts[r] : lasts[r]]` back into rows. Going rank by rank leaves each row sorted."""
    for rank in range(len(firsts)):
        for position in range(firsts[rank], lasts[rank]):
            row = holders.rows[position]
            ranks[cursors[row]] = rank
            cursors[row] += 1
