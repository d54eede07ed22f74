"""The exact test of a pair within strata: its joint count against a sum of hypergeometrics."""

import math
from typing import NamedTuple

import numpy as np

from punnet.kernels.compile import inner
from punnet.kernels.dependence.exact import LOG_2
from punnet.model.rows import Floats

_NEGLIGIBLE_WEIGHT = 1e-14
_NEGLIGIBLE_CHANCE = 1e-18


class StrataTable(NamedTuple):
    """Stratum s has `totals[s]` baskets, `a[s]` of them with one item and `b[s]` with the other."""

    totals: Floats
    a: Floats
    b: Floats


class Workspace(NamedTuple):
    """Room for one stratum's weights, which spread from the middle, and for two distributions of a sum."""

    weights: Floats
    chances: Floats
    convolved: Floats


def make_workspace(n_baskets: int) -> Workspace:
    # Any tilted sum has a variance of at most n / 8, and nothing is kept beyond about nine deviations.
    width = 14 * math.isqrt(n_baskets) + 400
    return Workspace(np.empty(width), np.empty(width), np.empty(width))


@inner
def moments(table: StrataTable, n_strata: int) -> tuple[float, float]:
    """The mean and variance of the joint count."""
    mean, variance = 0.0, 0.0
    for s in range(n_strata):
        total, a, b = table.totals[s], table.a[s], table.b[s]
        share = a * b / total
        mean += share
        variance += share * (total - a) * (total - b) / (total * max(1.0, total - 1))
    return mean, variance


@inner
def _stratum(table: StrataTable, s: int, flipped: bool) -> tuple[float, float, float, float, float]:
    """Total, a, b, and the least and greatest joint count. Flipping b turns a lower tail into an upper one."""
    total, a = table.totals[s], table.a[s]
    b = total - table.b[s] if flipped else table.b[s]
    return total, a, b, max(0.0, a + b - total), min(a, b)


@inner
def _weigh(table: StrataTable, s: int, flipped: bool, odds: float, weights: Floats) -> tuple[float, int, int]:
    """Weigh a stratum's joint counts x, each tilted by odds^x, around their mode, whose weight is 1.

    Gives the mode, which goes in the middle of `weights`, and the range of `weights` that was filled.
    """
    total, a, b, least, most = _stratum(table, s, flipped)
    rest = total - a - b
    linear, constant = (a + b + 2) * odds + rest, odds * (a + 1) * (b + 1)
    root = 2 * constant / (linear + math.sqrt(max(0.0, linear * linear - 4 * (odds - 1) * constant)))
    mode = min(most, max(least, float(int(root))))
    start = len(weights) // 2
    stop = start + 1
    weights[start] = 1.0
    x, weight = mode, 1.0
    while x < most and weight > _NEGLIGIBLE_WEIGHT:
        weight *= odds * (a - x) * (b - x) / ((x + 1) * (rest + x + 1))
        weights[stop] = weight
        x, stop = x + 1, stop + 1
    x, weight = mode, 1.0
    while x > least and weight > _NEGLIGIBLE_WEIGHT:
        weight *= x * (rest + x) / (odds * (a - x + 1) * (b - x + 1))
        x, start = x - 1, start - 1
        weights[start] = weight
    return mode, start, stop


@inner
def _tilt(
    table: StrataTable, n_strata: int, flipped: bool, target: float, odds: float, weights: Floats
) -> float:
    """Improve `odds` until the tilted sum is centred near `target`, so that its tail cannot underflow.

    Centring the mean, and not each stratum's mode, is what keeps this right with thousands of strata.
    """
    middle = len(weights) // 2
    while True:
        mean, variance = 0.0, 0.0
        for s in range(n_strata):
            mode, start, stop = _weigh(table, s, flipped, odds, weights)
            mass, first, second = 0.0, 0.0, 0.0
            for position in range(start, stop):
                weight, offset = weights[position], position - middle
                mass, first, second = (
                    mass + weight,
                    first + weight * offset,
                    second + weight * offset * offset,
                )
            mean += mode + first / mass
            variance += second / mass - (first / mass) ** 2
        gap = target - mean
        if gap * gap <= max(4 * variance, 0.1):
            return odds
        step = 1 + abs(gap) / max(variance, 1e-6)  # Newton's step, damped so that it cannot overshoot.
        odds = odds * step if gap > 0 else odds / step


@inner
def _log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1) if 0 < k < n else 0.0


@inner
def _convolve(space: Workspace, width: int, start: int, stop: int, mass: float) -> tuple[int, int]:
    """Add a stratum to the sum in `space.chances`. Gives the new width, and the places trimmed from its front."""
    grown = width + stop - start - 1
    for position in range(grown):
        space.convolved[position] = 0.0
    for shift in range(stop - start):
        chance, shifted = space.weights[start + shift] / mass, space.convolved[shift:]
        for position in range(width):
            shifted[position] += chance * space.chances[position]
    trimmed = 0
    while space.convolved[trimmed] < _NEGLIGIBLE_CHANCE:
        trimmed += 1
    while space.convolved[grown - 1] < _NEGLIGIBLE_CHANCE:
        grown -= 1
    kept = space.convolved[trimmed:]
    for position in range(grown - trimmed):
        space.chances[position] = kept[position]
    return grown - trimmed, trimmed


@inner
def stratified_log_p(table: StrataTable, n_strata: int, joint: float, mean: float, space: Workspace) -> float:
    """ln of twice the smaller tail at `joint`, where `mean` is the expected joint count."""
    flipped = joint < mean
    least, most, a_total = 0.0, 0.0, 0.0
    for s in range(n_strata):
        _, a, _, stratum_least, stratum_most = _stratum(table, s, flipped)
        least, most, a_total = least + stratum_least, most + stratum_most, a_total + a
    if flipped:
        joint, mean = a_total - joint, a_total - mean
    if joint <= least:
        return 0.0
    target, odds = joint - 0.5, 1.0
    if target > mean:
        guess = (target - least) * (most - mean) / (max(mean - least, 1e-9) * (most - target))
        odds = _tilt(table, n_strata, flipped, target, guess, space.weights)

    # chances[i] is the tilted chance that the sum is lowest + i; log_p gathers what undoes the tilt at `joint`.
    log_p, modes, lowest, width = LOG_2, 0.0, 0.0, 1
    space.chances[0] = 1.0
    for s in range(n_strata):
        mode, start, stop = _weigh(table, s, flipped, odds, space.weights)
        modes, lowest = modes + mode, lowest + mode + start - len(space.weights) // 2
        if stop - start > 1:
            total, a, b, _, _ = _stratum(table, s, flipped)
            mass = 0.0
            for position in range(start, stop):
                mass += space.weights[position]
            log_p += (
                math.log(mass)
                + _log_choose(a, mode)
                + _log_choose(total - a, b - mode)
                - _log_choose(total, b)
            )
            width, trimmed = _convolve(space, width, start, stop, mass)
            lowest += trimmed
    tail = 0.0
    for position in range(width - 1, max(0, int(joint - lowest)) - 1, -1):
        tail = tail / odds + space.chances[position]
    return min(0.0, log_p + math.log(tail) + (modes - joint) * math.log(odds))
