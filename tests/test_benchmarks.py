"""The benchmarks' own checks can fail: a wrong answer never gets a ratio."""

from functools import partial

import numpy as np
import polars as pl
import pytest
from scipy import sparse

from benchmarks import simulations
from benchmarks.bench import Bench
from benchmarks.digests import digest
from benchmarks.races import Race, Rival, Target, run_races
from benchmarks.trials import Answer, Measurement


def test_a_digest_ignores_order_and_container():
    plain = digest([3, 5], [(1, 2), (7,)])
    assert digest([5.0000001, 3], [{7}, {2, 1}]) == plain
    assert digest(*pl.DataFrame({"count": [0, 5, 3], "items": [[9], [7], [2, 1]]})[1:]) == plain


def test_a_digest_sees_counts_items_and_sides():
    variants = [
        ([3, 5], [(1, 2), (7,)], [(4,), (4,)]),
        ([5, 3], [(1, 2), (7,)], [(4,), (4,)]),
        ([3, 5], [(1,), (2, 7)], [(4,), (4,)]),
        ([3, 5], [(4,), (4,)], [(1, 2), (7,)]),
        ([3, 5], [(1,), (7,)], [(2, 4), (4,)]),
    ]
    assert len({digest(*variant) for variant in variants}) == len(variants)


class StagedBench(Bench):
    def measure(self, tool, is_peer=False, limit=None):
        return tool()


def done(seconds, size=1):
    return partial(Measurement, "done", [seconds], 1, Answer(size))


@pytest.mark.parametrize(
    ("ways", "shown", "n_faults"),
    [
        ({"a": done(8), "b": done(6)}, "| 3.00x |", 0),
        ({"a": done(8), "wrong": done(1, size=2)}, "| 4.00x |", 0),
        ({"a": partial(Measurement, "timeout", [30])}, "| over 30 | 15.00x (unchecked) |", 0),
        ({"wrong": done(8, size=2)}, "| disagrees |  |", 1),
    ],
)
def test_the_fastest_right_answer_sets_the_ratio(ways, shown, n_faults, capsys):
    bench = StagedBench(repeats=1)
    run_races(bench, "Title", [Race("case", done(2), [Rival("peer", ways)])], Target(4))
    assert shown in capsys.readouterr().out
    assert len(bench.faults) == n_faults


def test_a_shuffle_keeps_the_margins_and_breaks_the_pairs():
    random = np.random.default_rng(0)
    held = random.random((400, 12)) < 0.2
    held[:, 1] = held[:, 0]
    shuffled = simulations.shuffled(random, sparse.csr_matrix(held)).toarray()
    assert all(np.array_equal(shuffled.sum(axis), held.sum(axis)) for axis in (0, 1))
    assert (shuffled[:, 0] & shuffled[:, 1]).sum() < held[:, 0].sum() / 2
