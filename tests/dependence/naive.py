"""Slow, plain twins of the dependence miner, in whole numbers where that is possible."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
from scipy import stats


def table_of(baskets, items):
    cells = [0] * 2 ** len(items)
    for basket in baskets:
        cells[sum(1 << bit for bit, item in enumerate(items) if item in basket)] += 1
    return cells


def weights_by_shift(cells):
    """The weight of every table with the same margins, by how far it is from this one."""
    size = len(cells).bit_length() - 1
    signs = [(-1) ** (size - index.bit_count()) for index in range(len(cells))]
    low = -min(cell for cell, sign in zip(cells, signs, strict=True) if sign > 0)
    high = min(cell for cell, sign in zip(cells, signs, strict=True) if sign < 0)
    total = math.factorial(sum(cells))
    return {
        t: total // math.prod(math.factorial(cell + sign * t) for cell, sign in zip(cells, signs, strict=True))
        for t in range(low, high + 1)
    }


def exact_test(*tables):
    """ln p and the direction for one table, or for the sum of the shifts of several strata's tables."""
    weights = {0: 1}
    for cells in tables:
        convolved, stratum = Counter(), weights_by_shift(cells)
        for sum_so_far, weight in weights.items():
            for t, other in stratum.items():
                convolved[sum_so_far + t] += weight * other
        weights = convolved
    above = sum(weight for t, weight in weights.items() if t >= 0)
    below = sum(weight for t, weight in weights.items() if t <= 0)
    log_p = min(0.0, math.log(2 * min(above, below)) - math.log(sum(weights.values())))
    return log_p, "positive" if above < below else "negative"


def size_bin(size):
    shift = max(0, size.bit_length() - 4)
    return (size >> shift) + 8 * shift


def anchored_tables(baskets, anchor, items, groups=None, by_size=True):
    strata = {}
    for basket, group in zip(baskets, groups or [0] * len(baskets), strict=True):
        key = group, size_bin(len(basket) - (anchor in basket)) if by_size else 0
        strata.setdefault(key, []).append(basket)
    return [table_of(members, items) for members in strata.values()]


def controlled_test(baskets, pair, groups=None, by_size=True):
    """ln p, the direction and the expected count of the weaker run; ln p is 0 if the two runs disagree."""
    runs = []
    for anchor in pair:
        tables = anchored_tables(baskets, anchor, pair, groups, by_size)
        expected = sum(Fraction((t[1] + t[3]) * (t[2] + t[3]), sum(t)) for t in tables)
        runs.append((*exact_test(*tables), float(expected)))
    weaker = max(runs)
    return weaker if runs[0][1] == runs[1][1] else (0.0, *weaker[1:])


def expected_cells(cells):
    size, n = len(cells).bit_length() - 1, sum(cells)
    shares = [Fraction(sum(c for i, c in enumerate(cells) if i >> bit & 1), n) for bit in range(size)]
    return [n * math.prod(s if i >> bit & 1 else 1 - s for bit, s in enumerate(shares)) for i in range(len(cells))]


def classic_chi2(cells):
    return float(sum((o - e) ** 2 / e for o, e in zip(cells, expected_cells(cells), strict=True) if e >= 1))


def is_supported(cells, cell_count, cell_fraction):
    return sum(cell >= cell_count for cell in cells) / len(cells) >= cell_fraction


def exact_dependencies(baskets, max_size, alpha=0.05, by_size=False, groups=None, cell_count=0, cell_fraction=0):
    """{items: (ln p, direction)}, with no bound, screen or shortcut."""
    baskets = [set(basket) for basket in baskets]
    counts = Counter(item for basket in baskets for item in basket)
    items = sorted(item for item, count in counts.items() if count < len(baskets))
    found, extendable = {}, {(item,) for item in items}
    for size in range(2, min(max_size, len(items)) + 1):
        threshold = math.log(alpha / (2 ** (size - 1) * math.comb(len(items), size)))
        for candidate in combinations(items, size):
            if not all(subset in extendable for subset in combinations(candidate, size - 1)):
                continue
            cells = table_of(baskets, candidate)
            if not is_supported(cells, cell_count, cell_fraction):
                continue
            plain = reported = exact_test(cells)
            if size == 2 and (by_size or groups):
                reported = controlled_test(baskets, candidate, groups, by_size)[:2]
            if reported[0] <= threshold:
                found[candidate] = reported
            elif plain[0] > threshold:
                extendable.add(candidate)
    return found


def classic_dependencies(baskets, max_size, cell_count, cell_fraction, alpha=0.05):
    """{items: chi-squared} and {size: [candidates, discarded]}, by the paper's Figure 1."""
    baskets = [set(basket) for basket in baskets]
    counts = Counter(item for basket in baskets for item in basket)
    items = sorted(item for item, count in counts.items() if count > cell_count)
    found, pruning, not_significant = {}, {}, {(item,) for item in items}
    for size in range(2, max_size + 1):
        for candidate in combinations(items, size):
            if all(subset in not_significant for subset in combinations(candidate, size - 1)):
                cells, tally = table_of(baskets, candidate), pruning.setdefault(size, [0, 0])
                tally[0] += 1
                if not is_supported(cells, cell_count, cell_fraction):
                    tally[1] += 1
                elif classic_chi2(cells) >= stats.chi2.isf(alpha, 1):
                    found[candidate] = classic_chi2(cells)
                else:
                    not_significant.add(candidate)
    return found, pruning


def planted_baskets(seed, n_items=8, n_baskets=300):
    """Items of unlike popularity under a hidden size factor, with noisy parities of two to five planted."""
    random = np.random.default_rng(seed)
    appetite = random.uniform(1 - random.uniform(0, 0.8), 1, (n_baskets, 1))
    held = random.random((n_baskets, n_items)) < random.uniform(0.02, 0.7, n_items) * appetite
    for _ in range(random.integers(1, 4)):
        *causes, effect = random.choice(n_items, min(n_items, random.integers(2, 6)), replace=False)
        held[:, causes] = random.random((n_baskets, len(causes))) < 0.5
        obeys = random.random(n_baskets) < random.uniform(0.4, 1)
        held[obeys, effect] = (held[:, causes].sum(1) % 2 == random.integers(2))[obeys]
    return [[f"i{item:02}" for item in np.flatnonzero(row)] for row in held]


def baskets_from_cells(cells, names="abcdefgh"):
    return [
        [names[bit] for bit in range(index.bit_length()) if index >> bit & 1]
        for index, count in enumerate(cells)
        for _ in range(count)
    ]
