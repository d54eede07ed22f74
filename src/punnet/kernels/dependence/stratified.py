"""The exact test within strata: each has its own free integer t, as in `exact`, and their sum is tested.

For pairs, that is the joint count against a sum of hypergeometrics. The sum's distribution is convolved
after tilting it by odds^t towards the observed value, so that no tail underflows however far out it is.
"""

import math
from typing import NamedTuple

import numpy as np

from punnet.kernels.compile import inlined, inner
from punnet.kernels.dependence.exact import LOG_2
from punnet.kernels.vectors import SPAN, convolve_span
from punnet.model.rows import Floats

_NEGLIGIBLE_WEIGHT = 1e-14
_NEGLIGIBLE_CHANCE = 1e-18


class Tables(NamedTuple):
    """A table for each stratum at t = 0. A step of t adds 1 to the rising cells and takes 1 from the others.

    Each field is a tuple of one array a cell, so that the number of cells is known when compiling.
    """

    rising: tuple[Floats, ...]
    falling: tuple[Floats, ...]


class Workspace(NamedTuple):
    modes: Floats
    """For each stratum, its likeliest t under the current tilt."""
    weights: Floats
    """One stratum's weights, spreading from its mode in the middle."""
    chances: Floats
    """The sum's distribution so far, with `SPAN` zeros on either side."""
    convolved: Floats


class Survey(NamedTuple):
    """The tilted sum's moments, and ln of its total weight as compared with the previous modes' untilted one."""

    mean: float
    variance: float
    log_climb: float
    log_spread: float


def make_tables(n_cells: int, n_strata: int) -> Tables:
    return Tables(*(tuple(side) for side in np.empty((2, n_cells // 2, n_strata))))


def make_workspace(n_strata: int, n_baskets: int) -> Workspace:
    # Any tilted sum has a variance of at most n / 8, and nothing is kept beyond about nine deviations.
    space = Workspace(np.empty(n_strata), *np.empty((3, 14 * math.isqrt(n_baskets) + 400 + 2 * SPAN)))
    space.chances[:SPAN] = 0.0
    return space


@inlined
def _step_ratio(gaining: tuple[Floats, ...], losing: tuple[Floats, ...], stratum: int, t: float) -> float:
    """The weight of a stratum's table one step on from t, over its weight at t."""
    lost, gained = 1.0, 1.0
    for cell in range(len(gaining)):
        lost *= losing[cell][np.uintp(stratum)] - t
        gained *= gaining[cell][np.uintp(stratum)] + t + 1
    return lost / gained


@inlined
def _weigh(tables: Tables, stratum: int, odds: float, space: Workspace) -> tuple[int, int, float]:
    """Move a stratum's mode to where the tilt puts it, and weigh the tables around it against that one.

    Gives the range of `space.weights` that was filled, and ln of the move's change in untilted weight.
    """
    rising, falling = tables
    mode, log_climb, inverse_odds = space.modes[stratum], 0.0, 1 / odds
    up, down = _step_ratio(rising, falling, stratum, mode), _step_ratio(falling, rising, stratum, -mode)
    while up > inverse_odds:
        mode, log_climb, down = mode + 1, log_climb + math.log(up), 1 / up
        up = _step_ratio(rising, falling, stratum, mode)
    while down > odds * (1 + 1e-9):  # Of two equally likely tables, rounding must not choose now one, now the other.
        mode, log_climb = mode - 1, log_climb + math.log(down)
        down = _step_ratio(falling, rising, stratum, -mode)
    space.modes[stratum] = mode
    start = stop = len(space.weights) // 2
    t, weight = mode, 1.0
    while weight > _NEGLIGIBLE_WEIGHT:
        space.weights[np.uintp(stop)] = weight
        weight *= odds * _step_ratio(rising, falling, stratum, t)
        t, stop = t + 1, stop + 1
    t, weight = mode - 1, down * inverse_odds
    while weight > _NEGLIGIBLE_WEIGHT:
        start -= 1
        space.weights[np.uintp(start)] = weight
        weight *= inverse_odds * _step_ratio(falling, rising, stratum, -t)
        t -= 1
    return start, stop, log_climb


@inner
def _survey(tables: Tables, n_strata: int, odds: float, space: Workspace) -> Survey:
    mean, variance, log_climb, log_spread, spread = 0.0, 0.0, 0.0, 0.0, 1.0
    for stratum in range(n_strata):
        start, stop, climbed = _weigh(tables, stratum, odds, space)
        mass, first, second = 0.0, 0.0, 0.0
        for position in range(start, stop):
            weight, offset = space.weights[np.uintp(position)], position - len(space.weights) // 2
            mass, first, second = mass + weight, first + weight * offset, second + weight * offset * offset
        mean += space.modes[stratum] + first / mass
        variance += second / mass - (first / mass) ** 2
        log_climb, spread = log_climb + climbed, spread * mass
        if spread > 1e200:
            log_spread, spread = log_spread + math.log(spread), 1.0
    return Survey(mean, variance, log_climb, log_spread + math.log(spread))


@inner
def _convolve(space: Workspace, width: int, weights: Floats) -> tuple[int, int]:
    """Add a stratum to the sum in `space.chances`. Gives the new width, and how much left its front."""
    chances, convolved = space.chances[SPAN:], space.convolved
    grown, mass = width + len(weights) - 1, 0.0
    for weight in weights:
        mass += weight
    for position in range(SPAN):
        chances[np.uintp(width + position)] = 0.0
    for position in range(0, grown, SPAN):
        first = max(0, position - width + 1)
        convolve_span(weights[first : position + SPAN], space.chances, SPAN + position - first, convolved, position)
    trimmed = 0
    while convolved[trimmed] < _NEGLIGIBLE_CHANCE:
        trimmed += 1
    while convolved[grown - 1] < _NEGLIGIBLE_CHANCE:
        grown -= 1
    kept, scale = convolved[trimmed:], 1 / mass
    for position in range(grown - trimmed):
        chances[position] = kept[position] * scale
    return grown - trimmed, trimmed


@inner
def _log_tilted_tail(tables: Tables, n_strata: int, odds: float, observed: float, side: int, space: Workspace) -> float:
    """ln of the tilted chances from `observed` outwards on one side, with the tilt undone but for the modes'."""
    modes, lowest, width = 0.0, 0.0, 1  # chances[i] is the chance that the sum is lowest + i.
    chances = space.chances[SPAN:]
    chances[0] = 1.0
    for stratum in range(n_strata):
        start, stop, _ = _weigh(tables, stratum, odds, space)
        width, trimmed = _convolve(space, width, space.weights[start:stop])
        modes += space.modes[stratum]
        lowest += space.modes[stratum] + start - len(space.weights) // 2 + trimmed
    tail, untilt, position = 0.0, 1.0, int(observed - lowest)
    while 0 <= position < width:
        tail += chances[position] * untilt
        untilt, position = untilt / odds if side > 0 else untilt * odds, position + side
    return math.log(tail) + (modes - observed) * math.log(odds)


@inner
def _first_odds(tables: Tables, n_strata: int, mean: float, target: float) -> float:
    """The tilt that would take `mean` to `target` if the sum were a binomial with the same range."""
    least, most = 0.0, 0.0
    for stratum in range(n_strata):
        room_below, room_above = math.inf, math.inf
        for cell in range(len(tables.rising)):
            room_below = min(room_below, tables.rising[cell][stratum])
            room_above = min(room_above, tables.falling[cell][stratum])
        least, most = least - room_below, most + room_above
    return (target - least) * max(most - mean, 1e-9) / ((most - target) * max(mean - least, 1e-9))


@inner
def is_near(excess: float, variance: float, log_threshold: float) -> bool:
    """Whether a sum is so near its mean that working out its p would be a waste."""
    return variance <= 0 or excess * excess < -log_threshold * variance


@inner
def stratified_test(
    tables: Tables, n_strata: int, observed: float, log_threshold: float, space: Workspace
) -> tuple[float, int]:
    """ln of twice the smaller tail at the `observed` sum (0 if it `is_near`), and the side that it is on."""
    for stratum in range(n_strata):
        space.modes[stratum] = 0.0
    plain = _survey(tables, n_strata, 1.0, space)
    side = 1 if observed > plain.mean else -1
    if is_near(observed - plain.mean, plain.variance, log_threshold) or abs(observed - plain.mean) < 1e-9:
        return 0.0, side

    # Centre the tilted mean, and not each stratum's mode: only that stays right with thousands of strata.
    target = observed - side * min(0.5, abs(observed - plain.mean))
    odds, log_climb = _first_odds(tables, n_strata, plain.mean, target), 0.0
    while True:
        tilted = _survey(tables, n_strata, odds, space)
        log_climb, gap = log_climb + tilted.log_climb, target - tilted.mean
        if gap * gap <= max(4 * tilted.variance, 0.1):
            break
        step = 1 + abs(gap) / max(tilted.variance, 1e-6)  # Newton's, damped so that it cannot overshoot.
        odds = odds * step if gap > 0 else odds / step
    log_tail = _log_tilted_tail(tables, n_strata, odds, observed, side, space)
    return min(0.0, LOG_2 + log_climb + tilted.log_spread - plain.log_spread + log_tail), side
