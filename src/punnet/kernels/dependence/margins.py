"""Each item's counts by stratum, and what they alone rule out."""

import math
from typing import NamedTuple

from punnet.kernels.bits import lowest_bit
from punnet.kernels.compile import inlined, inner, kernel
from punnet.kernels.ranking import ROWS_AHEAD, Holders, holder_at, row_at
from punnet.kernels.vectors import prefetch
from punnet.model.rows import Counts, Ids, Rows


class Strata(NamedTuple):
    """Size control leaves the anchor, one item of the pair, out of a basket's size. That can move the basket."""

    home: Ids
    """For each row, its stratum when it does not hold the anchor."""
    moved: Ids
    """For each entry, its row's stratum when that entry's item is the anchor."""


class Margins(NamedTuple):
    """Positions [offsets[r], offsets[r + 1]) list, ascending, the strata that concern the item of rank r."""

    offsets: Counts
    strata: Ids
    home: Counts
    """The item's baskets whose home is that stratum."""
    moved: Counts
    """The item's baskets that are in that stratum when it is the anchor."""
    totals: Counts
    """For each stratum, all the baskets whose home it is."""


@inlined
def stratified_holder_at(rows: Rows, holders: Holders, strata: Strata, position: int) -> int:
    """`holder_at`, which also sends for the strata of the rows that come next."""
    ahead = row_at(holders.rows, position + ROWS_AHEAD)
    prefetch(strata.home, ahead)
    prefetch(strata.moved, rows.offsets[ahead])
    return holder_at(rows, holders.rows, position)


@inlined
def entry_of(rows: Rows, row: int, rank: int) -> int:
    """Where a row that holds `rank` has it."""
    entry, width = rows.offsets[row], rows.offsets[row + 1] - rows.offsets[row]
    while width > 1:
        half = width // 2
        entry += half if rows.items[entry + half] <= rank else 0
        width -= half
    return int(entry)


@kernel
def count_margins(
    rows: Rows, holders: Holders, strata: Strata, ranks: Ids, sums: Counts, seen: Counts, out: Margins
) -> None:
    """Fill `out`, but for its totals, with one run of strata for each of `ranks`.

    `sums`, shape (strata, 2), and the bitmap of strata `seen` are zero before and after.
    """
    filled = 0
    for index in range(len(ranks)):
        rank = ranks[index]
        for position in range(holders.offsets[rank], holders.offsets[rank + 1]):
            row = stratified_holder_at(rows, holders, strata, position)
            home, moved = strata.home[row], strata.moved[entry_of(rows, row, rank)]
            sums[home, 0] += rows.weights[row]
            sums[moved, 1] += rows.weights[row]
            seen[home >> 6] |= 1 << (home & 63)
            seen[moved >> 6] |= 1 << (moved & 63)
        for word in range(len(seen)):
            while seen[word]:
                stratum = word * 64 + lowest_bit(seen[word])
                seen[word] &= seen[word] - 1
                out.strata[filled], out.home[filled], out.moved[filled] = (
                    stratum,
                    sums[stratum, 0],
                    sums[stratum, 1],
                )
                sums[stratum, 0] = sums[stratum, 1] = 0
                filled += 1
        out.offsets[index + 1] = filled


@inner
def anchored_total(margins: Margins, position: int) -> int:
    """The baskets in one of an item's strata when that item is the anchor."""
    return int(margins.totals[margins.strata[position]] - margins.home[position] + margins.moved[position])


@inner
def _may_avoid(margins: Margins, rank: int, other_count: int, surprise: float) -> bool:
    """False only if no item of at most `other_count` baskets can avoid `rank` with a chance under e^-surprise.

    In a stratum, -ln P(they never meet) is convex in the other item's count. So once each of that item's baskets
    is charged a price (half of `surprise` in all), the most that a stratum can add is at the end of the range.
    """
    price, gain = surprise / (2 * other_count), 0.0
    for position in range(margins.offsets[rank], margins.offsets[rank + 1]):
        total, a = anchored_total(margins, position), margins.moved[position]
        b = min(other_count, total - a)
        gain += max(0.0, min(a, b) * math.log1p(max(a, b) / (total - a - b + 1)) - price * b)
    return gain >= surprise / 2


@kernel
def find_reach(margins: Margins, counts: Counts, start: int, stop: int, surprise: float, reach: Counts) -> None:
    """For ranks [start, stop): only the first `reach[r]` ranks are common enough to keep apart from r."""
    for rank in range(start, stop):
        low, high, probe = 0, rank, 0  # Most items are too rare to avoid even the commonest: ask that first.
        while low < high:
            if _may_avoid(margins, rank, counts[probe], surprise):
                low = probe + 1
            else:
                high = probe
            probe = (low + high) // 2
        reach[rank] = low
