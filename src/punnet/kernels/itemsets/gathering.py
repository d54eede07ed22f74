"""Steps on levels whose columns list their rows, which is how sparse data starts.

The rows of one column are read once and their items counted. The new level then gets bitmaps only as wide as
those rows, or lists again if bitmaps would be nearly empty.
"""

import numpy as np

from punnet.kernels.bits import lowest_bit
from punnet.kernels.compile import inner
from punnet.kernels.itemsets.packing import padded
from punnet.kernels.itemsets.records import ALL, Record, Records
from punnet.kernels.ranking import holder_at
from punnet.kernels.vectors import BLOCK
from punnet.model.rows import Counts, Ids, Rows

# An entry that was read is kept as one word: its item below, and above that its row's place in the list.
_ITEM = 0x7FFFFFFF


@inner
def copy_list(level: Record, holders: Ids, words: Counts) -> None:
    """Bring a unit's list of rows to the thread's own words, where the lists of all deeper levels are."""
    for place in range(level.n_rows):
        words[level.top + place] = holders[level.listed + place]
    level.listed = level.top
    level.bottom = level.top = level.top + level.n_rows


@inner
def count_entries(level: Record, rows: Rows, words: Counts) -> int:
    n_entries = 0
    for row in words[level.listed : level.listed + level.n_rows]:
        n_entries += rows.offsets[row + 1] - rows.offsets[row]
    return n_entries


@inner
def gather(
    search: Record,
    level: Record,
    rows: Rows,
    room: int,
    columns: Records,
    words: Counts,
    path: Ids,
    tally: Counts,
) -> None:
    """Give `level` the columns that are frequent in its rows, which hold `room` entries in all.

    Items ranked before the last on the path are candidates. The columns' entries stay in the level's words.
    """
    item, listed = path[level.length - 1], words[level.listed : level.listed + level.n_rows]
    entries, frequent = words[level.bottom :], words[level.bottom + room :]
    limit, least = item if search.kind == ALL else len(tally), search.least
    n_entries = n_frequent = 0
    for place in range(len(listed)):
        row = holder_at(rows, listed, place)
        weight = rows.weights[row] if search.n_weights else 1
        for entry in range(rows.offsets[row], rows.offsets[row + 1]):
            other = rows.items[np.uintp(entry)] & _ITEM
            if other >= limit:
                break
            entries[np.uintp(n_entries)] = place << 32 | other
            n_entries += 1
            lacking = least - tally[other]
            tally[other] += weight
            if np.uintp(lacking - 1) < np.uintp(weight):  # It has just become frequent.
                frequent[n_frequent] = other
                n_frequent += 1
    search.work += 4 * n_entries + 32 * len(listed)
    for held in path[: level.length]:
        tally[max(held, ~held)] = 0
    level.n_read, level.top = n_entries, level.bottom + _keep_frequent(entries[:n_entries], least, tally)
    end = level.witnesses
    for wants_candidates in range(search.kind == ALL, 2):
        level.candidates = end
        for other in frequent[:n_frequent]:
            count, column = tally[other & _ITEM], columns[np.uintp(end)]
            column.item, column.count = other, count
            end += ((other < item) == wants_candidates) & (count >= least)
            tally[other & _ITEM] = 0 if wants_candidates else count
    level.end = end


@inner
def _keep_frequent(entries: Counts, least: int, tally: Counts) -> int:
    """Move the frequent items' entries to the front and say how many they are. The others' tallies go back to 0."""
    n_kept = 0
    for entry in entries:
        count = tally[entry & _ITEM]
        entries[np.uintp(n_kept)] = entry
        n_kept += count >= least
        tally[entry & _ITEM] = count * (count >= least)
    return n_kept


@inner
def choose_form(search: Record, level: Record, columns: Records) -> int:
    """Set the width of the level's bitmaps, or 0 where lists will be quicker. Returns the words needed."""
    n_rows = level.n_rows
    width = padded((n_rows >> 6) + max(1, search.n_weights))
    n_columns, n_candidates = level.end - level.witnesses, level.end - level.candidates
    in_bitmaps, in_lists = (n_columns + 1) * width, 0
    for j in range(level.candidates, level.end):
        in_lists += min(columns[j].count, n_rows)
    n_entries = level.n_read
    # Rough cycles for the next level: intersect every two columns, or read the rows of each candidate.
    intersecting = in_bitmaps + n_candidates * (n_columns - n_candidates / 2) * (8 + 1.5 * width / BLOCK)
    reading = in_lists * (48 + 8 * n_entries / n_rows)
    if reading < intersecting or in_bitmaps > 8 * (n_entries + in_lists) + 4096:
        level.width = 0
        return in_lists
    level.width = width
    return int(n_rows + BLOCK + in_bitmaps + 2 * width)  # A look ahead takes two more bitmaps.


@inner
def fill_lists(level: Record, columns: Records, words: Counts, tally: Counts) -> None:
    """List the rows of each candidate, from the entries that `gather` left."""
    entries, listed = words[level.bottom : level.top], words[level.listed :]
    for j in range(level.candidates, level.end):
        columns[j].at = tally[columns[j].item] = level.top
        level.top += min(columns[j].count, level.n_rows)
    for entry in entries:
        cursor = tally[entry & _ITEM]
        if cursor:
            words[cursor] = listed[entry >> 32]
            tally[entry & _ITEM] = cursor + 1
    for j in range(level.candidates, level.end):
        columns[j].n_rows = tally[columns[j].item] - columns[j].at
        tally[columns[j].item] = 0


@inner
def fill_bitmaps(
    search: Record,
    level: Record,
    rows: Rows,
    columns: Records,
    words: Counts,
    tally: Counts,
) -> None:
    """Make each column's bitmap, from the entries that `gather` left. Weights are ascending powers of two."""
    listed, weights = words[level.listed : level.listed + level.n_rows], rows.weights
    entries, positions = words[level.bottom : level.top], words[level.top :]
    level.bottom = level.shifts = padded(level.top + len(listed))
    bitmaps, n_words = words[level.bottom :], (level.end - level.witnesses + 1) * level.width
    level.top = level.bottom + n_words
    search.work += n_words
    for i in range(n_words):
        bitmaps[i] = 0
    position, weight = 0, 1
    for place in range(len(listed)):
        if search.n_weights and weights[listed[place]] != weight:
            position, weight = (position + 63) & -64, weights[listed[place]]
        positions[place] = position
        position += 1
    for j in range(level.witnesses, level.end):
        tally[columns[j].item] = (j - level.witnesses + 1) * level.width
        columns[j].at = level.bottom + tally[columns[j].item]
    # Items without a column scribble on the shifts, which are written last. That spares a branch an entry.
    for entry in entries:
        position = positions[entry >> 32 & _ITEM]
        bitmaps[np.uintp(tally[entry & _ITEM] + (position >> 6))] |= 1 << (position & 63)
    for j in range(level.witnesses, level.end):
        tally[columns[j].item] = 0
    for i in range(level.width):
        bitmaps[i] = 0
    if search.n_weights:
        for place in range(len(listed)):
            bitmaps[positions[place] >> 6] = lowest_bit(weights[listed[place]])
