"""A table of itemsets in which any subset of a set is found in constant time.

A set's key is the sum of its items' random keys, so a subset's key is one subtraction away. The table holds
every subset of every set and no two sets with one key. A matching key is therefore proof, not likelihood.
"""

from typing import NamedTuple

from punnet.kernels.compile import inner, kernel
from punnet.model.rows import Counts, Ids

MOST_ITEMS = 30
"""No set is longer: its subsets would outnumber what the table can number."""


class Index(NamedTuple):
    offsets: Counts
    items: Ids
    counts: Counts
    item_keys: Counts
    keys: Counts
    slots: Ids
    """Set numbers by key, or -1. Its length is a power of two, and at least half of it is free."""


@inner
def _slot_of(keys: Counts, slots: Ids, key: int) -> int:
    slot = key & (len(slots) - 1)
    while slots[slot] >= 0 and keys[slots[slot]] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@inner
def find(keys: Counts, slots: Ids, key: int) -> int:
    """The number of the set with this key, or -1."""
    return slots[_slot_of(keys, slots, key)]  # type: ignore[no-any-return]


@inner
def removable(offsets: Counts, number: int) -> tuple[int, int]:
    """The range of a set's entries that can each go and leave a set: none, if it has one item."""
    start, stop = offsets[number], offsets[number + 1]
    return start, stop if stop - start > 1 else start


@kernel
def file_sets(index: Index, start: int, stop: int) -> bool:
    """Put sets [start, stop) in the table. False if one has another's key."""
    offsets, items, _, item_keys, keys, slots = index
    for number in range(start, stop):
        key = 0
        for entry in range(offsets[number], offsets[number + 1]):
            key += item_keys[items[entry]]
        slot = _slot_of(keys, slots, key)
        if slots[slot] >= 0:
            return False
        keys[number], slots[slot] = key, number
    return True


@kernel
def note_supersets(index: Index, start: int, stop: int, best_superset: Counts) -> bool:
    """Raise `best_superset` of each set that is one item short of one of [start, stop) to that one's count.

    False if such a set is missing or has the lower count, as no true result's would.
    """
    offsets, items, counts, item_keys, keys, slots = index
    for number in range(start, stop):
        for entry in range(*removable(offsets, number)):
            subset = find(keys, slots, keys[number] - item_keys[items[entry]])
            if subset < 0 or counts[subset] < counts[number]:
                return False
            best_superset[subset] = max(best_superset[subset], counts[number])
    return True
