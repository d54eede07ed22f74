"""Rules by brute force, straight from the definitions."""

from fractions import Fraction
from functools import cache
from itertools import combinations
from math import comb

from scipy.stats import hypergeom

from tests.itemsets.naive import all_counts


def subsets(items, sizes):
    return [frozenset(subset) for size in sizes for subset in combinations(items, size)]


@cache
def fisher_p(both, a_count, b_count, n):
    return hypergeom.sf(both - 1, n, a_count, b_count)


def naive_rules(baskets, min_count, min_confidence, keep, max_consequent_size, **filters):
    """Each rule's three counts, by its two tuples of labels."""
    n = baskets.n_baskets
    count = {frozenset(items): value for items, value in all_counts(baskets).items()} | {frozenset(): n}
    m = sum(len(items) == 1 and 0 < value < n for items, value in count.items())
    rules = [
        (whole - y, y)
        for whole, value in count.items()
        if value >= min_count
        for y in subsets(whole, range(1, min(len(whole), (max_consequent_size or len(whole)) + 1)))
        if value / count[whole - y] >= min_confidence
    ]
    wholes = {}
    for x, y in rules:
        wholes.setdefault(x, []).append(x | y)

    def essential(x, y):
        simpler = subsets(x, range(1, len(x) + 1))
        return not any(x | y <= z and (s, z) != (x, x | y) for s in simpler for z in wholes.get(s, ()))

    def productive(x, y):
        own = Fraction(count[x | y], count[x])
        return all(own > Fraction(count[s | y], count[s]) for s in subsets(x, range(len(x))))

    def significant(x, y):
        k = len(x) + 1
        return k <= m and all(
            fisher_p(count[x | y], count[x], count[rest | y], count[rest]) <= 0.05 / (2 ** (k - 1) * k * comb(m, k))
            for rest in [frozenset(), *subsets(x, [k - 2])]
        )

    def wanted(x, y):
        return (
            filters.get("min_size", 0) <= len(x | y) <= filters.get("max_size", len(x | y))
            and set(filters.get("containing", ())) <= x | y
            and not set(filters.get("excluding", ())) & (x | y)
            and x <= set(filters.get("antecedent", x))
            and y <= set(filters.get("consequent", y))
            and count[x | y] * n / (count[x] * count[y]) >= filters.get("min_lift", 0)
        )

    test = {"essential": essential, "productive": productive, "significant": significant}.get(keep)
    return {
        (tuple(sorted(x)), tuple(sorted(y))): (count[x | y], count[x], count[y])
        for x, y in rules
        if wanted(x, y) and (test is None or test(x, y))
    }


def listed(rules):
    frame = rules.to_polars().select("antecedent", "consequent", "count", "antecedent_count", "consequent_count")
    return [((tuple(x), tuple(y)), tuple(counts)) for x, y, *counts in frame.iter_rows()]


def arrows(rules):
    return {f"{''.join(x)}>{''.join(y)}" for (x, y), _ in listed(rules)}
