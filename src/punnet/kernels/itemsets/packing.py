"""Merge equal rows into weighted ones, which narrows the bitmaps of dense data many times over.

With at most 64 columns, a row is one word: its pattern. A pile is a run of (pattern, weight) pairs in
`words`, with a table before it that remembers where each hash was last seen.
"""

import numpy as np

from punnet.kernels.bits import lowest_bit, scramble
from punnet.kernels.compile import inner, kernel
from punnet.kernels.itemsets.records import CLOSED, Record, Records
from punnet.kernels.vectors import BLOCK
from punnet.model.rows import Counts, Rows

MOST_COLUMNS = 64
_TABLE_BITS = 14
_TABLE = 1 << _TABLE_BITS
_OFFSET = (1 << 48) - 2
"""Makes an offset of whatever a slot holds. Compiled code assumes that no sum overflows."""


@inner
def padded(n_words: int) -> int:
    return (n_words + BLOCK - 1) & -BLOCK


def room_to_pack(width: int) -> int:
    """The words that packing needs: bitmaps with their shifts, the table, and the pile."""
    return 65 * width + _TABLE + 2 * 64 * width


@inner
def _transpose(words: Counts, at: int, width: int) -> None:
    """In 64 bitmaps laid end to end, swap bit b of bitmap c with bit c of bitmap b, in every word."""
    half, mask = 32, 0xFFFFFFFF
    while half:
        for row in range(64):
            if not row & half:
                low, high = words[at + row * width :], words[at + (row + half) * width :]
                for i in range(width):
                    swapped = ((low[i] >> half) ^ high[i]) & mask
                    low[i] ^= swapped << half
                    high[i] ^= swapped
        half >>= 1
        mask ^= mask << half


@inner
def _add_to_pile(words: Counts, pile: int, end: int, pattern: int, weight: int, key: int) -> int:
    """Merge a row with one that agrees on the bits `key`, or append it. Returns the pile's new end.

    The table is never cleared and may forget: a missed merge costs only time.
    """
    slot = pile - 1 - (scramble(pattern & key) >> (64 - _TABLE_BITS) & (_TABLE - 1))
    seen = pile + (words[slot] & _OFFSET)
    if seen < end and not (words[seen] ^ pattern) & key:
        words[seen] &= pattern
        words[seen + 1] += weight
        return end
    words[slot], words[end], words[end + 1] = end - pile, pattern, weight
    return end + 2


@inner
def _lay_out(level: Record, columns: Records, words: Counts, pile: int, end: int) -> None:
    """Make a pile the level's bitmaps, if that narrows them. A row goes in once for each bit of weight."""
    cursors = words[pile - 64 :]
    for shift in range(64):
        cursors[shift] = 0
    for row in range(pile, end, 2):
        weight = words[row + 1]
        while weight:
            cursors[lowest_bit(weight)] += 1
            weight &= weight - 1
    width = 0
    for shift in range(64):
        width, cursors[shift] = width + ((cursors[shift] + 63) >> 6), width << 6
    width = padded(width)
    if width >= level.width:
        return
    shifts, bitmaps = level.bottom, level.bottom + width
    cleared = words[shifts:]
    for i in range(65 * width):
        cleared[i] = 0
    for row in range(pile, end, 2):
        weight = words[row + 1]
        while weight:
            shift = lowest_bit(weight)
            position = cursors[shift]
            cursors[shift] += 1
            words[shifts + (position >> 6)] = shift
            words[bitmaps + (position & 63) * width + (position >> 6)] = words[row]
            weight &= weight - 1
    _transpose(words, bitmaps, width)
    for j in range(level.witnesses, level.end):
        columns[j].at = bitmaps + (j - level.witnesses) * width
    level.width, level.shifts, level.top = width, shifts, bitmaps + (level.end - level.witnesses) * width


@kernel
def repack(searches: Records, levels: Records, columns: Records, words: Counts) -> None:
    """Drop the current level's rows that hold no candidate, and merge the others."""
    search = searches[0]
    level = levels[search.depth]
    width, n_columns = level.width, level.end - level.witnesses
    for j in range(64):
        to = words[level.top + j * width :]
        bitmap = words[columns[level.witnesses + min(j, n_columns - 1)].at :]
        for i in range(width):
            to[i] = bitmap[i] if j < n_columns else 0
    _transpose(words, level.top, width)
    candidates = -1 << (level.candidates - level.witnesses)
    # To a closed set, a witness matters only if it is in every row, so rows may merge on candidates alone.
    key = candidates if search.kind == CLOSED and not search.nested else -1
    pile = end = level.top + 65 * width + _TABLE
    for i in range(width):
        weight = 1 << words[level.shifts + i]
        for bit in range(64):
            pattern = words[level.top + bit * width + i]
            if pattern & candidates:
                end = _add_to_pile(words, pile, end, pattern, weight, key)
    _lay_out(level, columns, words, pile, end)


@kernel
def find_patterns(rows: Rows, start: int, stop: int, bit_of: Counts, patterns: Counts) -> None:
    """For each of the rows [start, stop), the union of its items' bits."""
    for row in range(start, stop):
        pattern = 0
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            pattern |= bit_of[np.uint32(rows.items[np.uintp(entry)])]
        patterns[row] = pattern


@kernel
def pack_patterns(patterns: Counts, weights: Counts, levels: Records, columns: Records, words: Counts) -> None:
    """Give `levels[0]` its bitmaps. On entry, its width is more than they can need."""
    pile = end = 65 * levels[0].width + _TABLE
    for row in range(len(patterns)):
        end = _add_to_pile(words, pile, end, patterns[row], weights[row], -1)
    _lay_out(levels[0], columns, words, pile, end)
