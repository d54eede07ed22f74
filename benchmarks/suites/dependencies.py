"""The main job: against tools that test pairs, on two threads against one, and in bounded memory."""

import operator
from functools import partial

from benchmarks import miners, pair_testers
from benchmarks.bench import Bench
from benchmarks.pair_testers import punnet_dependencies
from benchmarks.races import Race, Rival, Target, baseline, run_races
from benchmarks.scratch import public, scratch
from benchmarks.trials import PUNNET, Answer, Trial, command

ROWS = ["T10I4D100K", "BMS-WebView-2", "retail", "Online Retail"]
EXTRA_ROWS = ["groceries", "T40I10D10K", "Complete Journey"]
LONG_RUNS = ["retail", "Online Retail", "Complete Journey"]


def peers(data: str) -> list[Rival]:
    nearly = pair_testers.mostly_the_same_together
    return [
        miners.peer("pyfim", pair_testers.pyfim_pairs, miners.PYFIM_WAYS, data, agrees=nearly),
        Rival("SciPy", {"": partial(pair_testers.scipy_pairs, data)}),
        Rival("Kingfisher", {"": partial(pair_testers.kingfisher_pairs, data)}, pair_testers.all_among_ours),
    ]


def whole_command(file: str, *options: str) -> Trial:
    output = scratch("dependencies.jsonl")
    return command(
        [PUNNET, "dependencies", public(file), *options, "-o", output],
        lambda: Answer(output.read_bytes().count(b"\n")),
    )


def run(bench: Bench) -> None:
    pairs, default = [], []
    for data in ROWS + EXTRA_ROWS:
        ours, extra = partial(punnet_dependencies, data), data in EXTRA_ROWS
        pairs.append(Race(data, partial(ours, control="none", max_size=2), peers(data), extra))
        default.append(Race(data, ours, [peer._replace(agrees=None) for peer in peers(data)], extra))
    caption = "Fisher's test of every pair, with no control. Kingfisher gives only its best 1,000 rules."
    run_races(bench, "Dependent pairs", pairs, Target(30), caption)
    caption = "punnet adds size control and triples; the peers still test pairs alone."
    run_races(bench, "Dependencies by default", default, Target(5), caption)

    races = [
        Race(
            data,
            partial(punnet_dependencies, data, threads=2),
            [baseline("one thread", partial(punnet_dependencies, data, threads=1), operator.eq)],
        )
        for data in LONG_RUNS
    ]
    run_races(bench, "Dependencies on two threads", races, Target(every_row=1.7))

    journey = partial(whole_command, "shops/journey_lines.parquet", "--basket=basket_id", "--item=product_id")
    races = [Race("Complete Journey", journey)]
    run_races(bench, "Memory of the dependencies command", races, Target(most_bytes=10**9))
