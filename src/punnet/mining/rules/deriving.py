"""Rules from frequent itemsets and their counts. Nothing here sees a basket."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from punnet.errors import PunnetError
from punnet.kernels.rules.index import MOST_ITEMS, Index, file_sets, note_supersets
from punnet.kernels.rules.proposing import ANTECEDENT, CONSEQUENT, WHOLE, Terms, propose
from punnet.kernels.rules.pruning import mark_essential, mark_productive
from punnet.kernels.rules.significance import mark_significant
from punnet.mining.itemsets.search import Sets
from punnet.mining.quota import Quota
from punnet.mining.ranked import cut_by_work
from punnet.model.rows import Counts, Flags, Floats, Ids, as_counts
from punnet.workers import checkpoint, run_pieces

ALPHA = 0.05
_SETS_A_CALL = 1 << 18
_ENTRIES_A_PIECE = 1 << 14
_RULES_A_CALL = 1 << 15

Marker = Callable[[Ids, Flags], None]


def make_index(sets: Sets, n_items: int) -> Index:
    """A table of `sets`, whose items are ids. They must include every subset of each."""
    n_sets = len(sets.counts)
    # Two of 50 million sets share a key once in 15,000 tries. Two that always do are the same set.
    for seed in range(4):
        item_keys = np.random.PCG64(seed).random_raw(n_items).view(np.int64)
        slots = np.full(2 << n_sets.bit_length(), -1, np.int32)
        index = Index(*sets, item_keys, np.empty(n_sets, np.int64), slots)
        if all(file_sets(index, *block) for block in _blocks(n_sets)):
            return index
    raise PunnetError("These itemsets hold one set twice, so they cannot be the result of one search.")


def best_supersets(index: Index) -> Counts:
    """For each set, the highest count of a set with one more item, or 0. It also checks the sets."""
    best = np.zeros(len(index.counts), np.int64)
    if not all(note_supersets(index, *block, best) for block in _blocks(len(best))):
        raise PunnetError("These itemsets lack the true count of a subset of one of them. Mine them again.")
    return best


def _blocks(n_sets: int) -> list[tuple[int, int]]:
    return [(start, min(start + _SETS_A_CALL, n_sets)) for start in range(0, n_sets, _SETS_A_CALL)]


def derive(index: Index, terms: Terms, keep: str, log_thresholds: Floats, limit: int, threads: int | None) -> list[Ids]:
    """The rules to keep, a row each, in blocks and in the order of their sets. Raises `TooMany` past `limit`."""
    mark, quota = _marker(index, terms, keep, log_thresholds), Quota(limit)

    def split_sets(piece: tuple[int, int]) -> list[Ids]:
        found = []
        for rules in _proposed(index, terms, *piece):
            if mark:
                mark(rules, kept := np.ones(len(rules), np.bool_))
            found.append(rules.compress(kept, axis=0) if mark else rules.copy())
            quota.spend(len(found[-1]))
        return found

    found = run_pieces(split_sets, _pieces(index), threads, "Deriving rules")
    return _evened([rules for piece in found for rules in piece])


def check_rule_count(index: Index, terms: Terms, limit: int, threads: int | None) -> None:
    """Raise `TooMany` if all the rules pass `limit`. None is held."""
    quota = Quota(limit)

    def count(piece: tuple[int, int]) -> None:
        for rules in _proposed(index, terms, *piece):
            quota.spend(len(rules))

    run_pieces(count, _pieces(index), threads, "Counting rules")


def _pieces(index: Index) -> list[tuple[int, int]]:
    return cut_by_work(np.diff(index.offsets), _ENTRIES_A_PIECE)


def _proposed(index: Index, terms: Terms, start: int, stop: int) -> Iterator[Ids]:
    """The rules of the sets [start, stop), in blocks that each overwrite the last."""
    buffer = np.empty((_RULES_A_CALL, 4), np.int32)
    while start < stop:
        checkpoint()
        reached, n_rules = propose(index, terms, start, stop, buffer)
        yield buffer[:n_rules]
        if reached == start:  # One set has more rules than the buffer holds.
            buffer = np.empty((2 * len(buffer), 4), np.int32)
        start = reached


def _evened(blocks: list[Ids]) -> list[Ids]:
    """Join small blocks, each of which would cost as many calls as a large one."""
    runs = cut_by_work(as_counts([len(rules) for rules in blocks]), _RULES_A_CALL // 4)
    return [blocks[start] if stop - start == 1 else np.concatenate(blocks[start:stop]) for start, stop in runs]


def _marker(index: Index, terms: Terms, keep: str, log_thresholds: Floats) -> Marker | None:
    if keep == "essential":
        return partial(mark_essential, index, terms, best_supersets(index))
    if keep == "productive":
        return partial(mark_productive, index, terms.n_baskets)
    if keep == "significant":
        return partial(mark_significant, index, terms.n_baskets, log_thresholds)
    return None


def significance_thresholds(n_varying: int, n_families: int) -> Floats:
    """By size k, ln of alpha shared out among the sizes, the sets of that size and the k rules of each.

    `n_varying` counts the items that are in some baskets but not in all.
    """
    thresholds = np.full(MOST_ITEMS + 1, -np.inf)
    for k in range(2, min(n_varying, MOST_ITEMS) + 1):
        thresholds[k] = math.log(ALPHA / n_families) - math.log(2 ** (k - 1) * k * math.comb(n_varying, k))
    return thresholds


def symmetric(index: Index, terms: Terms, blocks: list[Ids]) -> Flags:
    """For each rule X -> Y, whether Y -> X is among the rules too."""
    rules = np.concatenate([np.empty((0, 4), np.int32), *blocks])
    reversible: Flags = index.counts[rules[:, WHOLE]] / index.counts[rules[:, CONSEQUENT]] >= terms.min_confidence
    x, y = (rules[reversible, side].astype(np.int64) for side in (ANTECEDENT, CONSEQUENT))
    reversible[reversible] = np.isin(y << 32 | x, x << 32 | y, assume_unique=True)
    return reversible
