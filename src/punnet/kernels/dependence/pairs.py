"""Count each item's meetings with the commoner items, a row of the pair matrix at a time."""

from typing import NamedTuple

import numpy as np

from punnet.kernels.compile import inner, kernel
from punnet.kernels.ranking import Holders, holder_at
from punnet.model.rows import Counts, Ids, Rows


class Items(NamedTuple):
    """What a search knows of the items, by rank."""

    counts: Counts
    spans: Ids
    n_baskets: int


class Candidates(NamedTuple):
    """Sets of k ranks, each descending, so that its unit comes first."""

    sets: Ids
    """Shape (sets, k)."""
    cells: Counts
    """Shape (sets, 2^k). Until a set is judged, its table as if no basket held all its items."""


@inner
def may_share_a_set(spans: Ids, a: int, b: int) -> bool:
    return bool(spans[a, 1] <= spans[b, 0] or spans[b, 1] <= spans[a, 0])


@kernel
def count_meetings(rows: Rows, start: int, stop: int, meetings: Counts) -> None:
    """Add, for each rank, the entries that come before it in rows [start, stop): the size of its unit."""
    for row in range(start, stop):
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            meetings[np.uint32(rows.items[np.uintp(entry)])] += entry - rows.offsets[row]


@inner
def tally_unit(rows: Rows, holders: Holders, unit: int, tally: Counts, met: Ids) -> int:
    """Add to `tally` the baskets that each commoner rank shares with `unit`; list those ranks in `met`."""
    n_met = 0
    for position in range(holders.offsets[unit], holders.offsets[unit + 1]):
        row = holder_at(rows, holders.rows, position)
        entry, weight = rows.offsets[row], rows.weights[row]
        while weight != 0 and rows.items[np.uintp(entry)] != unit:
            partner = np.uint32(rows.items[np.uintp(entry)])
            met[np.uintp(n_met)] = partner
            n_met += tally[partner] == 0
            tally[partner] += weight
            entry += 1
    return n_met


@kernel
def list_pairs(
    rows: Rows,
    holders: Holders,
    items: Items,
    start: int,
    stop: int,
    least_joint: int,
    reach: Counts,
    tally: Counts,
    met: Ids,
    out: Candidates,
    joint: Counts,
) -> int:
    """List the pairs of units [start, stop) that meet `least_joint` times or lie within the unit's reach.

    Gives their number. `tally` is zero before and after; it and `met` have a place for each rank.
    """
    n_pairs = 0
    for unit in range(start, stop):
        n_met = tally_unit(rows, holders, unit, tally, met)
        for partner in range(reach[unit]):
            met[n_met] = partner
            n_met += tally[partner] == 0
        for position in range(n_met):
            partner = met[position]
            both, tally[partner] = tally[partner], 0
            if (both >= least_joint or partner < reach[unit]) and may_share_a_set(items.spans, unit, partner):
                a, b = items.counts[unit], items.counts[partner]
                out.sets[n_pairs, 0], out.sets[n_pairs, 1], joint[n_pairs] = unit, partner, both
                out.cells[n_pairs, 0], out.cells[n_pairs, 1] = items.n_baskets - a - b, a
                out.cells[n_pairs, 2], out.cells[n_pairs, 3] = b, 0
                n_pairs += 1
    return n_pairs
