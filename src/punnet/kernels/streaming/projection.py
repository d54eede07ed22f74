"""Cut each basket down to the groups that it touches. A group that it does not touch costs nothing."""

from typing import NamedTuple

from punnet.kernels.bits import lowest_bit
from punnet.kernels.compile import kernel
from punnet.kernels.streaming.table import PERIOD_BITS, Patterns
from punnet.model.rows import Counts, Ids, Rows

POSITION_BITS = 4
NARROW = 1 << POSITION_BITS
"""The most members of a group that is counted in an array. Such a group is called a lane."""
MOST_LANES = 63
LINK_BITS = 10
LINKS_A_WORD = 6

# An index masked with one of these cannot be negative, which spares Numba's test for that.
_SHORT = (1 << 31) - 1
_LONG = (1 << 62) - 1


class Links(NamedTuple):
    """Item i counts for the seats `targets[ranges[i, 0] : ranges[i, 1]]`."""

    ranges: Ids
    targets: Ids


class Seats(NamedTuple):
    """Seat s is the node `nodes[s]` as a member of the group `groups[s]`."""

    groups: Ids
    nodes: Ids


@kernel
def count_narrow(rows: Rows, words: Counts, bases: Ids, masks: Ids, cells: Counts) -> None:
    """Make one increment for each basket and touched lane: at the lane's base plus the basket's bit pattern.

    `words[item]` packs the item's links, each a lane's number from 1 above a bit position. One load an
    item, and the touched lanes in a register, are what make this quick. `masks` are 0 before and after.
    """
    for row in range(len(rows.weights)):
        touched = 0
        for entry in range(rows.offsets[row] & _LONG, rows.offsets[row + 1] & _LONG):
            word = words[rows.items[entry] & _SHORT]
            while word:
                lane = word >> POSITION_BITS & MOST_LANES
                masks[lane] |= 1 << (word & (NARROW - 1))
                touched |= 1 << lane
                word >>= LINK_BITS
        weight = rows.weights[row]
        while touched:
            lane = lowest_bit(touched)
            touched &= touched - 1
            cells[(bases[lane] + masks[lane]) & _SHORT] += weight
            masks[lane] = 0


@kernel
def list_patterns(
    rows: Rows, periods: Ids, links: Links, seats: Seats, chain: Ids, heads: Ids, touched: Ids, out: Patterns
) -> int:
    """Write one pattern for each basket and touched group, and return how many.

    A basket's seats in one group form a list, from `heads[group]` along `chain`. Both hold a seat plus 1,
    -1 at the end of a list, and 0 for what the basket has not touched, as they do before and after.
    """
    n_patterns = n_nodes = 0
    for row in range(len(rows.weights)):
        n_touched = 0
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            item = rows.items[entry]
            for link in range(links.ranges[item, 0], links.ranges[item, 1]):
                seat = links.targets[link]
                if chain[seat] == 0:
                    group = seats.groups[seat]
                    head = heads[group]
                    touched[n_touched] = group
                    n_touched += head == 0
                    chain[seat] = head if head else -1
                    heads[group] = seat + 1
        for position in range(n_touched):
            group = touched[position]
            following = heads[group]
            heads[group] = 0
            while following > 0:
                seat = following - 1
                out.nodes[n_nodes] = seats.nodes[seat]
                n_nodes += 1
                following = chain[seat]
                chain[seat] = 0
            out.tags[n_patterns] = group << PERIOD_BITS | periods[row]
            out.weights[n_patterns] = rows.weights[row]
            n_patterns += 1
            out.offsets[n_patterns] = n_nodes
    return n_patterns
