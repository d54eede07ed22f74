"""One-pass counting on Jotwani's tree: 12 children a class and 4 levels, the root and its classes tracked."""

import hashlib
from functools import partial

import numba
import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

import punnet as pn
from benchmarks.bench import Bench
from benchmarks.races import Race, Rival, Target, baseline, run_races
from benchmarks.scratch import kept, scratch
from benchmarks.trials import PUNNET, Answer, Trial, command
from punnet.model.scope import Scope

M = 12
N_ITEMS = M**4
BASKETS = 1_000_000
FEWER = 200_000
"""For the jobs that go through a Python object a basket."""
TRACK = ["root", "first"]
ORDERS = {"basket": "basket", "item": "item"}

HISTOGRAMS = f"""
    with classes as (
        select item // {M**3} as class, bit_or(1 << (item // {M**2} % {M})) as pattern, basket
        from {{}} group by basket, class
    )
    select class + 1 as lane, pattern, count(*) as n from classes group by all
    union all
    select 0, pattern, count(*) from (select bit_or(1 << class) as pattern from classes group by basket)
    group by all
"""


def matrix(mean_size: int, n_baskets: int) -> sparse.csr_matrix:
    """Poisson sizes, and items drawn evenly. Order lines cannot hold an empty basket, so none is."""
    random = np.random.default_rng(0)
    offsets = np.append(0, np.maximum(1, random.poisson(mean_size, n_baskets)).cumsum())
    items = random.integers(N_ITEMS, size=offsets[-1], dtype=np.int32)
    held = sparse.csr_matrix((np.ones(len(items), np.bool_), items, offsets), (n_baskets, N_ITEMS))
    held.sum_duplicates()
    return held


def order_lines(mean_size: int, n_baskets: int) -> pl.DataFrame:
    held = matrix(mean_size, n_baskets)
    return pl.DataFrame({"basket": np.repeat(np.arange(n_baskets), np.diff(held.indptr)), "item": held.indices})


def catalogue() -> pl.DataFrame:
    item = pl.col("item")
    levels = {"first": item // M**3, "second": item // M**2, "third": item // M}
    named = {level: level + "-" + number.cast(pl.String) for level, number in levels.items()}
    return pl.DataFrame({"item": range(N_ITEMS)}).with_columns(**named)


def new_stream_maker(**options: object) -> "partial[pn.Stream]":
    taxonomy = pn.Taxonomy.read(catalogue(), item="item", levels=["first", "second", "third"])
    return partial(pn.Stream, taxonomy, track=TRACK, **options)


def of_subsets(counts: NDArray[np.int64]) -> Answer:
    """From the count of every subset in each of the 13 groups. Figure 2 does not count the empty one."""
    return Answer(int(np.count_nonzero(counts[:, 1:])), hashlib.sha256(counts[:, 1:].tobytes()).hexdigest())


def of_histograms(histograms: NDArray[np.int64]) -> Answer:
    cube = histograms.reshape(M + 1, *[2] * M)
    for axis in range(1, M + 1):
        cube = np.flip(np.flip(cube, axis).cumsum(axis), axis)
    return of_subsets(cube.reshape(M + 1, -1))


def of_stream(stream: pn.Stream) -> Answer:
    histograms = np.zeros((M + 1, 1 << M), np.int64)
    for name, baskets in stream.groups(Scope()):
        bits = np.array([1 << int(label.split("-")[1]) % M for label in baskets.labels.names])
        patterns = np.diff(np.append(0, bits[baskets.rows.items].cumsum())[baskets.rows.offsets])
        histograms[0 if name == "(root)" else 1 + int(name.split("-")[1]), patterns] = baskets.rows.weights
    return of_histograms(histograms)


def of_rows(rows: dict[str, NDArray[np.int64]]) -> Answer:
    histograms = np.zeros((M + 1, 1 << M), np.int64)
    histograms[rows["lane"], rows["pattern"]] = rows["n"]
    return of_histograms(histograms)


def counted(stream: pn.Stream) -> pn.Stream:
    assert stream.n_baskets  # Asking leaves no basket waiting.
    return stream


def punnet_job(given: str, mean_size: int, n_baskets: int = BASKETS) -> Trial:
    new_stream = new_stream_maker(**ORDERS if given == "order lines" else {})
    data = order_lines(mean_size, n_baskets) if given == "order lines" else matrix(mean_size, n_baskets)
    data = pn.read(data) if given == "Baskets" else data
    return Trial(lambda: counted(new_stream().update(data)), of_stream)


def one_at_a_time(mean_size: int, together: bool = False) -> Trial:
    held, new_stream = matrix(mean_size, FEWER), new_stream_maker()
    baskets = [basket.tolist() for basket in np.split(held.indices, held.indptr[1:-1])]

    def run() -> pn.Stream:
        stream = new_stream()
        for batch in [baskets] if together else ([basket] for basket in baskets):
            stream.update(batch)
        return counted(stream)

    return Trial(run, of_stream)


def lines_file(mean_size: int, n_baskets: int, shuffled: bool) -> str:
    def write(path: object) -> None:
        order_lines(mean_size, n_baskets).sample(fraction=1, shuffle=shuffled, seed=0).write_csv(str(path))

    return str(kept(f"stream-{mean_size}-{n_baskets}{'-shuffled' * shuffled}.csv", write))


def command_job(way: str, mean_size: int, n_baskets: int = BASKETS) -> Trial:
    state, products = scratch("stream.punnet"), kept("stream-catalogue.csv", catalogue().write_csv)
    options = ["--basket=basket", "--item=item", f"--taxonomy={products}", "--taxonomy-item=item"]
    options += ["--taxonomy-levels=first,second,third", *(f"--track={name}" for name in TRACK)]
    job = 'cat "$input" | "$@" -' if way == "pipe" else 'exec "$@" "$input"'
    script = f'input=$1 state=$2; shift 2; rm -f "$state"; {job}'
    file = lines_file(mean_size, n_baskets, way == "shuffled file")
    arguments = ["sh", "-c", script, "sh", file, state, PUNNET, "stream", "--state", state, *options]
    return command(arguments, lambda: of_stream(pn.Stream.load(state)))


def duckdb_job(mean_size: int, n_baskets: int = BASKETS, way: str = "memory") -> Trial:
    import duckdb

    database = duckdb.connect()
    if way == "memory":
        database.register("given", order_lines(mean_size, n_baskets).to_arrow())
        database.execute("create table lines as from given")
    source = "lines" if way == "memory" else f"'{lines_file(mean_size, n_baskets, way == 'shuffled file')}'"
    return Trial(lambda: database.sql(HISTOGRAMS.format(source)).fetchnumpy(), of_rows)


@numba.njit
def figure_2(offsets: NDArray[np.int32], items: NDArray[np.int32]) -> NDArray[np.int64]:
    """Figure 2, helped by making all of a basket's bitmaps in one pass and by the quick walk over subsets."""
    counts, bitmaps = np.zeros((M + 1, 1 << M), np.int64), np.zeros(M + 1, np.int64)
    for basket in range(len(offsets) - 1):
        for item in items[offsets[basket] : offsets[basket + 1]]:
            bitmaps[0] |= 1 << item // M**3
            bitmaps[1 + item // M**3] |= 1 << item // M**2 % M
        for group in range(M + 1):
            subset = bitmaps[group]
            while subset:
                counts[group, subset] += 1
                subset = (subset - 1) & bitmaps[group]
            bitmaps[group] = 0
    return counts


def figure_2_job(mean_size: int, n_baskets: int = BASKETS) -> Trial:
    held = matrix(mean_size, n_baskets)
    return Trial(lambda: figure_2(held.indptr, held.indices), of_subsets)


def long_stream(millions: int, query: bool = False) -> Trial:
    """The same million baskets again and again: by then nearly every pattern that can occur has."""
    baskets, new_stream = pn.read(matrix(10, BASKETS)), new_stream_maker()

    def count() -> pn.Stream:
        stream = new_stream()
        for _ in range(millions):
            stream.update(baskets)
        return stream

    if not query:
        return Trial(count, lambda stream: Answer(stream.n_baskets))
    saved = count().to_bytes()
    return Trial(lambda: pn.rules(pn.Stream.from_bytes(saved), min_support=0.01), lambda rules: Answer(len(rules)))


def run(bench: Bench) -> None:
    def against_peer(name: str, job: object, size: int) -> list[Race]:
        rivals = [Rival(name, {"": partial(job, size)})]
        return [
            Race(
                f"{size} items, from {given}",
                partial(punnet_job, given, size),
                rivals,
                extra=given != "Baskets",
            )
            for given in ("Baskets", "a matrix", "order lines")
        ]

    caption = f"{BASKETS:,} baskets. DuckDB starts from its own table of order lines, Figure 2 from a matrix."
    races = [race for size in (10, 30) for race in against_peer("DuckDB", duckdb_job, size)]
    run_races(bench, "Streams against DuckDB", races, Target(every_row=20), caption)
    for size, ratio in ((10, 3), (30, 10)):
        races = against_peer("Figure 2", figure_2_job, size)
        run_races(bench, f"Streams against Figure 2 at {size} items", races, Target(every_row=ratio))

    races = [
        Race(way, partial(command_job, way, 10), [Rival("DuckDB", {"": partial(duckdb_job, 10, way=way)})])
        for way in ("file", "shuffled file", "pipe")
    ]
    caption = "CSV order lines to a saved state, as a whole process. DuckDB reads the file, and is already running."
    run_races(bench, "Streams through the command line", races, Target(), caption)

    together = baseline("one list", partial(one_at_a_time, 10, together=True), Answer.__eq__)
    races = [Race(f"{FEWER:,} baskets", partial(one_at_a_time, 10), [together])]
    run_races(bench, "Streams, one basket at a time", races, Target(is_cost=True))

    races = [Race(f"{millions} million baskets", partial(long_stream, millions)) for millions in (1, 10, 100)]
    run_races(bench, "Memory of a long stream", races, Target())
    short = baseline("1 million", partial(long_stream, 1, query=True), Answer.__eq__)
    races = [Race("100 million baskets", partial(long_stream, 100, query=True), [short])]
    run_races(bench, "Loading a stream and finding its rules", races, Target(is_cost=True))
