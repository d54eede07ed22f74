"""A hash table of patterns of any width, and the step from patterns to the pairs in them."""

from typing import NamedTuple

from punnet.kernels.bits import scramble
from punnet.kernels.compile import inner, kernel
from punnet.model.rows import Counts, Ids

PERIOD_BITS = 32

_ROW_BITS = 32
_ROW_MASK = (1 << _ROW_BITS) - 1


class Patterns(NamedTuple):
    """Pattern p is the distinct nodes `nodes[offsets[p] : offsets[p + 1]]`, in any order, `weights[p]` times.

    Its tag is the number of its group, above `PERIOD_BITS` bits for its period.
    """

    tags: Counts
    offsets: Counts
    nodes: Ids
    weights: Counts


@inner
def _scrambled(value: int) -> int:
    value = scramble(~value)
    return scramble(value ^ (value >> 29))


@inner
def _is_marked(table: Patterns, row: int, size: int, marks: Counts, stamp: int) -> bool:
    """Whether `row` holds `size` nodes, each of them marked with `stamp`."""
    same = table.offsets[row + 1] - table.offsets[row] == size
    for entry in range(table.offsets[row], table.offsets[row + 1]):
        same &= marks[table.nodes[entry]] == stamp
    return bool(same)


@kernel
def add_patterns(table: Patterns, n_rows: int, slots: Counts, new: Patterns, marks: Counts, first_stamp: int) -> int:
    """Add `new` to the first `n_rows` of `table`, which has room for all of it. Returns the rows then in use.

    A slot is 0, or 31 bits of hash above a row number plus 1. The hash ignores order, and equality is checked by
    stamping nodes in `marks`, so no pattern is ever sorted. No mark may have reached `first_stamp`.
    """
    last_slot = len(slots) - 1
    for pattern in range(len(new.tags)):
        tag, stamp = new.tags[pattern], first_stamp + pattern
        first, last = new.offsets[pattern], new.offsets[pattern + 1]
        total = _scrambled(~tag)
        for entry in range(first, last):
            total ^= _scrambled(new.nodes[entry])
            marks[new.nodes[entry]] = stamp
        hashed = (_scrambled(total) >> _ROW_BITS) & (_ROW_MASK >> 1)
        slot, row = hashed & last_slot, n_rows
        while slots[slot]:
            held = (slots[slot] & _ROW_MASK) - 1
            alike = slots[slot] >> _ROW_BITS == hashed and table.tags[held] == tag
            if alike and _is_marked(table, held, last - first, marks, stamp):
                row = held
                break
            slot = (slot + 1) & last_slot
        if row == n_rows:
            n_rows += 1
            slots[slot] = hashed << _ROW_BITS | n_rows
            table.tags[row], table.weights[row] = tag, 0
            table.offsets[n_rows] = table.offsets[row] + last - first
            for entry in range(first, last):
                table.nodes[table.offsets[row] + entry - first] = new.nodes[entry]
        table.weights[row] += new.weights[pattern]
    return n_rows


@kernel
def move_slots(old: Counts, slots: Counts) -> None:
    """Put the slots in use into a larger, empty array."""
    last_slot = len(slots) - 1
    for position in range(len(old)):
        if old[position]:
            slot = (old[position] >> _ROW_BITS) & last_slot
            while slots[slot]:
                slot = (slot + 1) & last_slot
            slots[slot] = old[position]


@kernel
def list_pairs(patterns: Patterns, pairs: Patterns) -> None:
    """Fill `pairs`, whose first offset is 0, with every node and every pair of nodes of each pattern."""
    row = 0
    for pattern in range(len(patterns.tags)):
        first = patterns.offsets[pattern]
        for later in range(first, patterns.offsets[pattern + 1]):
            for earlier in range(first, later + 1):
                start = pairs.offsets[row]
                stop = start + (1 if earlier == later else 2)
                pairs.nodes[start] = patterns.nodes[earlier]
                pairs.nodes[stop - 1] = patterns.nodes[later]
                pairs.tags[row], pairs.weights[row] = patterns.tags[pattern], patterns.weights[pattern]
                row += 1
                pairs.offsets[row] = stop
