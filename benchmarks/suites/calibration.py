"""How often the tests report something that is not there, and how often they find what is.

A simulation is a function of a random generator. Add it to `NULLS` or to `PLANTED`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.stats import binomtest

import punnet as pn
from benchmarks import datasets, decisions, simulations
from benchmarks.bench import Bench
from benchmarks.scratch import AbsentData
from benchmarks.tables import Table

ALPHA = 0.05
CLASSIC = {"method": "classic", "max_size": 3}
CLASSIC_RUNS = 10


class Null(NamedTuple):
    count_findings: Callable[..., int]
    """Simulates data with nothing to find, and counts what is reported."""
    has_classic: bool = False
    """It also takes the options of `dependencies`, so that the classic method can stand beside it."""


def on_independent_items(random: Generator, **options: Any) -> int:
    return len(pn.dependencies(simulations.independent(random), **options))


def under_a_size_factor(random: Generator, **options: Any) -> int:
    return len(pn.dependencies(simulations.hidden_size_factor(random), **options))


def on_shuffled_groceries(random: Generator, **options: Any) -> int:
    return len(pn.dependencies(simulations.shuffled(random, datasets.matrix("groceries")), **options))


def finds(plant: Callable[..., Any], random: Generator, **shape: Any) -> bool:
    """Whether a set planted among independent items is reported."""
    planted = plant(random, **shape)
    size = planted.shape[1]
    baskets = np.column_stack([planted, simulations.independent(random)])
    found = pn.dependencies(baskets, max_size=size if size > 3 else None)
    return list(range(size)) in found.to_polars()["items"].to_list()


NULLS = {
    "independent items": Null(on_independent_items, has_classic=True),
    "a hidden basket-size factor": Null(under_a_size_factor, has_classic=True),
    "shuffled Groceries": Null(on_shuffled_groceries, has_classic=True),
    "compare: random halves of Groceries": Null(partial(decisions.between_random_halves, "groceries")),
    "compare: Groceries split by basket size": Null(decisions.between_small_and_large_baskets),
    "compare: baskets grow by half": Null(decisions.between_appetites),
    "compare: other loyal shoppers, 60 items": Null(partial(decisions.between_loyal_shoppers, n_items=60)),
    "target: Titanic, survival shuffled": Null(decisions.with_a_shuffled_target),
    "customer: loyal shoppers, 2,000 items": Null(partial(decisions.among_loyal_shoppers, n_items=2000)),
    "customer: loyal shoppers, 500 items": Null(partial(decisions.among_loyal_shoppers, n_items=500)),
    "customer: loyal shoppers, 60 items": Null(partial(decisions.among_loyal_shoppers, n_items=60)),
}
PLANTED: dict[str, Callable[[Generator], bool]] = {
    **{
        f"two 10% items at lift {lift}": partial(finds, simulations.pair, lift=lift)
        for lift in (0.25, 0.5, 1.5, 1.75, 2)
    },
    **{
        f"parity of {size} in {strength:.0%} of baskets": partial(
            finds, simulations.parity, size=size, strength=strength
        )
        for size in (3, 4)
        for strength in (0.08, 0.12)
    },
    **{
        f"compare: two 10% items go from lift 1 to {lift}": partial(decisions.finds_a_change, new_lift=lift)
        for lift in (2, 2.5)
    },
    **{
        f"target: two answers add {risk:.0%} together": partial(decisions.finds_an_interaction, extra_risk=risk)
        for risk in (0.1, 0.2)
    },
    "customer: a pair in 10 visits of 5,000": partial(decisions.finds_a_shared_habit, n_visits=10),
}


def repeat(simulation: Callable[[Generator], Any], runs: int) -> Any:
    return np.array([simulation(np.random.default_rng(seed)) for seed in range(runs)])


def share_with_interval(outcomes: Any) -> tuple[str, float]:
    """The share of runs with a finding as text, and the low end of its exact 95% interval."""
    test = binomtest(np.count_nonzero(outcomes), len(outcomes))
    low, high = test.proportion_ci()
    return f"{test.statistic:.3f} ({low:.3f} to {high:.3f})", low


def false_findings(bench: Bench) -> None:
    title = "False findings"
    caption = (
        f"{bench.simulations} runs on data with nothing to find; 95% intervals. Simulated data has "
        f"{simulations.N_BASKETS:,} baskets of {simulations.N_ITEMS} items. "
        f"The classic method goes up to triples, in at most {CLASSIC_RUNS} runs."
    )
    columns = [
        "Data",
        "Runs with any finding",
        f"At most {ALPHA}",
        "Findings a run",
        "Classic: findings a run",
    ]
    table = Table(title, columns, caption)
    for case, null in NULLS.items():
        if not bench.wants(title, case):
            continue
        try:
            counts = repeat(null.count_findings, bench.simulations)
        except AbsentData as absent:
            table.row(case, f"skipped: {absent}", "", "", "")
            continue
        classic = ""
        if null.has_classic:
            runs = min(CLASSIC_RUNS, bench.simulations)
            classic = f"{repeat(partial(null.count_findings, **CLASSIC), runs).mean():,.0f}"
        share, low = share_with_interval(counts)
        table.row(case, share, "met" if np.mean(counts > 0) <= ALPHA else "MISSED", f"{counts.mean():.3f}", classic)
        if low > ALPHA:
            bench.faults.append(f"{title}: {case}: the family-wise error is {share}")


def power(bench: Bench) -> None:
    title = "Power"
    caption = f"{bench.simulations} runs, each with one finding planted in simulated data; 95% intervals."
    table = Table(title, ["Planted", "Runs that find it"], caption)
    for case, simulation in PLANTED.items():
        if bench.wants(title, case):
            table.row(case, share_with_interval(repeat(simulation, bench.simulations))[0])


def run(bench: Bench) -> None:
    false_findings(bench)
    power(bench)
