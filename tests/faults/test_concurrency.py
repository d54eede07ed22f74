"""Calls from several threads, and from forked processes."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import punnet as pn
from tests.faults.processes import printed, started
from tests.support import spelled

BASKETS = spelled(ab=40, abd=7, c=50, cd=3)


def test_threads_that_share_baskets_and_results_get_what_one_would(tmp_path):
    def jobs():
        baskets = pn.read(BASKETS)
        rules = pn.rules(baskets, min_count=2)

        def saved():
            rules.write(tmp_path / "rules.parquet")
            return pn.load(tmp_path / "rules.parquet")

        return [
            lambda: pn.itemsets(baskets, min_count=2),
            lambda: pn.dependencies(baskets),
            lambda: pn.rules(BASKETS, min_count=2),
            lambda: rules.recommend(baskets),
            lambda: rules.evaluate(baskets),
            saved,
        ]

    alone = [job().findings.frame for job in jobs()]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda job: job().findings.frame, jobs() * 4))
    assert all(ours.equals(theirs) for ours, theirs in zip(together, alone * 4, strict=True))


FORKING = """
import multiprocessing, sys, punnet as pn, polars
BASKETS = [["a", "b"], ["a"]]
CALLS = ["len(pn.itemsets(BASKETS, min_count=1))"]
def outcome(call):
    try:
        return eval(call)
    except pn.PunnetError as error:
        return "spawn" in str(error) and "refused"
if sys.argv[1] == "used":
    baskets, rules, path = pn.read(BASKETS), pn.rules(BASKETS, min_count=1), sys.argv[2]
    rules.write(path)
    itemsets, stream = pn.itemsets(baskets, min_count=1), pn.Stream().update(baskets)
    CALLS += [
        "pn.dependencies(baskets)", "pn.contingency(baskets, ['a', 'b'])", "pn.inspect(BASKETS)", "pn.load(path)",
        "rules.write(path)", "rules.recommend(['a'])", "rules.evaluate(baskets)", "repr(rules)",
        "pn.Stream().update(BASKETS)", "pn.generate(baskets=9)", "pn.compare(baskets, baskets)", "rules._repr_html_()",
        "rules.filter(count=1)", "rules.to_pandas()", "pn.rules(itemsets)", "pn.itemsets(stream)",
    ]
with multiprocessing.get_context("fork").Pool(1) as pool:
    for call in CALLS:
        print(pool.apply_async(outcome, [call]).get(120))
print(outcome(CALLS[0]))
"""
forks = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whether Polars has started")


@forks
def test_a_process_forked_before_any_work_can_work():
    assert printed(started(FORKING, "unused")).split() == ["3", "3"]


@forks
def test_a_process_forked_after_work_is_refused_and_does_not_hang(tmp_path):
    *in_child, in_parent = printed(started(FORKING, "used", tmp_path / "rules.parquet")).splitlines()
    assert (set(in_child), in_parent) == ({"refused"}, "3")
