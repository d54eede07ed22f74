"""On two executor processes: against MLlib's FPGrowth, and on more order lines than the driver could hold."""

import gc
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import median
from threading import Timer
from typing import Any

import pyarrow as pa

import punnet as pn
from benchmarks import datasets
from benchmarks.bench import Bench
from benchmarks.cluster import CORES, cached_bytes, driver_heap_bytes, local_cluster, shuffled_bytes
from benchmarks.digests import digest
from benchmarks.races import Target
from benchmarks.scratch import AbsentData
from benchmarks.tables import Table
from benchmarks.trials import own_peak

AGAINST_MLLIB = "Spark against MLlib"
ROWS = {f"{data}, {count:,}": (data, count) for data, count in [("T10I4D100K", 10), ("retail", 9)]}
LEAST_SPEED_UP = 10
MLLIB_PATIENCE = 5
"""MLlib runs once, and so is allowed this many limits."""

AT_SCALE = "Spark at scale"
SIZES = {f"{millions} million lines": millions * 10**6 for millions in (10, 100)}
N_ITEMS = 1_000
LINES_A_BASKET = 10
LINES_A_PARTITION = 5_000_000
DRIVER_HEAP_MB = 512
MOST_GROWTH = 1.25
"""The driver's memory is flat if ten times the lines raise its peak by no more than this."""
VERBS = {
    "rules": partial(pn.rules, min_support=0.001, min_confidence=0.1),
    "dependencies": partial(pn.dependencies, max_size=2),
}


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = job()
    return time.perf_counter() - start, result


def basket_frame(spark: Any, data: str) -> Any:
    held = datasets.matrix(data)
    table = pa.table({"items": pa.ListArray.from_arrays(held.indptr, held.indices)})
    # A checkpoint, unlike a cache, leaves the rows out of every later plan and task.
    return spark.createDataFrame(table).repartition(CORES).localCheckpoint()


def mllib_itemsets(frame: Any, support: float) -> pa.Table:
    from pyspark.ml.fpm import FPGrowth

    return FPGrowth(minSupport=support).fit(frame).freqItemsets.toArrow().combine_chunks()


def race_mllib(spark: Any, bench: Bench, table: Table, case: str) -> str:
    """Print a row, and give the verdict on it."""
    data, count = ROWS[case]
    frame = basket_frame(spark, data)
    job = partial(pn.itemsets, frame, min_count=count)
    found = job().to_polars()
    ours = median(timed(job)[0] for _ in range(bench.repeats))
    cells = case, f"{found.height:,}", f"{ours:.3g}"

    mllib_itemsets(frame.limit(1_000), 0.02)  # A light job, for the JVM to compile MLlib's code.
    support, limit = (count - 0.5) / frame.count(), MLLIB_PATIENCE * bench.limit
    alarm = Timer(limit, spark.sparkContext.cancelAllJobs)
    alarm.start()
    try:
        theirs, sets = timed(partial(mllib_itemsets, frame, support))
    except Exception:
        if not alarm.finished.is_set():
            raise
        theirs = limit
        table.row(*cells, f"over {limit:.3g}", f"{limit / ours:.2f}x (unchecked)")
    else:
        if digest(sets["freq"], sets["items"].chunk(0)) != digest(found["count"], found["items"]):
            table.row(*cells, "disagrees", "")
            bench.faults.append(f"{AGAINST_MLLIB}: {case}: another answer, of {len(sets):,} rows")
            return f"{case}: MLlib disagrees."
        table.row(*cells, f"{theirs:.3g} (1 run)", f"{theirs / ours:.2f}x")
    finally:
        alarm.cancel()
    return f"**{case}: {theirs / ours:.2f}x{Target().verdict(theirs / ours, LEAST_SPEED_UP)}.**"


def against_mllib(bench: Bench, cases: list[str]) -> list[str]:
    caption = "One application. From a Spark frame of arrays on the executors to all frequent itemsets on the driver."
    table, notes = Table(AGAINST_MLLIB, ["Case", "Results", "punnet s", "MLlib s", "Speed-up"], caption), []
    with local_cluster({"spark.driver.memory": "2g"}) as spark:
        for case in cases:
            try:
                notes.append(race_mllib(spark, bench, table, case))
            except AbsentData as absent:
                notes.append(f"{case}: {absent}")
    table.close(notes)
    return bench.faults


def order_lines(spark: Any, n_lines: int) -> Any:
    """Made on the executors. Low items are common, and one line in ten is the companion of the line before."""

    def drawn(line: str) -> str:
        return f"int({N_ITEMS} * pow(pmod(xxhash64({line}), 1000003) / 1000003, 2))"

    item = f"if(id % 2 = 1 and pmod(hash(id), 5) = 0, {drawn('id - 1')} ^ 1, {drawn('id')})"
    n_partitions = max(CORES, n_lines // LINES_A_PARTITION)
    spark.conf.set("spark.sql.shuffle.partitions", n_partitions)
    return spark.range(0, n_lines, 1, n_partitions).selectExpr(f"id div {LINES_A_BASKET} as basket", f"{item} as item")


def mine_lines(spark: Any, n_lines: int, show: Callable[..., None]) -> bool:
    """Show each step, and tell whether every basket was read and every item's companion found."""

    def step(name: str, job: Callable[[], Any], size: Callable[[Any], int] = len) -> Any:
        before = shuffled_bytes(spark)
        seconds, result = timed(job)
        memory = shuffled_bytes(spark) - before, cached_bytes(spark), own_peak(), driver_heap_bytes(spark)
        rate = f"{n_lines / seconds / CORES:,.0f}"
        show(name, f"{size(result):,}", f"{seconds:.3g}", rate, *(f"{n / 1e6:,.0f}" for n in memory))
        return result

    read = partial(pn.read, order_lines(spark, n_lines), basket="basket", item="item")
    baskets = step("read", read, lambda baskets: baskets.n_baskets)
    found = {name: step(name, partial(verb, baskets)) for name, verb in VERBS.items()}
    pairs = set(map(tuple, found["dependencies"].to_polars()["items"].to_list()))
    companions = {(item, item + 1) for item in range(0, N_ITEMS, 2)}
    return baskets.n_baskets == n_lines // LINES_A_BASKET and companions <= pairs


def at_scale(bench: Bench, cases: list[str]) -> list[str]:
    columns = ["Case", "Step", "Results", "s", "Lines a core-second", "Shuffled MB", "Cached MB"]
    caption = (
        f"One run each, on {CORES} cores: baskets of {LINES_A_BASKET} lines among {N_ITEMS:,} items, rules at a "
        "support of 0.001, and dependent pairs. The driver's MB are the peak so far of its Python process, "
        f"and what is live in its JVM's heap, which is limited to {DRIVER_HEAP_MB} MB."
    )
    table, peaks = Table(AT_SCALE, [*columns, "Driver MB", "Driver's JVM MB"], caption), []
    with local_cluster({"spark.driver.memory": f"{DRIVER_HEAP_MB}m"}) as spark:
        mine_lines(spark, 100_000, lambda *cells: None)  # Starts the workers and compiles the kernels.
        for case in cases:
            gc.collect()
            if not mine_lines(spark, SIZES[case], partial(table.row, case)):
                bench.faults.append(f"{AT_SCALE}: {case}: baskets or planted pairs are missing")
            peaks.append(own_peak())
    growth = peaks[-1] / peaks[0]
    verdict = Target(is_cost=True).verdict(growth, MOST_GROWTH)
    table.close([f"**The driver's peak grew {growth:.2f}x{verdict}.**"] if len(peaks) > 1 else [])
    return bench.faults


def run(bench: Bench) -> None:
    for title, table, all_cases in ((AGAINST_MLLIB, against_mllib, ROWS), (AT_SCALE, at_scale, SIZES)):
        if cases := [case for case in all_cases if bench.wants(title, case)]:
            # A new process has its own JVM, and a peak of memory that owes nothing to other tables.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as driver:
                bench.faults = driver.submit(table, bench, cases).result()
