"""Count the baskets that hold given sets, with bitmaps only as wide as each set's rarest item."""

import numpy as np

from punnet.kernels.bits import lowest_bit, popcount
from punnet.kernels.compile import inner, kernel
from punnet.kernels.dependence.pairs import tally_unit
from punnet.kernels.ranking import Holders
from punnet.model.rows import Counts, Ids, Rows


@kernel
def count_pairs(rows: Rows, holders: Holders, pairs: Ids, tally: Counts, met: Ids, joint: Counts) -> None:
    """Count `pairs` (unit, commoner partner), grouped by unit. `tally` is zero before and after."""
    pair = 0
    while pair < len(pairs):
        unit = pairs[pair, 0]
        n_met = tally_unit(rows, holders, unit, tally, met)
        while pair < len(pairs) and pairs[pair, 0] == unit:
            joint[pair] = tally[pairs[pair, 1]]
            pair += 1
        for position in range(n_met):
            tally[met[position]] = 0


@inner
def _lay_out(rows: Rows, holders: Holders, unit: int, cursors: Counts) -> int:
    """A row of weight w gets a bit in segment j of a bitmap for each bit j of w; such a bit counts 2^j.

    Sets `cursors[j]` to the first bit of segment j, which starts a word, and gives the number of words.
    """
    for power in range(64):
        cursors[power] = 0
    for position in range(holders.offsets[unit], holders.offsets[unit + 1]):
        weight = rows.weights[holders.rows[position]]
        while weight:
            cursors[lowest_bit(weight)] += 1
            weight &= weight - 1
    n_words = 0
    for power in range(64):
        cursors[power], n_words = n_words * 64, n_words + (cursors[power] + 63) // 64
    return n_words


@inner
def _fill(
    rows: Rows, holders: Holders, unit: int, slots: Ids, cursors: Counts, bitmaps: Counts, powers: Counts
) -> None:
    for position in range(holders.offsets[unit], holders.offsets[unit + 1]):
        row = holders.rows[position]
        weight = rows.weights[row]
        while weight:
            power = lowest_bit(weight)
            weight &= weight - 1
            word, bit = cursors[power] >> 6, 1 << (cursors[power] & 63)
            cursors[power] += 1
            powers[word] = power
            entry = rows.offsets[row]
            while rows.items[entry] != unit:
                bitmaps[slots[rows.items[entry]], word] |= bit
                entry += 1


@inner
def _count_run(sets: Ids, slots: Ids, bitmaps: Counts, powers: Counts, joint: Counts) -> None:
    """Count sets of one unit. Bitmap 0 is kept as the rows that hold all but the last item of the set."""
    last, prefix = sets.shape[1] - 1, bitmaps[0]
    for index in range(len(sets)):
        same_prefix = index > 0
        for column in range(1, last):
            same_prefix = same_prefix and sets[index, column] == sets[index - 1, column]
        if not same_prefix:
            for column in range(1, last):
                bitmap, fresh = bitmaps[slots[sets[index, column]]], -int(column == 1)
                for word in range(len(powers)):
                    prefix[word] = (prefix[word] | fresh) & bitmap[word]
        bitmap, count = bitmaps[slots[sets[index, last]]], 0
        for word in range(len(powers)):
            count += popcount(prefix[word] & bitmap[word]) << powers[word]
        joint[index] = count


@kernel
def count_sets(rows: Rows, holders: Holders, sets: Ids, slots: Ids, joint: Counts) -> None:
    """Count `sets` of three or more descending ranks, grouped by unit. `slots` is zero before and after."""
    cursors = np.empty(64, np.int64)
    start = 0
    while start < len(sets):
        unit, stop, n_slots = sets[start, 0], start, 1  # Slot 0 takes the items that no set needs.
        while stop < len(sets) and sets[stop, 0] == unit:
            for column in range(1, sets.shape[1]):
                if slots[sets[stop, column]] == 0:
                    slots[sets[stop, column]] = n_slots
                    n_slots += 1
            stop += 1
        memory = np.zeros((n_slots + 1, _lay_out(rows, holders, unit, cursors)), np.int64)
        _fill(rows, holders, unit, slots, cursors, memory, memory[n_slots])
        _count_run(sets[start:stop], slots, memory, memory[n_slots], joint[start:stop])
        for index in range(start, stop):
            for column in range(1, sets.shape[1]):
                slots[sets[index, column]] = 0
        start = stop
