"""Find each basket's best offers in a trie of their conditions.

An offer is an item to suggest to the baskets that hold all of a condition. Offers are numbered best first.
"""

from typing import NamedTuple

from punnet.kernels.bits import scramble
from punnet.kernels.compile import inner, kernel
from punnet.model.rows import Counts, Flags, Ids, Rows

NO_OFFER = 2**31 - 1
ITEM, OFFER, CHILD = range(3)
"""The columns of a branch. It leads on its item to a child, or, with a child of -1, offers its item."""

_BARRED = -1
_WORK_A_CALL = 1 << 25


class Lists(NamedTuple):
    offsets: Counts
    items: Ids


class Trie(NamedTuple):
    """Node i, for each item i, is the condition of that item alone. Paths run from rare items to common ones.

    A node's branches, `branches[offsets[node] : offsets[node + 1]]`, ascend by the best offer under them.
    """

    offsets: Counts
    branches: Ids


class Growing(NamedTuple):
    """A trie's branches in the order in which they were made."""

    branches: Ids
    parents: Ids
    slots: Ids
    """A hash table, by parent and item, of the branches that have a child: each one's number plus 1."""
    sizes: Counts
    """How many branches and nodes there are."""


class Bars(NamedTuple):
    """What an item in a basket rules out."""

    starts: Ids
    stops: Ids
    """The range of itself and the other values of its column."""
    apart: Lists


class Scratch(NamedTuple):
    in_basket: Flags
    to_beat: Ids
    """For each item, its best offer so far: `NO_OFFER` between baskets."""
    waiting: Ids
    """A stack of nodes whose conditions the basket meets."""


@inner
def _add_branch(trie: Growing, parent: int, item: int, offer: int, child: int) -> None:
    branch = trie.sizes[0]
    trie.parents[branch] = parent
    trie.branches[branch, ITEM], trie.branches[branch, OFFER], trie.branches[branch, CHILD] = (
        item,
        offer,
        child,
    )
    trie.sizes[0] += 1


@inner
def _child(trie: Growing, parent: int, item: int, offer: int) -> int:
    mask = len(trie.slots) - 1
    slot = scramble(scramble(parent) ^ item) >> 32 & mask
    while trie.slots[slot]:
        branch = trie.slots[slot] - 1
        if trie.parents[branch] == parent and trie.branches[branch, ITEM] == item:
            return int(trie.branches[branch, CHILD])
        slot = (slot + 1) & mask
    child = int(trie.sizes[1])
    _add_branch(trie, parent, item, offer, child)
    trie.slots[slot] = trie.sizes[0]
    trie.sizes[1] += 1
    return child


@kernel
def grow(
    conditions: Lists, rarity: Ids, owners: Ids, items: Ids, start: int, stop: int, path: Ids, trie: Growing
) -> None:
    """Add offers [start, stop). Offer i is of `items[i]`, on the non-empty condition `owners[i]`."""
    for offer in range(start, stop):
        first = conditions.offsets[owners[offer]]
        size = conditions.offsets[owners[offer] + 1] - first
        for filled in range(size):
            item, place = conditions.items[first + filled], filled
            while place and rarity[path[place - 1]] < rarity[item]:
                path[place] = path[place - 1]
                place -= 1
            path[place] = item
        node = int(path[0])
        for step in range(1, size):
            node = _child(trie, node, path[step], offer)
        _add_branch(trie, node, items[offer], offer, -1)


@kernel
def file_branches(branches: Ids, parents: Ids, cursors: Counts, filed: Ids) -> None:
    """Copy each branch to the next place of its parent, which keeps a node's branches best first."""
    for branch in range(len(parents)):
        for column in range(3):
            filed[cursors[parents[branch]], column] = branches[branch, column]
        cursors[parents[branch]] += 1


@inner
def _mark(rows: Rows, row: int, bars: Bars, entering: bool, scratch: Scratch) -> int:
    """Mark a basket's items and all that they rule out, or clear the marks. Gives the work done."""
    mark, work = _BARRED if entering else NO_OFFER, 0
    for entry in range(rows.offsets[row], rows.offsets[row + 1]):
        item = rows.items[entry]
        scratch.in_basket[item] = entering
        for other in range(bars.starts[item], bars.stops[item]):
            scratch.to_beat[other] = mark
            work += 1
        for position in range(bars.apart.offsets[item], bars.apart.offsets[item + 1]):
            scratch.to_beat[bars.apart.items[position]] = mark
            work += 1
    return work


@inner
def _accept(offer: int, items: Ids, to_beat: Ids, best: Ids) -> None:
    """Put `offer` among the ascending `best`, in place of its item's worse offer or else of the last."""
    item, place = items[offer], len(best) - 1
    if to_beat[item] != NO_OFFER:
        while best[place] != to_beat[item]:
            place -= 1
    elif best[place] != NO_OFFER:
        to_beat[items[best[place]]] = NO_OFFER
    while place and best[place - 1] > offer:
        best[place] = best[place - 1]
        place -= 1
    best[place] = to_beat[item] = offer


@inner
def _walk(trie: Trie, items: Ids, n_waiting: int, scratch: Scratch, best: Ids) -> int:
    """Visit the waiting nodes, and what the basket meets below them that can still enter `best`."""
    branches, worst, work = trie.branches, best[len(best) - 1], 0
    while n_waiting:
        n_waiting -= 1
        node = scratch.waiting[n_waiting]
        for branch in range(trie.offsets[node], trie.offsets[node + 1]):
            item, offer, child = branches[branch, ITEM], branches[branch, OFFER], branches[branch, CHILD]
            work += 1
            if offer >= worst:
                break
            if child >= 0:
                scratch.waiting[n_waiting] = child
                n_waiting += scratch.in_basket[item]
            elif offer < scratch.to_beat[item]:
                _accept(offer, items, scratch.to_beat, best)
                worst = best[len(best) - 1]
                work += len(best)
    return work


@kernel
def choose_offers(rows: Rows, start: int, trie: Trie, items: Ids, bars: Bars, scratch: Scratch, best: Ids) -> int:
    """Fill `best`, shape (rows from `start`, top) and all `NO_OFFER`. Gives how many rows it had time for."""
    done, work = 0, 0
    while done < len(best) and work < _WORK_A_CALL:
        row = start + done
        work += _mark(rows, row, bars, True, scratch)
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            scratch.waiting[0] = rows.items[entry]
            work += _walk(trie, items, 1, scratch, best[done])
        for offer in best[done]:
            if offer != NO_OFFER:
                scratch.to_beat[items[offer]] = NO_OFFER
        work += _mark(rows, row, bars, False, scratch)
        done += 1
    return done
