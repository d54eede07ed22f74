"""Association rules, and the cost of keeping only the essential or productive ones."""

from functools import partial

from benchmarks import miners
from benchmarks.bench import Bench
from benchmarks.races import Race, Rival, Target, baseline, run_races

ANY_SIZE = 0

ROWS = [("retail", 18, 0.5), ("T10I4D100K", 50, 0.5), ("chess", 2_398, 0.5)]
EXTRA_ROWS = [
    ("groceries", 5, 0.3),
    ("BMS-WebView-2", 60, 0.7),
    ("mushroom", 2_437, 0.9),
    ("Online Retail", 90, 0.5),
]


def mlxtend(row: tuple[str, int, float], consequent_size: int) -> Rival:
    return miners.peer("mlxtend", miners.mlxtend_rules, ("fpgrowth",), *row, consequent_size)


def race(row: tuple[str, int, float], rivals: list[Rival], consequent_size: int, keep: str = "all") -> Race:
    ours = partial(miners.punnet_rules, *row, consequent_size, keep)
    return Race("{}, {:,}, {}".format(*row), ours, rivals, row in EXTRA_ROWS)


def run(bench: Bench) -> None:
    rows = ROWS + EXTRA_ROWS
    caption = "A case is a data set, the least count and the least confidence."

    pyfim = partial(miners.peer, "pyfim", miners.pyfim_rules, miners.PYFIM_WAYS)
    races = [race(row, [pyfim(*row), mlxtend(row, 1)], 1) for row in rows]
    run_races(bench, "Rules with one-item consequents", races, Target(4), caption)

    rusket = partial(miners.peer, "rusket", miners.rusket_rules, ("eclat", "fpgrowth"))
    races = [race(row, [rusket(*row), mlxtend(row, ANY_SIZE)], ANY_SIZE) for row in rows]
    run_races(bench, "Rules with any consequent", races, Target(30), caption)

    for keep, size in (("essential", ANY_SIZE), ("productive", 1)):
        races = [race(row, [baseline("all rules", race(row, [], size).ours)], size, keep) for row in rows]
        run_races(bench, f"Keeping {keep} rules", races, Target(every_row=2, is_cost=True), caption)
