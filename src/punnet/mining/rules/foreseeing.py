"""Refuse too many rules before the itemsets behind them have filled the memory."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count

from punnet.kernels.rules.index import Index
from punnet.kernels.rules.proposing import Terms
from punnet.mining.quota import TooMany
from punnet.mining.rules.deriving import check_rule_count

MODEST_SETS = 12_000_000
"""An index of this many itemsets takes about 1 GB."""

IndexAt = Callable[[int, int | None, int], Index]
"""Given a least count, a largest size and a limit on their number, the itemsets that the rules need."""
CountAt = Callable[[int, int | None, int], int]
"""Likewise, but only how many they are."""


def index_with_foresight(
    index_at: IndexAt, count_at: CountAt, least: int, size: int | None, limit: int, terms: Terms, threads: int | None
) -> Index:
    """`index_at(least, size, limit)`, unless a part of those sets already gives more than `limit` rules."""
    with suppress(TooMany):
        return index_at(least, size, MODEST_SETS)
    count_at(least, size, limit)  # Too many sets are the quicker refusal.
    part = _modest_part(count_at, least, size, terms.n_baskets)
    check_rule_count(index_at(*part, MODEST_SETS), terms, limit, threads)
    return index_at(least, size, limit)


def _modest_part(count_at: CountAt, least: int, size: int | None, n_baskets: int) -> tuple[int, int | None]:
    """A higher threshold or a smaller size that gives many sets, but no more than `MODEST_SETS`."""
    too_low, enough, n_sets = least, n_baskets + 1, 0
    while enough - too_low > 1:
        middle = min(2 * too_low, (too_low + enough) // 2)
        try:
            enough, n_sets = middle, count_at(middle, size, MODEST_SETS)
        except TooMany:
            too_low = middle
        if n_sets > 0.8 * MODEST_SETS:
            return enough, size
    # One step of the threshold takes in too many, as when a few long baskets are alike.
    part = enough, size
    with suppress(TooMany):
        for smaller in count(2):
            if count_at(too_low, smaller, MODEST_SETS) > n_sets:
                part = too_low, smaller
    return part
