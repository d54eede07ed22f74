"""Run a search at the threshold given, or find the threshold that yields the best supported rows."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from math import isqrt
from typing import NamedTuple

import numpy as np
import polars as pl

from punnet.mining.quota import TooMany
from punnet.model.order import ordered_and_cut
from punnet.model.query import Query
from punnet.model.rows import Counts
from punnet.words import counted

FIRST_LOOK = 1000
_FIRST_LOOK_LIMIT = 1 << 22
WORKING_ROWS = 1 << 18
"""A search on the way to a result may have this many rows, however low `max_results` is."""


@dataclass(frozen=True, kw_only=True)
class Search:
    """A search for itemsets or rules that can be run again and again."""

    run: Callable[[int, int | None, int], pl.DataFrame]
    """`run(least count, a further limit on size, limit on rows)` gives the rows or raises `TooMany`."""
    noun: str
    conditions: tuple[str, ...] = ()
    """Phrases for the summary, on what the rows must pass besides support."""
    n_baskets: int
    item_counts: Counts
    nests: bool
    """Whether a lower threshold only ever adds rows. Maximal sets and essential rules do not nest."""


class Answer(NamedTuple):
    frame: pl.DataFrame
    least: int
    """The threshold of the search that gave it."""
    complete_from: int | None
    """No row of this count or more was cut."""
    summary: tuple[str, ...]

    def parameters(self) -> dict[str, int | None]:
        return {"least_count": self.least, "complete_from": self.complete_from}


def wants_best_supported(query: Query) -> bool:
    return query.top is not None and query.sort in (None, "count", "support")


def answer(search: Search, query: Query, least: int | None) -> Answer:
    """The rows for a query, sorted and cut. `least` is its threshold as a count. Raises `TooMany`."""
    if least is None and not wants_best_supported(query):
        return _first_look(search, query)
    if least is None or (search.nests and wants_best_supported(query)):
        top, most = query.top or 0, max(query.max_results, WORKING_ROWS)
        frame, least, whole = _best_supported(search, top, least or 1, most)
        if not whole or min(top, frame.height) > query.max_results:
            raise TooMany
    else:
        frame = search.run(least, None, query.max_results)
    best, notes = ordered_and_cut(frame, query.sort, query.top)
    by_count = wants_best_supported(query)
    complete_from = _complete_from(frame, best.height, least) if by_count or not notes else None
    found = _found(search, best, least, cut=True) if by_count and search.nests else _found(search, frame, least)
    return Answer(best, least, complete_from, (*found, *notes))


def _first_look(search: Search, query: Query) -> Answer:
    top = min(max(FIRST_LOOK, query.top or 0), query.max_results)
    frame, least, whole = _best_supported(search, top, 1, max(top, _FIRST_LOOK_LIMIT))
    pool, notes = ordered_and_cut(frame, "count", top)
    if not whole:
        extent = f"below a count of {least:,} there are too many to try"
    elif frame.height < top:
        extent = f"it would stop at the {top:,} best supported, but there are fewer"
    else:
        extent = f"only the {top:,} best supported"
    remark = f"A first look: {extent}. Give `min_support` or `min_count` to choose for yourself."
    best, cut = ordered_and_cut(pool, query.sort, query.top)
    found = _found(search, pool, least, cut=bool(notes)) if search.nests else _found(search, frame, least)
    complete_from = None if cut else _complete_from(frame, pool.height, least)
    return Answer(best, least, complete_from, (*found, remark, *notes, *cut))


def _found(search: Search, rows: pl.DataFrame, least: int, cut: bool = False) -> list[str]:
    """What a search at `least` found. If the rows were `cut` from more, their own least count says more."""
    if cut and rows.height:
        least = int(rows["count"].to_numpy().min())
    support = f"in at least {least:,} baskets" if least > 1 else "at any support"
    if 1 < least <= search.n_baskets:
        support += f" ({100 * least / search.n_baskets:.3g}%)"
    sentences = [", ".join([f"Found {counted(rows.height, search.noun)} {support}", *search.conditions]) + "."]
    if least > (commonest := int(search.item_counts.max(initial=0))) > 0:
        sentences.append(f"The commonest item is in only {commonest:,}: lower `min_support`.")
    return sentences


def _complete_from(frame: pl.DataFrame, n_kept: int, least: int) -> int:
    """The least count of which no row is lost when only the `n_kept` best supported are kept."""
    if frame.height <= n_kept:
        return least
    return int(frame["count"].top_k(n_kept + 1).to_numpy().min()) + 1


def _best_supported(search: Search, top: int, floor: int, most: int) -> tuple[pl.DataFrame, int, bool]:
    """Rows among which are the best `top`, and their threshold, which is at least `floor`.

    If that would take a search of over `most` rows, the last value is False and the rows are too few.
    A search that passes its limit stops early, so halving and bisecting cost little.
    """
    counts = np.sort(search.item_counts)[::-1]
    limit = min(max(WORKING_ROWS, 16 * top), most)
    too_high, too_low = max(floor, int(counts.max(initial=0))) + 1, 0
    above = search.run(too_high, None, limit)
    # The pairs of the commonest sqrt(2 top) items would be enough, if they all went together.
    least = max(floor, int(counts[: isqrt(2 * top)].min(initial=too_high - 1)))
    while True:
        try:
            found = search.run(least, None, limit)
        except TooMany:
            too_low = least
        else:
            if found.height >= top or least == floor:
                return found, least, True
            too_high, above = least, found
        if too_high - too_low == 1 and too_low:
            if search.nests and (tied := _smallest_tied(search, too_low, top - above.height, limit)) is not None:
                return pl.concat([above, tied]), too_low, True
            if limit == most:
                return above, too_high, False
            limit, least, too_low = min(8 * limit, most), too_low, 0
        else:
            least = (too_high + too_low) // 2 if too_low else max(floor, too_high // 2)


def _smallest_tied(search: Search, tie: int, n_wanted: int, limit: int) -> pl.DataFrame | None:
    """Where too many rows have the count `tie`, those of the smallest sizes: more than `n_wanted` of them."""
    with suppress(TooMany):
        for size in count(1):
            tied = search.run(tie, size, limit).filter(pl.col("count") == tie)
            if tied.height > n_wanted:
                return tied
    return None


def smallest(*limits: int | None) -> int | None:
    """The tightest of some limits, where None is no limit."""
    return min((limit for limit in limits if limit is not None), default=None)
