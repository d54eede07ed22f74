"""Dependences by punnet, and the nearest job that other tools can do: Fisher's test of every pair.

Where answers are compared, the digest is the set of (item, item, count, goes together).
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks import datasets
from benchmarks.trials import Answer, Trial

_ALPHA = 0.05
_KINGFISHER_RULES = 1_000


def punnet_dependencies(data: str, **options: Any) -> Trial:
    from punnet import dependencies, read

    matrix = datasets.matrix(data)

    def answer(found: Any) -> Answer:
        rows = found.to_polars().select("items", "count", "direction").iter_rows()
        return _found((items, count, direction == "positive") for items, count, direction in rows)

    return Trial(lambda: dependencies(read(matrix), **options), answer)


def scipy_pairs(data: str) -> Trial:
    """The same test at the same threshold, so the answer must be the same."""
    from scipy.special import gammaln
    from scipy.stats import hypergeom

    matrix = datasets.matrix(data)

    def run() -> Any:
        n, one_tail = matrix.shape[0], _one_tail_threshold(matrix)
        ones = matrix.astype(np.int32)
        counts = np.asarray(ones.sum(axis=0)).ravel()
        joint = sparse.triu(ones.T.tocsr() @ ones, 1, "coo")
        i, j, x = np.concatenate(
            [[joint.row, joint.col, joint.data], _never_together(joint, counts, n, one_tail)], axis=1
        )
        # A tail is no lighter than the table that was seen, whose probability is cheap.
        log_factorial = gammaln(np.arange(n + 1) + 1)
        margins = log_factorial[counts] + log_factorial[n - counts]
        a, b = counts[i], counts[j]
        cells = log_factorial[x] + log_factorial[a - x] + log_factorial[b - x] + log_factorial[n - a - b + x]
        screened = margins[i] + margins[j] - log_factorial[n] - cells <= math.log(one_tail)
        i, j, x, a, b = (column[screened] for column in (i, j, x, a, b))
        up = x * n > a * b
        tail = np.empty(len(x))
        tail[up] = hypergeom.sf(x[up] - 1, n, a[up], b[up])
        tail[~up] = hypergeom.cdf(x[~up], n, a[~up], b[~up])
        return [column[tail <= one_tail] for column in (np.column_stack([i, j]), x, up, tail)]

    return Trial(run, lambda found: _found(zip(*(column.tolist() for column in found[:3]), strict=True)))


def _never_together(joint: Any, counts: Any, n: int, one_tail: float) -> Any:
    """Rows i, j and 0 for the pairs that the sparse product leaves out, where they could be significant."""
    # A pair's chance of never meeting is at least exp(-ab / (n - a - b)).
    common = np.flatnonzero(counts * counts.max() >= -math.log(one_tail) * (n - counts - counts.max()))
    common = common[np.argsort(-counts[common])]
    met = (joint + joint.T).tocsr()[common][:, common]
    pairs = [np.empty((3, 0), np.int64)]
    for place, item in enumerate(common):
        a, b = counts[item], counts[common]
        possible = a * b >= -math.log(one_tail) * (n - a - b)
        possible[: place + 1] = False
        if not possible.any():
            break
        possible[met.indices[met.indptr[place] : met.indptr[place + 1]]] = False
        others = common[possible]
        pairs.append(np.stack([np.full_like(others, item), others, np.zeros_like(others)]))
    return np.concatenate(pairs, axis=1)


def pyfim_pairs(way: str, data: str) -> Trial:
    import fim

    lists, one_tail = datasets.lists(data), _one_tail_threshold(datasets.matrix(data))
    # It cannot see pairs that never meet, so it is spared those that meet once, which can never go together.
    options = {"supp": -2, "conf": 0, "zmin": 2, "zmax": 2, "mode": "o", "report": "ale"}
    return Trial(
        lambda: getattr(fim, way)(lists, target="r", eval="f", thresh=100 * one_tail, **options),
        lambda found: _found(((head, *body), count, lift > 1) for head, body, count, lift, _ in found),
    )


def mostly_the_same_together(ours: Answer, theirs: Answer) -> bool:
    """pyfim's two-sided p has another definition, so pairs near the threshold may fall either way."""
    our_pairs, their_pairs = ({row for row in answer.digest if row[-1]} for answer in (ours, theirs))
    return len(our_pairs & their_pairs) >= 0.95 * len(our_pairs | their_pairs)


def kingfisher_pairs(data: str) -> Trial:
    from kingfisher_bnb import find_rules_from_data

    lists, matrix = datasets.lists(data), datasets.matrix(data)
    options = {"q": _KINGFISHER_RULES, "l_max": 2, "t_type": 3, "m_threshold": _one_tail_threshold(matrix)}

    def row(rule: Any) -> tuple[Iterable[int], int, bool]:
        count = rule.frequency_x - rule.frequency_xa if rule.is_negative else rule.frequency_xa
        return (*rule.antecedent, rule.consequent), count, not rule.is_negative

    return Trial(
        lambda: find_rules_from_data(lists, matrix.shape[1] - 1, **options),
        lambda found: _found(map(row, found)),
    )


def all_among_ours(ours: Answer, theirs: Answer) -> bool:
    """Kingfisher gives only its best rules, perhaps each pair twice."""
    return theirs.digest <= ours.digest and theirs.size >= min(ours.size, _KINGFISHER_RULES // 2)


def _one_tail_threshold(matrix: Any) -> float:
    counts = np.bincount(matrix.indices)
    n_varying = np.count_nonzero((counts > 0) & (counts < matrix.shape[0]))
    return _ALPHA / (2 * math.comb(n_varying, 2)) / 2


def _found(rows: Iterable[tuple[Iterable[int], int, bool]]) -> Answer:
    found = frozenset((*sorted(items), count, together) for items, count, together in rows)
    return Answer(len(found), found)
