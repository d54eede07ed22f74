"""A pair's counts by stratum, with one of its items as the anchor."""

from typing import NamedTuple

import numpy as np

from punnet.kernels.compile import inlined, inner
from punnet.kernels.dependence.margins import Margins, Strata, anchored_total, entry_of, stratified_holder_at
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
    share: Floats
    """The mean joint count is `share * other`, and its variance `spread * other * (totals - other)`."""
    spread: Floats


def make_anchored(n_strata: int) -> Anchored:
    return Anchored(np.full(n_strata, n_strata, np.int32), np.empty(n_strata, np.int32), *np.zeros((5, n_strata + 1)))


@inner
def place_anchor(margins: Margins, rank: int, anchored: Anchored) -> int:
    """Give a place to each stratum that holds `rank` when it is the anchor, and say how many there are."""
    n_places = 0
    for position in range(margins.offsets[rank], margins.offsets[rank + 1]):
        if margins.moved[position] > 0:
            anchored.place_of[margins.strata[position]] = n_places
            anchored.stratum_at[n_places] = margins.strata[position]
            total, count = float(anchored_total(margins, position)), float(margins.moved[position])
            anchored.totals[n_places], anchored.anchor[n_places] = total, count
            anchored.share[n_places] = count / total
            anchored.spread[n_places] = count * (total - count) / (total * total * max(1.0, total - 1))
            n_places += 1
    return n_places


@inner
def release_anchor(anchored: Anchored, n_places: int) -> None:
    for place in range(n_places):
        anchored.place_of[anchored.stratum_at[place]] = len(anchored.place_of)


@inlined
def place_other(margins: Margins, rank: int, moves: Counts, column: int, anchored: Anchored, n_places: int) -> None:
    """Fill in the other item's counts, after the anchor has moved the baskets that they share."""
    other, place_of = anchored.other, anchored.place_of
    for place in range(n_places):
        other[place] = 0.0
    first, stop = margins.offsets[rank], margins.offsets[rank + 1]
    strata, home = margins.strata[first:stop], margins.home[first:]
    for position in range(len(strata)):
        other[np.uint32(place_of[np.uint32(strata[position])])] = home[position]
    for move in range(len(moves)):
        other[np.uint32(place_of[np.uintp(moves[move, HOME])])] -= moves[move, WEIGHT]
        other[np.uint32(place_of[np.uintp(moves[move, column])])] += moves[move, WEIGHT]


@inner
def file_moves(
    rows: Rows, holders: Holders, strata: Strata, unit: int, also_still: bool, cursors: Counts, moves: Counts
) -> None:
    """Advance the cursor of each wanted partner (one whose cursor is not negative) once for each of its moves.

    Given room, also file the moves there. Baskets that neither anchor moves count only if `also_still`.
    """
    for position in range(holders.offsets[unit], holders.offsets[unit + 1]):
        row = stratified_holder_at(rows, holders, strata, position)
        own = entry_of(rows, row, unit)
        weight, home, with_unit = rows.weights[row], strata.home[row], strata.moved[own]
        partners, with_partner = rows.items[rows.offsets[row] : own], strata.moved[rows.offsets[row] :]
        all_move = also_still or with_unit != home
        for entry in range(len(partners)):
            partner = np.uint32(partners[entry])
            move = cursors[partner]
            wanted = (move >= 0) & (all_move | (with_partner[entry] != home))
            cursors[partner] = move + wanted
            if len(moves) and wanted:
                filed = moves[np.uintp(move)]
                filed[WEIGHT], filed[HOME] = weight, home
                filed[WITH_UNIT], filed[WITH_PARTNER] = with_unit, with_partner[entry]
