"""Itemsets and rules by each tool, at its best settings.

A function imports its own tool, so that a process's memory holds no other.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks import datasets
from benchmarks.digests import digest
from benchmarks.races import Rival
from benchmarks.trials import Answer, Trial

# The peers compare rounded fractions; this keeps the rules that lie exactly on the threshold.
_ROUNDING = 1e-9

PYFIM_WAYS = ("fpgrowth", "eclat")
RUSKET_WAYS = ("eclat", "fpgrowth", "negfin", "fin")


def peer(name: str, tool: Callable[..., Trial], ways: tuple[str, ...], *job: Any, **options: Any) -> Rival:
    """A rival whose `tool` takes the name of an algorithm, then `job`."""
    return Rival(name, {way: partial(tool, way, *job) for way in ways}, **options)


def punnet_itemsets(data: str, count: int, kind: str = "all") -> Trial:
    from punnet import itemsets, read

    matrix = datasets.matrix(data)

    def answer(found: Any) -> Answer:
        frame = found.to_polars()
        return _sets(frame["count"], frame["items"], matrix.shape[0])

    return Trial(lambda: itemsets(read(matrix), min_count=count, kind=kind), answer)


def punnet_rules(data: str, count: int, confidence: float, consequent_size: int, keep: str = "all") -> Trial:
    from punnet import read, rules

    matrix = datasets.matrix(data)
    options = {"min_confidence": confidence, "max_consequent_size": consequent_size, "keep": keep}
    return Trial(
        lambda: rules(read(matrix), min_count=count, **options),
        lambda found: digest(*found.to_polars().select("count", "antecedent", "consequent")),
    )


def pyfim_itemsets(way: str, data: str, count: int, kind: str = "all") -> Trial:
    import fim

    lists = datasets.lists(data)
    target = {"all": "s", "closed": "c", "maximal": "m"}[kind]
    return Trial(
        lambda: getattr(fim, way)(lists, target=target, supp=-count, report="a"),
        lambda found: _sets([row[1] for row in found], [row[0] for row in found], len(lists)),
    )


def pyfim_rules(way: str, data: str, count: int, confidence: float) -> Trial:
    import fim

    lists = datasets.lists(data)
    options = {"supp": -count, "conf": 100 * (confidence - _ROUNDING), "zmin": 2, "mode": "o"}

    def answer(found: Any) -> Answer:
        return digest([row[2] for row in found], [row[1] for row in found], [row[:1] for row in found])

    return Trial(lambda: getattr(fim, way)(lists, target="r", report="acl", **options), answer)


def rusket_itemsets(way: str, data: str, count: int) -> Trial:
    import pyarrow as pa

    mine, n_baskets = _rusket_miner(way, data, count)
    return Trial(mine, lambda found: _sets(found["support"] * n_baskets, pa.array(found["itemsets"]), n_baskets))


def rusket_rules(way: str, data: str, count: int, confidence: float) -> Trial:
    from rusket import association_rules

    return _frame_rules(association_rules, *_rusket_miner(way, data, count), confidence)


def mlxtend_itemsets(way: str, data: str, count: int) -> Trial:
    mine, n_baskets = _mlxtend_miner(way, data, count)
    return Trial(mine, lambda found: _sets(found["support"] * n_baskets, found["itemsets"], n_baskets))


def mlxtend_rules(way: str, data: str, count: int, confidence: float, consequent_size: int) -> Trial:
    from mlxtend.frequent_patterns import association_rules

    return _frame_rules(association_rules, *_mlxtend_miner(way, data, count), confidence, consequent_size)


def _rusket_miner(way: str, data: str, count: int) -> tuple[Callable[[], Any], int]:
    import pandas  # noqa: F401 (rusket would import it in its first run)
    from rusket import mine

    matrix = datasets.matrix(data)
    support = (count - 0.5) / matrix.shape[0]
    return partial(mine, matrix, support, use_colnames=False, method=way), matrix.shape[0]


def _mlxtend_miner(way: str, data: str, count: int) -> tuple[Callable[[], Any], int]:
    import pandas as pd
    from mlxtend import frequent_patterns

    matrix = datasets.matrix(data)
    support = (count - 0.5) / matrix.shape[0]
    mine = getattr(frequent_patterns, way)
    return lambda: mine(pd.DataFrame.sparse.from_spmatrix(matrix), support), matrix.shape[0]


def _frame_rules(
    derive: Callable[..., Any],
    mine: Callable[[], Any],
    n_baskets: int,
    confidence: float,
    consequent_size: int = 0,
) -> Trial:
    """Rules through mlxtend's interface, which rusket shares, with only the measures that punnet gives."""
    measures = ["support", "confidence", "lift", "leverage", "conviction"]

    def run() -> Any:
        found = derive(mine(), n_baskets, min_threshold=confidence - _ROUNDING, return_metrics=measures)
        return found[found["consequents"].map(len) <= consequent_size] if consequent_size else found

    return Trial(run, lambda found: digest(found["support"] * n_baskets, found["antecedents"], found["consequents"]))


def _sets(counts: Any, items: Any, n_baskets: int) -> Answer:
    """pyfim may leave out a set that is in every basket, so no tool is held to those."""
    return digest(counts, items, without_count=n_baskets)
