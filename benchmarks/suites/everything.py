"""Every verb and its main options, through Python and the command line, beside the cost of reading the input."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import punnet as pn
from benchmarks import shapes
from benchmarks.bench import Bench
from benchmarks.races import Race, Target, baseline, run_races
from benchmarks.scratch import public, scratch
from benchmarks.trials import PUNNET, Answer, Trial, command

Options = dict[str, Any]
Source = Callable[[], Path]

ORDERS = {"basket": "basket", "item": "item"}
LEVELS = ["department", "aisle"]
SHOP_SIZES = (200, 20_000, 200_000)
SHOP_JOBS: list[tuple[str, Options, Options]] = [
    ("dependencies", {}, {}),
    ("dependencies", {}, {"max_size": 4}),
    ("dependencies", {}, {"method": "classic", "max_size": 3}),
    ("dependencies", {}, {"correction": "fdr"}),
    ("dependencies", {"time": "date", "customer": "customer", "value": "quantity * price"}, {}),
    ("dependencies", {"where": "quantity > 1", "having": "sum(price) > 5"}, {}),
    ("dependencies", {}, {"level": "all"}),
    ("itemsets", {}, {}),
    ("itemsets", {}, {"min_support": 0.001, "kind": "closed"}),
    ("itemsets", {}, {"min_support": 0.01, "level": "all", "max_size": 4}),
    ("rules", {}, {}),
    ("rules", {}, {"min_support": 0.01, "keep": "essential"}),
    ("rules", {}, {"min_support": 0.01, "keep": "significant"}),
    ("rules", {}, {"top": 100, "consequent": "gin"}),
]
JOURNEY = {"basket": "basket_id", "item": "product_id"}
PUBLIC_JOBS: list[tuple[str, str, Options, Options]] = [
    ("text/federalist.csv", "dependencies", {"text": "text", "unit": "sentence"}, {}),
    ("text/federalist.csv", "rules", {"text": "text", "unit": "sentence"}, {}),
    ("text/news.csv.gz", "dependencies", {"text": "text"}, {}),
    ("tables/mushrooms.csv", "dependencies", {"layout": "table"}, {}),
    ("tables/mushrooms.csv", "dependencies", {"layout": "table"}, {"of": "columns"}),
    ("tables/mushrooms.csv", "dependencies", {"layout": "table"}, {"target": "type"}),
    ("tables/mushrooms.csv", "rules", {"layout": "table"}, {}),
    ("shops/journey_lines.parquet", "dependencies", {**JOURNEY, "customer": "household_id"}, {}),
    ("shops/journey_lines.parquet", "rules", JOURNEY, {}),
]
FORMATS = ("csv", "jsonl", "parquet", "xlsx")


def in_python(source: Source, verb: str, reading: Options, options: Options) -> Trial:
    path = source()

    def run() -> Any:
        taxonomy = {"taxonomy": pn.Taxonomy.read(path, item="item", levels=LEVELS)} if "level" in options else {}
        return getattr(pn, verb)(pn.read(path, **reading), **options, **taxonomy)

    return Trial(run, lambda found: Answer(len(found)))


def as_command(source: Source, verb: str, reading: Options, options: Options) -> Trial:
    output = scratch("everything.parquet")
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in (reading | options).items()]
    flags += [f"--taxonomy-levels={','.join(LEVELS)}"] * ("level" in options)
    return command([PUNNET, verb, source(), *flags, "-o", output], lambda: Answer(len(pn.load(output))))


def reading_alone(source: Source, reading: Options) -> Trial:
    return Trial(partial(pn.read, source(), **reading), lambda baskets: Answer(baskets.n_baskets))


def race(name: str, source: Source, verb: str, reading: Options, options: Options) -> Race:
    job = source, verb, reading, options
    rivals = [
        baseline("command", partial(as_command, *job), Answer.__eq__)._replace(sets_ratio=False),
        baseline("reading", partial(reading_alone, source, reading)),
    ]
    words = [option for option in reading if option not in ORDERS] + [f"{key}={to}" for key, to in options.items()]
    return Race(" ".join([f"{name}:", verb, *words]), partial(in_python, *job), rivals)


def writing(extension: str, count: int, by_polars: bool = False) -> Trial:
    rules, path = pn.rules(public("fimi/T10I4D100K.dat"), min_count=count), scratch(f"everything.{extension}")
    write = (
        partial(rules.to_polars().write_parquet, scratch("plain.parquet")) if by_polars else partial(rules.write, path)
    )
    return Trial(write, lambda _: Answer(len(rules)))


def run(bench: Bench) -> None:
    caption = "From the file, in Python and as a whole process. The cost is Python's time over that of reading alone."
    races = [
        race(f"{size:,} baskets", partial(shapes.shop, size), verb, ORDERS | reading, options)
        for size in SHOP_SIZES
        for verb, reading, options in SHOP_JOBS
    ]
    run_races(bench, "Options on the synthetic shop", races, Target(is_cost=True), caption)

    races = [
        race(name, partial(shapes.shaped, name), verb, ORDERS, {})
        for name in shapes.SHAPES
        for verb in ("dependencies", "itemsets", "rules")
    ]
    races += [race(Path(file).name, partial(public, file), *job) for file, *job in PUBLIC_JOBS]
    run_races(bench, "Other shapes of data", races, Target(is_cost=True), caption)

    races = [
        Race(
            f"{extension}, count {count}",
            partial(writing, extension, count),
            [baseline("Polars", partial(writing, "parquet", count, by_polars=True))],
        )
        for extension in FORMATS
        for count in (500, 50)
    ]
    caption = "The rules of T10I4D100K, against Polars writing the same frame as plain Parquet."
    run_races(bench, "Writing a result", races, Target(is_cost=True), caption)
