"""Test pairs within strata, once with each of their items as the anchor."""

from typing import NamedTuple

import numpy as np

from punnet.kernels.compile import inlined, kernel
from punnet.kernels.dependence.anchoring import (
    WITH_PARTNER,
    WITH_UNIT,
    Anchored,
    file_moves,
    make_anchored,
    place_anchor,
    place_other,
    release_anchor,
)
from punnet.kernels.dependence.margins import Margins, Strata
from punnet.kernels.dependence.runs import Run, run_change, run_dependence
from punnet.kernels.dependence.stratified import Tables, Workspace, make_tables, make_workspace
from punnet.kernels.ranking import Holders
from punnet.model.rows import Counts, Floats, Ids, Rows

_WORK_PER_CALL = 50_000_000


class Scratch(NamedTuple):
    by_unit: Anchored
    by_partner: Anchored
    tables: Tables
    space: Workspace
    cursors: Counts
    """One for each rank; -1 before and after."""


class PairTests(NamedTuple):
    """For each pair, the `Run` with the larger p. `log_p` is 0 where the two disagree on the side."""

    log_p: Floats
    side: Counts
    expected: Floats
    expected_later: Floats


def make_scratch(margins: Margins, n_cells: int) -> Scratch:
    n_strata, n_ranks = len(margins.totals), len(margins.offsets) - 1
    tables, space = make_tables(n_cells, n_strata), make_workspace(n_strata, int(margins.totals.sum()))
    return Scratch(make_anchored(n_strata), make_anchored(n_strata), tables, space, np.full(n_ranks, -1, np.int64))


@inlined
def _run(
    anchored: Anchored,
    n_places: int,
    moves: Counts,
    column: int,
    joint: int,
    log_threshold: float,
    scratch: Scratch,
    joint_by_place: Floats | None,
) -> Run:
    if joint_by_place is None:  # Settled when compiling, so only one of the tests is compiled.
        return run_dependence(anchored, n_places, joint, log_threshold, scratch.tables, scratch.space)
    return run_change(anchored, n_places, moves, column, joint_by_place, log_threshold, scratch.tables, scratch.space)


@kernel
def judge_controlled(
    rows: Rows,
    holders: Holders,
    strata: Strata,
    margins: Margins,
    pairs: Ids,
    joint: Counts,
    log_threshold: float,
    scratch: Scratch,
    joint_by_place: Floats | None,
    moves: Counts,
    out: PairTests,
) -> tuple[int, int]:
    """Test distinct `pairs` of ranks (unit, commoner partner), grouped by unit, until a work budget is spent.

    Gives how many were done, and the rows that `moves` needs if it has too few to go on. A `log_p` above the
    threshold is not exact. The test is for dependence, or for change if there is room for it in `joint_by_place`.
    """
    cursors, for_change = scratch.cursors, joint_by_place is not None
    done, work = 0, 0
    while done < len(pairs) and work < _WORK_PER_CALL:
        unit, first, stop = pairs[done, 0], done, done
        while stop < len(pairs) and pairs[stop, 0] == unit:
            cursors[pairs[stop, 1]] = 0
            stop += 1
        file_moves(rows, holders, strata, unit, for_change, cursors, moves[:0])
        n_moves = 0
        for pair in range(first, stop):
            cursors[pairs[pair, 1]], n_moves = n_moves, n_moves + cursors[pairs[pair, 1]]
        fits = n_moves <= len(moves)
        if n_moves and fits:
            file_moves(rows, holders, strata, unit, for_change, cursors, moves)

        n_places, first_move = place_anchor(margins, unit, scratch.by_unit), 0
        while fits and done < stop and work < _WORK_PER_CALL:
            partner = pairs[done, 1]
            shared, first_move = moves[first_move : cursors[partner]], cursors[partner]
            place_other(margins, partner, shared, WITH_UNIT, scratch.by_unit, n_places)
            run = _run(
                scratch.by_unit,
                n_places,
                shared,
                WITH_UNIT,
                joint[done],
                log_threshold,
                scratch,
                joint_by_place,
            )
            work += n_places if run.side == 0 else 200 * n_places + 20 * joint[done]
            agreed = True
            if run.log_p <= log_threshold:
                n_others = place_anchor(margins, partner, scratch.by_partner)
                place_other(margins, unit, shared, WITH_PARTNER, scratch.by_partner, n_others)
                second = _run(
                    scratch.by_partner,
                    n_others,
                    shared,
                    WITH_PARTNER,
                    joint[done],
                    log_threshold,
                    scratch,
                    joint_by_place,
                )
                release_anchor(scratch.by_partner, n_others)
                agreed, run = run.side == second.side, second if second.log_p > run.log_p else run
            out.log_p[done], out.side[done] = run.log_p if agreed else 0.0, run.side
            out.expected[done], out.expected_later[done] = run.expected, run.expected_later
            done += 1
        release_anchor(scratch.by_unit, n_places)
        for pair in range(first, stop):
            cursors[pairs[pair, 1]] = -1
        if not fits:
            return done, n_moves
        work += 20 * (holders.offsets[unit + 1] - holders.offsets[unit])
    return done, 0
