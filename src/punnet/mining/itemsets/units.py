"""Cut weighted rows into units of work: one for each frequent item, with the rows that hold it."""

from dataclasses import dataclass

import numpy as np

from punnet.kernels.itemsets.packing import (
    MOST_COLUMNS,
    find_patterns,
    pack_patterns,
    padded,
    room_to_pack,
)
from punnet.kernels.itemsets.records import COLUMN, LEVEL, Records, Root
from punnet.kernels.vectors import BLOCK
from punnet.mining.ranked import Census, Ranking, cut_evenly
from punnet.model.memory import aligned_words, unset
from punnet.model.rows import Counts, Ids, Rows, as_counts, as_ids, make_rows, offsets_of
from punnet.workers import run_pieces

_BLOCK_ENTRIES = 1 << 19
_WORTH_PACKING = 1 << 16  # entries; fewer are searched at once either way, and need less compiled


@dataclass(frozen=True)
class Units:
    """The root of a search. Unit r holds every set whose last item in rank order has rank r."""

    items: Ids
    """The item id of each rank."""
    level: Records
    """The level of the empty set, alone in an array."""
    columns: Records
    """Its columns: one for each unit, last rank first."""
    root: Root
    """Their bitmaps, or their lists of rows that have ranks for items."""
    n_weights: int
    longest: int
    """No path of the search has more items than this."""

    def __len__(self) -> int:
        return len(self.items)

    @property
    def has_bitmaps(self) -> bool:
        return bool(self.level["width"][0])


def make_units(rows: Rows, census: Census, ranking: Ranking, pairs_only: bool, threads: int | None) -> Units:
    """Units of the ranked items. With `pairs_only` they serve no larger sets, and weights may be negative."""
    level, columns = np.zeros(1, LEVEL), np.zeros(len(ranking), COLUMN)
    level["end"] = len(ranking)
    columns["item"], columns["count"] = np.arange(len(ranking))[::-1], census.counts[ranking.items[::-1]]
    if len(ranking) <= MOST_COLUMNS and len(rows.items) >= _WORTH_PACKING and not pairs_only:
        root = Root(make_rows([0], []), as_ids([]), _packed(rows, ranking, level, columns, threads))
        return Units(ranking.items, level, columns, root, 0, len(ranking))
    n_weights = int((rows.weights != 1).any())
    if n_weights and not pairs_only:
        rows, n_weights = _by_powers_of_two(rows)
        census = Census(rows, len(ranking.rank_of), threads)
    ranked, holders = census.ranked(ranking)
    columns["at"], columns["n_rows"] = holders.offsets[-2::-1], np.diff(holders.offsets)[::-1]
    # Rows that only tell of pairs say nothing of how many items always go with one.
    longest = len(ranking) if pairs_only else int(np.diff(ranked.offsets).max(initial=0))
    return Units(ranking.items, level, columns, Root(ranked, holders.rows, as_counts([])), n_weights, longest)


def _packed(rows: Rows, ranking: Ranking, level: Records, columns: Records, threads: int | None) -> Counts:
    """Bitmaps of the distinct rows. `level` and `columns` are told where they are."""
    bit_of = np.zeros(len(ranking.rank_of), np.int64)
    bit_of[ranking.items[::-1]] = 1 << np.arange(len(ranking))
    patterns = unset(len(rows.weights))
    blocks = cut_evenly(rows.offsets, 1 + len(rows.items) // _BLOCK_ENTRIES)
    run_pieces(lambda block: find_patterns(rows, *block, bit_of, patterns), blocks, threads, "Merging baskets")
    # Merging never adds to the set bits of the weights, and each of 64 segments may end in a part of a word.
    most_bits = len(patterns) * max(1, int(rows.weights.max(initial=0)).bit_length())
    level["width"] = width = padded(most_bits // 64 + 65) + BLOCK
    scratch = aligned_words(room_to_pack(width))
    pack_patterns(patterns, rows.weights, level, columns, scratch)
    words = aligned_words(int(level["top"][0]))
    words[:] = scratch[: len(words)]
    return words


def _by_powers_of_two(rows: Rows) -> tuple[Rows, int]:
    """Each row once for each set bit of its weight, lightest first, and how many distinct weights remain."""
    used = int(np.bitwise_or.reduce(rows.weights))
    powers = [1 << bit for bit in range(used.bit_length()) if used >> bit & 1]
    groups = [np.flatnonzero(rows.weights & power) for power in powers]
    chosen = np.concatenate(groups)
    lengths = np.diff(rows.offsets)[chosen]
    offsets = offsets_of(lengths)
    entries = np.repeat(rows.offsets[chosen] - offsets[:-1], lengths) + np.arange(offsets[-1])
    weights = np.repeat(powers, [len(group) for group in groups])
    return make_rows(offsets, rows.items[entries], weights), len(powers)
