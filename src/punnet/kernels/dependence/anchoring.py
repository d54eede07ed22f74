"""A pair's counts by stratum, with one of its items as the anchor."""

from typing import NamedTuple

import numpy as np

from punnet.kernels.compile import inner
from punnet.kernels.dependence.margins import Margins, Strata, anchored_total, entry_of
from punnet.kernels.ranking import Holders
from punnet.model.rows import Counts, Floats, Ids, Rows

# The columns of a move: baskets that hold both items, and where each anchor takes them from their home stratum.
WEIGHT, HOME, WITH_UNIT, WITH_PARTNER = range(4)


class Anchored(NamedTuple):
    """The strata that hold the anchor, each in a place. The last place takes whatever falls outside them."""

    place_of: Ids
    stratum_at: Ids
    totals: Floats
    anchor: Floats
    other: Floats


def make_anchored(n_strata: int) -> Anchored:
    return Anchored(np.full(n_strata, n_strata, np.int32), np.empty(n_strata, np.int32), *np.zeros((3, n_strata + 1)))


@inner
def place_anchor(margins: Margins, rank: int, anchored: Anchored) -> int:
    """Give a place to each stratum that holds `rank` when it is the anchor, and say how many there are."""
    n_places = 0
    for position in range(margins.offsets[rank], margins.offsets[rank + 1]):
        if margins.moved[position] > 0:
            anchored.place_of[margins.strata[position]] = n_places
            anchored.stratum_at[n_places] = margins.strata[position]
            anchored.totals[n_places] = anchored_total(margins, position)
            anchored.anchor[n_places] = margins.moved[position]
            n_places += 1
    return n_places


@inner
def release_anchor(anchored: Anchored, n_places: int) -> None:
    for place in range(n_places):
        anchored.place_of[anchored.stratum_at[place]] = len(anchored.place_of)


@inner
def place_other(margins: Margins, rank: int, moves: Counts, column: int, anchored: Anchored, n_places: int) -> None:
    """Fill in the other item's counts, after the anchor has moved the baskets that they share."""
    other, place_of = anchored.other, anchored.place_of
    for place in range(n_places):
        other[place] = 0.0
    for position in range(margins.offsets[rank], margins.offsets[rank + 1]):
        other[place_of[margins.strata[position]]] = margins.home[position]
    for move in range(len(moves)):
        other[place_of[moves[move, HOME]]] -= moves[move, WEIGHT]
        other[place_of[moves[move, column]]] += moves[move, WEIGHT]


@inner
def file_moves(
    rows: Rows, holders: Holders, strata: Strata, unit: int, also_still: bool, cursors: Counts, moves: Counts
) -> None:
    """Advance the cursor of each wanted partner (one whose cursor is not negative) once for each of its moves.

    Given room, also file the moves there. Baskets that neither anchor moves count only if `also_still`.
    """
    for position in range(holders.offsets[unit], holders.offsets[unit + 1]):
        row = holders.rows[position]
        own = entry_of(rows, row, unit)
        home, with_unit = strata.home[row], strata.moved[own]
        for entry in range(rows.offsets[row], own):
            if also_still or with_unit != home or strata.moved[entry] != home:
                move = cursors[rows.items[entry]]
                if move >= 0:
                    cursors[rows.items[entry]] += 1
                    if len(moves):
                        moves[move, WEIGHT], moves[move, HOME] = rows.weights[row], home
                        moves[move, WITH_UNIT], moves[move, WITH_PARTNER] = with_unit, strata.moved[entry]
