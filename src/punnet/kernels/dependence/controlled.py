"""Test pairs within strata, once with each of their items as the anchor."""

from typing import NamedTuple

import numpy as np

from punnet.kernels.compile import inner, kernel
from punnet.kernels.dependence.margins import Margins, Strata, anchored_total, entry_of
from punnet.kernels.dependence.stratified import StrataTable, Workspace, moments, stratified_log_p
from punnet.kernels.ranking import Holders
from punnet.model.rows import Counts, Floats, Ids, Rows

# The columns of a move: baskets that hold both items and that either anchor takes from their home stratum.
_WEIGHT, _HOME, _WITH_UNIT, _WITH_PARTNER = range(4)
_WORK_PER_CALL = 50_000_000


class Anchored(NamedTuple):
    """The strata that hold the anchor, as a table whose last place takes whatever falls outside them."""

    table: StrataTable
    place_of: Ids


class PairTests(NamedTuple):
    """For each pair, the run with the larger p. `log_p` is 0 where the runs disagree in sign."""

    expected: Floats
    log_p: Floats


def make_anchored(n_strata: int) -> Anchored:
    table = StrataTable(*np.zeros((3, n_strata + 1)))
    return Anchored(table, np.full(n_strata, n_strata, np.int32))


@inner
def _anchor(margins: Margins, rank: int, anchored: Anchored) -> int:
    """Lay out the strata that hold `rank` when it is the anchor, and give their number."""
    n_strata = 0
    for position in range(margins.offsets[rank], margins.offsets[rank + 1]):
        if margins.moved[position] > 0:
            anchored.place_of[margins.strata[position]] = n_strata
            anchored.table.totals[n_strata] = anchored_total(margins, position)
            anchored.table.a[n_strata] = margins.moved[position]
            n_strata += 1
    return n_strata


@inner
def _release(margins: Margins, rank: int, anchored: Anchored) -> None:
    for position in range(margins.offsets[rank], margins.offsets[rank + 1]):
        anchored.place_of[margins.strata[position]] = len(anchored.place_of)


@inner
def _place_other(
    margins: Margins, other: int, moves: Counts, column: int, anchored: Anchored, n_strata: int
) -> None:
    """Fill in the other item's counts by stratum, after the anchor has moved the baskets that they share."""
    b, place_of = anchored.table.b, anchored.place_of
    for place in range(n_strata):
        b[place] = 0.0
    for position in range(margins.offsets[other], margins.offsets[other + 1]):
        b[place_of[margins.strata[position]]] = margins.home[position]
    for move in range(len(moves)):
        b[place_of[moves[move, _HOME]]] -= moves[move, _WEIGHT]
        b[place_of[moves[move, column]]] += moves[move, _WEIGHT]


@inner
def _run(
    table: StrataTable, n_strata: int, joint: int, log_threshold: float, space: Workspace
) -> tuple[float, float]:
    """The expected count and ln p, or 0 for ln p where the count is plainly too near to what is expected."""
    mean, variance = moments(table, n_strata)
    if variance == 0 or (joint - mean) ** 2 < -log_threshold * variance:
        return mean, 0.0
    return mean, stratified_log_p(table, n_strata, float(joint), mean, space)


@inner
def _file_moves(
    rows: Rows, holders: Holders, strata: Strata, unit: int, cursors: Counts, moves: Counts
) -> None:
    """Count the moves of each partner whose cursor is not negative; given room, also file them there."""
    for position in range(holders.offsets[unit], holders.offsets[unit + 1]):
        row = holders.rows[position]
        own = entry_of(rows, row, unit)
        home, with_unit = strata.home[row], strata.moved[own]
        for entry in range(rows.offsets[row], own):
            if with_unit != home or strata.moved[entry] != home:
                move = cursors[rows.items[entry]]
                if move >= 0:
                    cursors[rows.items[entry]] += 1
                    if len(moves):
                        moves[move, _WEIGHT], moves[move, _HOME] = rows.weights[row], home
                        moves[move, _WITH_UNIT], moves[move, _WITH_PARTNER] = with_unit, strata.moved[entry]


@kernel
def judge_controlled(
    rows: Rows,
    holders: Holders,
    strata: Strata,
    margins: Margins,
    pairs: Ids,
    joint: Counts,
    log_threshold: float,
    by_unit: Anchored,
    by_partner: Anchored,
    space: Workspace,
    cursors: Counts,
    out: PairTests,
) -> int:
    """Test distinct `pairs` of ranks (unit, commoner partner), grouped by unit, until a work budget is spent.

    Gives how many were done. A `log_p` above the threshold is not exact. `cursors`, one for each rank,
    are -1 before and after.
    """
    done, work = 0, 0
    while done < len(pairs) and work < _WORK_PER_CALL:
        unit, stop = pairs[done, 0], done
        while stop < len(pairs) and pairs[stop, 0] == unit:
            cursors[pairs[stop, 1]] = 0
            stop += 1
        _file_moves(rows, holders, strata, unit, cursors, np.empty((0, 4), np.int64))
        n_moves = 0
        for pair in range(done, stop):
            cursors[pairs[pair, 1]], n_moves = n_moves, n_moves + cursors[pairs[pair, 1]]
        moves = np.empty((n_moves, 4), np.int64)
        if n_moves:
            _file_moves(rows, holders, strata, unit, cursors, moves)

        n_strata, first_move, first = _anchor(margins, unit, by_unit), 0, done
        while done < stop and work < _WORK_PER_CALL:
            partner = pairs[done, 1]
            shared, first_move = moves[first_move : cursors[partner]], cursors[partner]
            _place_other(margins, partner, shared, _WITH_UNIT, by_unit, n_strata)
            mean, log_p = _run(by_unit.table, n_strata, joint[done], log_threshold, space)
            work += n_strata if log_p == 0 else 200 * n_strata + 20 * joint[done]
            if log_p <= log_threshold:
                n_others = _anchor(margins, partner, by_partner)
                _place_other(margins, unit, shared, _WITH_PARTNER, by_partner, n_others)
                other_mean, other_log_p = _run(by_partner.table, n_others, joint[done], log_threshold, space)
                _release(margins, partner, by_partner)
                agree = (joint[done] > mean) == (joint[done] > other_mean)
                if other_log_p > log_p:
                    mean, log_p = other_mean, other_log_p
                log_p = log_p if agree else 0.0
            out.expected[done], out.log_p[done] = mean, log_p
            done += 1
        _release(margins, unit, by_unit)
        for pair in range(first, stop):
            cursors[pairs[pair, 1]] = -1
        work += 20 * (holders.offsets[unit + 1] - holders.offsets[unit])
    return done
