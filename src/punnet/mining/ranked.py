"""Baskets with their items renumbered by falling count, ready to be cut into units of work.

A unit is one item and the rows that hold it, cut down to the items ranked before it. Every set of items
belongs to the unit of its rarest item, so units are independent: they serve threads and Spark alike.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from punnet.kernels.ranking import Holders, count_items, list_holders, list_ranks
from punnet.model.memory import copied, unset
from punnet.model.rows import Counts, Flags, Ids, Rows, as_ids, offsets_of
from punnet.workers import run_pieces

# A block of rows is a few milliseconds of work, and its entries fit the processor's cache.
_BLOCK_ENTRIES = 1 << 17
_MOST_BLOCK_COUNTERS = 1 << 22


@dataclass(frozen=True)
class Ranking:
    """Rank 0 is the commonest item that takes part. Ties go by label."""

    items: Ids
    """The item id of each rank."""
    counts: Counts
    """The baskets that hold each rank."""
    rank_of: Ids
    """The rank of each item id, or -1 for an item that takes no part."""

    @classmethod
    def of(cls, item_counts: Counts, chosen: Flags) -> "Ranking":
        candidates = np.flatnonzero(chosen)
        return cls.in_order(item_counts, as_ids(candidates[np.argsort(-item_counts[candidates], kind="stable")]))

    @classmethod
    def in_order(cls, item_counts: Counts, items: Ids) -> "Ranking":
        rank_of = np.full(len(item_counts), -1, np.int32)
        rank_of[items] = np.arange(len(items))
        return cls(items, item_counts[items], rank_of)

    def __len__(self) -> int:
        return len(self.items)

    def entries(self, rows: Rows) -> Counts:
        """For each entry of the ranked rows, the entry of `rows` that it came from."""
        ranks = self.rank_of[rows.items]
        kept = np.flatnonzero(ranks >= 0)
        keys = np.repeat(np.arange(len(rows.weights)) * len(self), np.diff(rows.offsets)) + ranks
        return kept[np.argsort(keys[kept], kind="stable")]


class Census:
    """The items of some rows, counted block by block so that threads can then renumber the blocks."""

    def __init__(self, rows: Rows, n_items: int, threads: int | None) -> None:
        self._rows, self._threads = rows, threads
        n_blocks = max(1, min(len(rows.items) // _BLOCK_ENTRIES, _MOST_BLOCK_COUNTERS // max(1, n_items)))
        self._blocks = cut_evenly(rows.offsets, n_blocks)
        self._occurrences = np.zeros((len(self._blocks), n_items), np.int64)
        surplus = np.zeros(self._occurrences.shape, np.int64)
        run_pieces(
            lambda block: count_items(rows, *self._blocks[block], self._occurrences[block], surplus[block]),
            range(len(self._blocks)),
            threads,
            "Counting items",
        )
        self.counts: Counts = self._occurrences.sum(axis=0) + surplus.sum(axis=0)
        """The baskets that hold each item id."""

    def ranked(self, ranking: Ranking) -> tuple[Rows, Holders]:
        """The same rows with ranks for items, and the rows that hold each rank."""
        rows, blocks = self._rows, range(len(self._blocks))
        occurrences = np.ascontiguousarray(self._occurrences[:, ranking.items])
        holder_offsets = offsets_of(occurrences.sum(axis=0))
        lasts = holder_offsets[:-1] + occurrences.cumsum(axis=0)
        firsts = lasts - occurrences
        holders = Holders(holder_offsets, unset(holder_offsets[-1], np.int32))
        lengths = unset(len(rows.weights))

        def file_rows(block: int) -> None:
            list_holders(rows, *self._blocks[block], ranking.rank_of, firsts[block].copy(), holders.rows, lengths)

        run_pieces(file_rows, blocks, self._threads, "Indexing baskets")
        offsets = offsets_of(lengths)
        cursors, ranks = copied(offsets, np.int64), unset(len(holders.rows), np.int32)
        run_pieces(
            lambda block: list_ranks(holders, firsts[block], lasts[block], cursors, ranks),
            blocks,
            self._threads,
            "Ranking items",
        )
        return Rows(offsets, ranks, rows.weights), holders


def cut_evenly(cumulative_work: Counts, n_pieces: int) -> list[tuple[int, int]]:
    """At most `n_pieces` ranges of about equal work, where job i starts at `cumulative_work[i]`."""
    targets = np.linspace(0, cumulative_work[-1], n_pieces + 1)[1:-1]
    cuts = {0, len(cumulative_work) - 1, *np.searchsorted(cumulative_work, targets).tolist()}
    return list(pairwise(sorted(cuts)))


def cut_by_work(work: Counts, per_piece: int) -> list[tuple[int, int]]:
    """Ranges of jobs that each hold about `per_piece` of the `work`, or one job that is larger."""
    cumulative = offsets_of(work)
    return cut_evenly(cumulative, int(cumulative[-1]) // per_piece + 1)
