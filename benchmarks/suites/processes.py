"""Whole processes from file to file, and start-up."""

import csv
import operator
import shutil
import sys
from functools import partial
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.races import Race, Rival, Target, baseline, run_races
from benchmarks.scratch import public, scratch
from benchmarks.trials import PUNNET, Answer, Trial, command

GROCERIES = "shops/groceries.csv"
SMALL_JOBS = [("rules", "--min-support=0.01"), ("itemsets", "--min-support=0.01"), ("dependencies",)]
LARGE_JOBS = [
    ("fimi/retail.dat", "itemsets", "--min-count=9"),
    ("fimi/chess.dat", "itemsets", "--min-count=1598"),
    ("fimi/T10I4D100K.dat", "rules", "--min-count=50"),
    ("fimi/retail.dat", "dependencies"),
    ("shops/online_retail.csv.gz", "dependencies", "--basket=InvoiceNo", "--item=Description"),
]


def measures_in(output: Path) -> Answer:
    """The tools spell item lists differently, so rows are compared by their figures."""
    with output.open(newline="") as file:
        rows = csv.DictReader(file)
        figures = [[round(float(row.get(name, 0)), 9) for name in ("support", "lift")] for row in rows]
    return Answer(len(figures), sorted(figures))


def empty_cache() -> dict[str, str]:
    shutil.rmtree(folder := scratch("empty-cache"), ignore_errors=True)
    return {"NUMBA_CACHE_DIR": str(folder)}


def punnet_job(file: str, verb: str, *options: str, first_run: bool = False) -> Trial:
    output = scratch("punnet.csv")
    arguments = [PUNNET, verb, public(file), *options, "-o", output]
    return command(arguments, partial(measures_in, output), empty_cache if first_run else dict)


def mlxtend_job(file: str, support: float) -> Trial:
    script, output = Path(__file__).parents[1] / "mlxtend_script.py", scratch("mlxtend.csv")
    return command([sys.executable, script, public(file), support, output], partial(measures_in, output))


def start(*arguments: object) -> Trial:
    return command(arguments, lambda: Answer(0))


def run(bench: Bench) -> None:
    races = [
        Race(
            f"support {support}",
            partial(punnet_job, GROCERIES, "rules", f"--min-support={support}"),
            [Rival("mlxtend", {"": partial(mlxtend_job, GROCERIES, support)})],
        )
        for support in (0.01, 0.001)
    ]
    run_races(bench, "Rules of Groceries, file to file", races, Target(every_row=1))

    races = [Race(" ".join(job), partial(punnet_job, *job)) for job in LARGE_JOBS]
    run_races(bench, "Larger jobs, file to CSV file", races, Target())

    races = [
        Race(
            " ".join(job),
            partial(punnet_job, GROCERIES, *job, first_run=True),
            [baseline("warm", partial(punnet_job, GROCERIES, *job), operator.eq)],
        )
        for job in SMALL_JOBS
    ]
    caption = "On Groceries, with an empty cache of compiled code."
    run_races(bench, "The first run after installing", races, Target(every_row=10, is_cost=True), caption)

    bare = Rival("bare Python", {"": partial(start, sys.executable, "-c", "pass")}, agrees=None)
    races = [Race(words, partial(start, PUNNET, *words.split()), [bare]) for words in ("--help", "rules --help")]
    run_races(bench, "Start-up", races, Target(is_cost=True))
