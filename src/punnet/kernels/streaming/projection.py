"""Cut each basket down to the groups that it touches. A group that it does not touch costs nothing."""

from typing import NamedTuple

from punnet.kernels.compile import kernel
from punnet.kernels.streaming.table import PERIOD_BITS, Patterns
from punnet.model.rows import Counts, Ids, Rows

POSITION_BITS = 4
NARROW = 1 << POSITION_BITS
"""The most members of a group that is counted in an array."""

# An index masked with one of these cannot be negative, which spares Numba's test for that in the hottest loop.
_SHORT = (1 << 31) - 1
_LONG = (1 << 62) - 1


class Links(NamedTuple):
    """Item i counts for `targets[ranges[i, 0] : ranges[i, 1]]`."""

    ranges: Ids
    targets: Ids


class Seats(NamedTuple):
    """Seat s is the node `nodes[s]` as a member of the group `groups[s]`."""

    groups: Ids
    nodes: Ids


@kernel
def count_narrow(rows: Rows, links: Links, bases: Ids, masks: Ids, touched: Ids, cells: Counts) -> None:
    """Make one increment for each basket and touched lane: at the lane's base plus the basket's bit pattern.

    A link's target is a lane above a bit position. `masks`, one a lane, are 0 before and after;
    `touched` has one place more.
    """
    for row in range(len(rows.weights)):
        n_touched = 0
        for entry in range(rows.offsets[row] & _LONG, rows.offsets[row + 1] & _LONG):
            item = rows.items[entry] & _SHORT
            for link in range(links.ranges[item, 0] & _SHORT, links.ranges[item, 1] & _SHORT):
                target = links.targets[link] & _SHORT
                lane = target >> POSITION_BITS
                mask = masks[lane]
                masks[lane] = mask | (1 << (target & (NARROW - 1)))
                # Written every time and kept only the first: a branch here could not be predicted.
                touched[n_touched & _SHORT] = lane
                n_touched += mask == 0
        weight = rows.weights[row]
        for position in range(n_touched):
            lane = touched[position] & _SHORT
            cells[(bases[lane] + masks[lane]) & _SHORT] += weight
            masks[lane] = 0


@kernel
def list_patterns(
    rows: Rows, periods: Ids, links: Links, seats: Seats, chain: Ids, heads: Ids, touched: Ids, out: Patterns
) -> int:
    """Write one pattern for each basket and touched group, and return how many. Targets are seats.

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
