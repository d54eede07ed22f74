"""Count the baskets that hold given sets, with bitmaps only as wide as each set's rarest item."""

import numpy as np

from punnet.kernels.bits import lowest_bit
from punnet.kernels.compile import inner, kernel
from punnet.kernels.dependence.pairs import tally_unit
from punnet.kernels.ranking import Holders, holder_at
from punnet.kernels.vectors import BLOCK, and_count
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
    width = 0
    for power in range(64):
        cursors[power], width = width * 64, width + (cursors[power] + 63) // 64
    return width


@inner
def _fill(rows: Rows, holders: Holders, unit: int, starts: Counts, cursors: Counts, words: Counts, shifts: int) -> None:
    """Set the bits of each item's bitmap at `starts[item]`, and each word's power of two at `shifts`."""
    for position in range(holders.offsets[unit], holders.offsets[unit + 1]):
        row = holder_at(rows, holders.rows, position)
        weight = rows.weights[row]
        while weight:
            power = lowest_bit(weight)
            weight &= weight - 1
            word, bit = cursors[power] >> 6, 1 << (cursors[power] & 63)
            cursors[power] += 1
            words[shifts + word] = power
            for item in rows.items[rows.offsets[row] :]:
                if item == unit:
                    break
                words[np.uintp(starts[np.uint32(item)] + word)] |= bit


@inner
def _count_unit(sets: Ids, starts: Counts, words: Counts, width: int, joint: Counts) -> None:
    """The first three bitmaps of `words` are a scribbling place, the shifts, and the current prefix's rows."""
    last, prefix = sets.shape[1] - 1, 0
    for index in range(len(sets)):
        if last == 2:
            prefix = starts[np.uint32(sets[index, 1])]
        else:
            same_prefix = index > 0
            for column in range(1, last):
                same_prefix = same_prefix and sets[index, column] == sets[index - 1, column]
            if not same_prefix:
                prefix = starts[sets[index, 1]]
                for column in range(2, last):
                    and_count(words, prefix, starts[sets[index, column]], words, 2 * width, width, width)
                    prefix = 2 * width
        joint[index] = and_count(words, prefix, starts[np.uint32(sets[index, last])], words, 0, width, width)


@inner
def _place_bitmaps(sets: Ids, width: int, starts: Counts, placed: Ids) -> tuple[int, int]:
    """Give a bitmap to each item of the first unit's sets. Says how many sets and items those are."""
    n_sets, n_placed = 0, 0
    while n_sets < len(sets) and sets[n_sets, 0] == sets[0, 0]:
        for column in range(1, sets.shape[1]):
            item = np.uint32(sets[n_sets, column])
            if starts[item] == 0:
                starts[item], placed[n_placed] = (3 + n_placed) * width, item
                n_placed += 1
        n_sets += 1
    return n_sets, n_placed


@kernel
def count_sets(
    rows: Rows, holders: Holders, sets: Ids, starts: Counts, placed: Ids, room: Counts, joint: Counts
) -> tuple[int, int]:
    """Count `sets` of three or more descending ranks, grouped by unit. `starts` is zero before and after.

    Gives how many were done and, if that is not all, the `room` that the next unit needs.
    """
    cursors, words, done = room[:64], room[64:], 0
    while done < len(sets):
        width = max(1, (_lay_out(rows, holders, sets[done, 0], cursors) + BLOCK - 1) // BLOCK) * BLOCK
        n_sets, n_placed = _place_bitmaps(sets[done:], width, starts, placed)
        n_words = (3 + n_placed) * width
        if n_words <= len(words):
            for word in range(n_words):
                words[word] = 0
            _fill(rows, holders, sets[done, 0], starts, cursors, words, width)
            _count_unit(sets[done : done + n_sets], starts, words, width, joint[done:])
        for item in placed[:n_placed]:
            starts[item] = 0
        if n_words > len(words):
            return done, 64 + n_words
        done += n_sets
    return done, 0
