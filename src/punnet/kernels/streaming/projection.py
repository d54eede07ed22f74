"""Cut each basket down to the groups that it touches."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from punnet.kernels.compile import kernel
from punnet.kernels.streaming.table import PERIOD_BITS, Patterns
from punnet.kernels.vectors import LANES, unite
from punnet.model.rows import Counts, Ids, Rows

POSITION_BITS = 4
NARROW = 1 << POSITION_BITS
"""The most members of a group that is counted in an array. Such a group is called a lane."""
BANK = LANES
"""How many lanes one pass over the baskets counts."""

# An index masked with this cannot be negative, which spares Numba's test for that.
_SHORT = (1 << 31) - 1

Masks = NDArray[np.uint16]


class Links(NamedTuple):
    """Item i counts for the seats `targets[ranges[i, 0] : ranges[i, 1]]`."""

    ranges: Ids
    targets: Ids


class Seats(NamedTuple):
    """Seat s is the node `nodes[s]` as a member of the group `groups[s]`."""

    groups: Ids
    nodes: Ids


@kernel
def count_narrow(rows: Rows, places: Ids, bits: Masks, bases: Ids, masks: Masks, cells: Counts) -> None:
    """Make one increment for each basket and lane of a bank: at the lane's base plus the basket's bit pattern.

    An item's bits in each lane start at `bits[places[item]]`. Counting empty patterns too is quicker than a branch.
    """
    for row in range(len(rows.weights)):
        unite(bits, places, rows.items, masks, rows.offsets[row], rows.offsets[row + 1])
        weight = rows.weights[row]
        for lane in range(BANK):
            cells[(bases[lane] & _SHORT) + masks[lane]] += weight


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
