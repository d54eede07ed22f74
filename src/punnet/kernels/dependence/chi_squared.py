"""Pearson's statistic against full independence, its cells, and its tail."""

import math
from typing import NamedTuple

from punnet.kernels.compile import inner, kernel
from punnet.model.rows import Counts, Floats


class Pearson(NamedTuple):
    """For each table: the statistic, what the all-present cell would hold, and the major cell."""

    chi2: Floats
    expected: Floats
    major: Counts
    major_expected: Floats


@inner
def expect_independence(cells: Counts, expected: Floats) -> None:
    """Fill `expected` with what the cells would hold if the items were independent."""
    n = 0
    for cell in range(len(cells)):
        n += cells[cell]
    expected[0] = n
    bit = 1
    while bit < len(cells):
        present = 0
        for cell in range(len(cells)):
            present += cells[cell] if cell & bit else 0
        for cell in range(bit):
            expected[cell | bit] = expected[cell] * present / n
            expected[cell] = expected[cell] * (n - present) / n
        bit *= 2


@inner
def pearson(cells: Counts, expected: Floats, classic: bool) -> tuple[float, int]:
    """Chi-squared and the major cell: that of the largest contribution, ties to the highest index.

    The 1998 algorithm instead leaves out cells that expect less than 1, and ranks cells by interest.
    """
    chi2, major, strongest = 0.0, 0, 0.0
    for cell in range(len(cells)):
        if expected[cell] > 0:
            excess = cells[cell] - expected[cell]
            contribution = excess * excess / expected[cell]
            if expected[cell] >= 1 or not classic:
                chi2 += contribution
            strength = abs(excess) / expected[cell] if classic else contribution
            if strength >= strongest * (1 - 1e-12):  # Rounding must not break a tie.
                major, strongest = cell, max(strength, strongest)
    return chi2, major


@kernel
def describe_tables(cells: Counts, classic: bool, expected: Floats, out: Pearson) -> None:
    """`cells` has shape (tables, 2^k). `expected` is left holding the last table's expected cells."""
    for table in range(len(cells)):
        expect_independence(cells[table], expected)
        chi2, major = pearson(cells[table], expected, classic)
        out.chi2[table], out.expected[table] = chi2, expected[len(expected) - 1]
        out.major[table], out.major_expected[table] = major, expected[major]


@inner
def log_chi2_tail(chi2: float, degrees: float) -> float:
    """ln of the upper tail: the incomplete gamma function, as a series below its mean and a fraction above."""
    shape, x = degrees / 2, chi2 / 2
    if x <= 0:
        return 0.0
    log_front = shape * math.log(x) - x - math.lgamma(shape)
    if x < shape + 1:
        term = total = 1 / shape
        while term > total * 1e-17:
            shape += 1
            term *= x / shape
            total += term
        return math.log1p(-total * math.exp(log_front))
    denominator = x + 1 - shape
    forward, backward = math.inf, 1 / denominator
    fraction, change, step = backward, 0.0, 0
    while abs(change - 1) > 1e-15:  # Lentz's method.
        step += 1
        numerator = step * (shape - step)
        denominator += 2
        forward, backward = denominator + numerator / forward, 1 / (denominator + numerator * backward)
        change = forward * backward
        fraction *= change
    return log_front + math.log(fraction)


@kernel
def chi2_log_p(chi2: float, degrees: float) -> float:
    return log_chi2_tail(chi2, degrees)


@kernel
def sum_of_chi2_quantiles(log_p: Floats) -> float:
    """The sum of the one-degree statistics that have these tails."""
    total = 0.0
    for i in range(len(log_p)):
        deviate, step = math.sqrt(-2 * log_p[i]), 1.0
        while deviate > 0 and step > 1e-9 * (1 + deviate):  # Newton's method, from above on a concave curve.
            log_tail = log_chi2_tail(deviate * deviate, 1.0)
            step = (log_p[i] - log_tail) * math.exp(log_tail + deviate * deviate / 2) * math.sqrt(math.pi / 2)
            deviate -= step
        total += deviate * deviate
    return total
