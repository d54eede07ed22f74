"""All frequent itemsets."""

from functools import partial

from benchmarks import miners
from benchmarks.bench import Bench
from benchmarks.races import Race, Target, run_races

ROWS = [
    ("retail", 9),
    ("T10I4D100K", 10),
    ("BMS-WebView-2", 16),
    ("T40I10D10K", 70),
    ("chess", 1_598),
    ("mushroom", 813),
    ("connect", 54_046),
]
EXTRA_ROWS = [
    ("groceries", 3),
    ("retail", 88),
    ("chess", 2_237),
    ("mushroom", 406),
    ("connect", 47_290),
    ("Online Retail", 65),
    ("Complete Journey", 10),
    ("synthetic T20I6D200K", 200),
]


def race(data: str, count: int, extra: bool) -> Race:
    rivals = [
        miners.peer("pyfim", miners.pyfim_itemsets, miners.PYFIM_WAYS, data, count),
        miners.peer("rusket", miners.rusket_itemsets, miners.RUSKET_WAYS, data, count),
        miners.peer("mlxtend", miners.mlxtend_itemsets, ("fpgrowth",), data, count),
    ]
    return Race(f"{data}, {count:,}", partial(miners.punnet_itemsets, data, count), rivals, extra)


def run(bench: Bench) -> None:
    races = [race(*row, extra=row in EXTRA_ROWS) for row in ROWS + EXTRA_ROWS]
    caption = "A case is a data set and the least count. Sets that are in every basket are not counted."
    run_races(bench, "Frequent itemsets", races, Target(4, 1.5, lighter_than="rusket"), caption)
