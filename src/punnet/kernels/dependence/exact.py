"""The exact test for a k-way interaction in a 2^k table. For a pair it is Fisher's.

Fixing every (k-1)-way margin leaves one free integer t, which is added to the "even" cells (those with an
even number of absent items) and taken from the odd ones. The observed table is t = 0.
"""

import math

import numpy as np

from punnet.kernels.bits import popcount
from punnet.kernels.compile import inlined, inner, kernel
from punnet.model.rows import Counts, Floats

Cells = Counts | tuple[int, int, int, int]

LOG_2 = math.log(2)
_HUGE = 1e150
_LOG_HUGE = math.log(_HUGE)
_SMALL = 4096
_LOG_ROOT_SMALL = math.log(_SMALL) / 2


@inlined
def is_odd(cell: int, n_cells: int) -> int:
    """1 if an odd number of items is absent in this cell, else 0."""
    return popcount(cell ^ (n_cells - 1)) & 1


@inlined
def _log_side(cells: Cells, rising_odd: int) -> float:
    """ln of the weight of all tables on one side of the observed one, whose own weight is 1."""
    weight, total, log_scale = 1.0, 0.0, 0.0
    step = 0.0
    while True:
        for first in range(0, len(cells), 2):  # Neighbouring cells differ in one item, so one of them rises.
            rising = first + (is_odd(first, len(cells)) ^ rising_odd)
            weight *= (cells[rising ^ 1] - step) / (cells[rising] + 1 + step)
            while _HUGE < weight < math.inf:  # An `if` would compile without a branch, and divide at every step.
                weight, total, log_scale = weight / _HUGE, total / _HUGE, log_scale + _LOG_HUGE
        total += weight
        if weight <= total * 1e-18:
            return math.log(total) + log_scale if total > 0 else -math.inf
        step += 1


@inner
def _log_add(x: float, y: float) -> float:
    """ln(e^x + e^y), for finite x."""
    return max(x, y) + math.log1p(math.exp(-abs(x - y)))


@inner
def _log_tail(near: float, far: float) -> float:
    """ln of the chance of the observed table or one on the side that weighs e^near."""
    tail = _log_add(0.0, near)
    return tail - _log_add(tail, far)


@inlined
def two_sided(cells: Counts) -> tuple[float, int]:
    """ln of twice the smaller tail, and the sign of the interaction (0 where the tails weigh the same)."""
    above, below = _log_side(cells, 0), _log_side(cells, 1)
    log_p = min(0.0, LOG_2 + _log_tail(min(above, below), max(above, below)))
    return log_p, int(above < below) - int(above > below)


@inner
def log_upper_tail(both: int, a_count: int, b_count: int, n: int) -> float:
    """ln of Fisher's one-sided p: the chance that a and b meet at least `both` times."""
    cells = (n - a_count - b_count + both, a_count - both, b_count - both, both)
    return _log_tail(_log_side(cells, 0), _log_side(cells, 1))


@inlined
def may_reach(cells: Counts, log_threshold: float) -> bool:
    """False only if ln p is certainly above the threshold. It spares nearly all exact sums."""
    even, odd, even_next, odd_next, least_even, least_odd = 1.0, 1.0, 1.0, 1.0, math.inf, math.inf
    for first in range(0, len(cells), 2):
        even_cell = np.uintp(first + is_odd(first, len(cells)))
        even_count, odd_count = float(cells[even_cell]), float(cells[even_cell ^ np.uintp(1)])
        even, even_next, least_even = even * even_count, even_next * (even_count + 1), min(least_even, even_count)
        odd, odd_next, least_odd = odd * odd_count, odd_next * (odd_count + 1), min(least_odd, odd_count)
    if even_next * odd_next == math.inf:
        return True
    even_falling, odd_falling = even / odd_next, odd / even_next
    ratio, falling_odd = max(even_falling, odd_falling), odd_falling > even_falling
    if ratio == 0:
        return log_threshold >= 0
    # Had only the smallest cell changed with t, it would be a Poisson count. The others make the far side lighter.
    least = min(least_even, least_odd)
    mean = least / ratio if (least_odd < least_even) == falling_odd else (least + 1) * ratio
    allowance = LOG_2 - log_threshold - 1
    if (least <= _SMALL) & ((least - mean) * (least - mean) < (allowance - _LOG_ROOT_SMALL) * mean):
        return False  # The next test, loosened until it needs no logarithm.
    if least * math.log(max(1.0, least) / mean) + mean - least + math.log(least + 1) / 2 < allowance:
        return False
    return _normal_floor(cells, ratio, falling_odd) <= log_threshold


@inner
def _normal_floor(cells: Counts, ratio: float, falling_odd: bool) -> float:
    """A floor on ln p from the first step's `ratio` and all the cells that fall. It is best where all are large."""
    curvature = 0.0
    for first in range(0, len(cells), 2):
        curvature += 1 / cells[first + (is_odd(first, len(cells)) ^ falling_odd)]
    slope = max(0.0, math.log(ratio) + curvature / 2)
    return LOG_2 - slope * slope / (2 * curvature) - math.log(1 + math.sqrt(2 * math.pi / curvature))


@kernel
def exact_tests(cells: Counts, log_p: Floats, signs: Counts) -> None:
    """`two_sided` for each row of `cells`, shape (tables, 2^k)."""
    for table in range(len(cells)):
        log_p[table], signs[table] = two_sided(cells[table])


@kernel
def log_upper_tails(both: Counts, a_counts: Counts, b_counts: Counts, totals: Counts, out: Floats) -> None:
    for i in range(len(both)):
        out[i] = log_upper_tail(both[i], a_counts[i], b_counts[i], totals[i])
