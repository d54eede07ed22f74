"""Closed and maximal itemsets."""

from functools import partial

from benchmarks import miners
from benchmarks.bench import Bench
from benchmarks.races import Race, Target, run_races

ROWS = [
    ("closed", "retail", 5),
    ("closed", "chess", 1_279),
    ("closed", "connect", 20_268),
    ("maximal", "retail", 5),
    ("maximal", "chess", 959),
    ("maximal", "connect", 13_512),
]
EXTRA_ROWS = [
    (kind, data, count)
    for kind in ("closed", "maximal")
    for data, count in [
        ("groceries", 3),
        ("mushroom", 20),
        ("BMS-WebView-2", 10),
        ("T10I4D100K", 10),
        ("T40I10D10K", 50),
        ("Online Retail", 65),
    ]
]


def race(kind: str, data: str, count: int, extra: bool) -> Race:
    pyfim = miners.peer("pyfim", miners.pyfim_itemsets, miners.PYFIM_WAYS, data, count, kind)
    return Race(f"{kind}, {data}, {count:,}", partial(miners.punnet_itemsets, data, count, kind), [pyfim], extra)


def run(bench: Bench) -> None:
    races = [race(*row, extra=row in EXTRA_ROWS) for row in ROWS + EXTRA_ROWS]
    run_races(bench, "Closed and maximal itemsets", races, Target(3, 1.5))
