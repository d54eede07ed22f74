"""One run of a controlled test: the tables that a pair's anchored counts make, and their p."""

import math
from typing import NamedTuple

from punnet.kernels.compile import inlined, inner
from punnet.kernels.dependence.anchoring import WEIGHT, Anchored
from punnet.kernels.dependence.exact import LOG_2
from punnet.kernels.dependence.stratified import Tables, Workspace, is_near, stratified_test
from punnet.model.rows import Counts, Floats


class Run(NamedTuple):
    log_p: float
    side: int
    expected: float
    expected_later: float
    """In a test for change, how much of `expected` falls in the later period."""


@inner
def _set_table(
    tables: Tables, first_cell: int, index: int, anchored: Anchored, place: int, both: float, flip: bool
) -> None:
    """Write a stratum's 2 x 2 table, so that t adds to its joint count, or with `flip` takes from it."""
    a, b = anchored.anchor[place], anchored.other[place]
    alike, unlike = (tables.falling, tables.rising) if flip else (tables.rising, tables.falling)
    alike[first_cell][index], alike[first_cell + 1][index] = both, anchored.totals[place] - a - b + both
    unlike[first_cell][index], unlike[first_cell + 1][index] = a - both, b - both


@inner
def _too_few_meetings(joint: int, mean: float, variance: float, log_threshold: float) -> bool:
    """True only if the chance of this joint count alone keeps ln p above the threshold. It settles rare pairs.

    A sum of hypergeometrics is a sum of independent trials, whose squared chances add up to `mean - variance`.
    That bounds both the chance that all other trials fail, and the terms of mean^joint that use a trial twice.
    """
    squares = max(0.0, mean - variance)
    repeats = joint * (joint - 1.0) / 2 * squares / (mean * mean)
    if joint <= mean or squares >= 1 or repeats >= 1:
        return False
    log_ways = joint * math.log(mean) - math.lgamma(joint + 1.0) + math.log1p(-repeats)
    return LOG_2 + log_ways - mean / (1 - math.sqrt(squares)) > log_threshold


@inlined
def run_dependence(
    anchored: Anchored, n_places: int, joint: int, log_threshold: float, tables: Tables, space: Workspace
) -> Run:
    """Do the items meet more or less often than the strata's counts of each would have it?"""
    mean, variance = 0.0, 0.0
    for place in range(n_places):
        b = anchored.other[place]
        mean += anchored.share[place] * b
        variance += anchored.spread[place] * b * (anchored.totals[place] - b)
    if is_near(joint - mean, variance, log_threshold) or _too_few_meetings(joint, mean, variance, log_threshold):
        return Run(0.0, 0, mean, 0.0)
    return _run_exactly(anchored, n_places, joint, log_threshold, tables, space)


@inner
def _run_exactly(
    anchored: Anchored, n_places: int, joint: int, log_threshold: float, tables: Tables, space: Workspace
) -> Run:
    """The mean is summed anew, dividing last, so that a whole `expected` is reported as whole."""
    n_tables, excess, mean = 0, float(joint), 0.0
    for place in range(n_places):
        total, a, b = anchored.totals[place], anchored.anchor[place], anchored.other[place]
        usual = float(int(a * b / total))
        excess, mean = excess - usual, mean + a * b / total
        if a < total and 0 < b < total:  # Any other stratum has only one possible joint count.
            _set_table(tables, 0, n_tables, anchored, place, usual, False)
            n_tables += 1
    log_p, side = stratified_test(tables, n_tables, excess, log_threshold, space)
    return Run(log_p, side, mean, 0.0)


@inner
def run_change(
    anchored: Anchored,
    n_places: int,
    moves: Counts,
    column: int,
    joint: Floats,
    log_threshold: float,
    tables: Tables,
    space: Workspace,
) -> Run:
    """Does the items' odds ratio differ between strata 2s (earlier) and 2s + 1 (later), taken over all s?

    `moves` must list every basket that holds both. `joint` is room for a count in each place.
    """
    for place in range(n_places):
        joint[place] = 0.0
    for move in range(len(moves)):
        joint[anchored.place_of[moves[move, column]]] += moves[move, WEIGHT]
    n_tables, mean, later_mean = 0, 0.0, 0.0
    for place in range(n_places):
        expected, stratum = (
            anchored.anchor[place] * anchored.other[place] / anchored.totals[place],
            anchored.stratum_at[place],
        )
        mean, later_mean = mean + expected, later_mean + expected * (stratum & 1)
        if stratum & 1 and anchored.place_of[stratum - 1] < place and joint[place - 1] + joint[place] > 0:
            _set_table(tables, 0, n_tables, anchored, place, joint[place], False)
            _set_table(tables, 2, n_tables, anchored, place - 1, joint[place - 1], True)
            n_tables += 1
    log_p, side = stratified_test(tables, n_tables, 0.0, log_threshold, space)
    return Run(log_p, side, mean, later_mean)
