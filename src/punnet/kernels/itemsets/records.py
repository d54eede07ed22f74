"""The records in which a search keeps its state. Compiled code passes a record as one pointer.

The search walks a tree of itemsets. Each level of its stack stands for one set and lists, as columns, the
items that are still frequent together with that set. A column is a *candidate* if this branch may add it,
and a *witness* if another branch does: closed and maximal sets only have to be checked against those.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from punnet.model.rows import Counts, Ids, Rows

Record: TypeAlias = Any
Records: TypeAlias = NDArray[Any]

ALL, CLOSED, MAXIMAL = range(3)


def _integers(*names: str) -> np.dtype[Any]:
    return np.dtype([(name, np.int64) for name in names], align=True)


SEARCH = _integers(
    # What is sought.
    "kind",
    "least",  # the least count
    "min_size",
    "max_size",
    "all_needs",  # a bit for each group of items of which a set must hold one
    "nested",  # whether the spans of some items overlap
    "n_weights",  # how many distinct weights the rows have, or 0 if each is one basket
    "part",  # of each unit's branches, search only this one of `n_parts` shares
    "n_parts",
    # Where the search stands.
    "depth",
    "work",  # about the processor cycles spent
    "words_wanted",  # the room that it needs to go on
    "columns_wanted",
    # What it has put on the trail.
    "n_steps",
    "n_told",  # how much of the path the trail already holds
    "n_sets",
    "n_entries",
)

LEVEL = _integers(
    "count",  # the baskets that hold the set
    "size",  # its items, without the optional ones
    "length",  # its items on the path, with them
    "met",  # the needs that it meets
    "witnesses",  # columns [witnesses, candidates) are witnesses
    "candidates",  # columns [candidates, end) are candidates, rarest first
    "end",
    "next",  # the candidates from `next` down to `last` are yet to be added
    "last",
    "width",  # the words in each column's bitmap, or 0 if columns list their rows
    "shifts",  # where to find, for each word of a bitmap, log2 of the weight of its rows
    "listed",  # where the parent's column lists this level's rows, if it does
    "n_rows",
    "n_read",  # the entries that were read from them
    "bottom",  # the level owns words [bottom, top)
    "top",
    "repack_at",  # the `work` after which merging equal rows is likely to pay
)

COLUMN = _integers(
    "item",
    "count",  # the baskets that hold both the item and the level's set
    "at",  # where its bitmap or its list of rows starts
    "n_rows",  # the length of that list
)

STEP = np.dtype([("count", np.int64), ("place", np.int32), ("item", np.int32)], align=True)
"""Cut the path to `place` items and add `item`; a `count` above 0 then reports the path.

An optional item, written `~item`, is in every basket that holds the rest. A path with p of them stands for
2^p sets of one count, which are never searched.
"""


class Root(NamedTuple):
    """What all threads share: the columns of level 0, either as lists of `rows` or as bitmaps."""

    rows: Rows
    holders: Ids
    bitmaps: Counts


class Traits(NamedTuple):
    """What limits the company of each item, by rank."""

    needs: Counts
    spans: Ids


class Stack(NamedTuple):
    """One thread's memory."""

    levels: Records
    columns: Records
    words: Counts
    path: Ids
    tally: Counts
    """A number for each item; all 0 between steps."""
    trail: Records
