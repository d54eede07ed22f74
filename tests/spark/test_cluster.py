"""On a cluster, every result is the local one."""

import gc
import os
import subprocess
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pyspark import TaskContext

import punnet as pn
from benchmarks.cluster import LOOPBACK
from punnet.spark import blocks, cluster, counter, miner
from tests import test_manual

ORDERS = {"basket": "basket", "item": "item"}
CLASSES = pn.Taxonomy.read(levels=["department", "aisle"])


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    """Several blocks a partition, several tasks a shuffle and several passes a level, on small data."""
    monkeypatch.setattr(blocks, "BLOCK_ENTRIES", 8_000)
    monkeypatch.setattr(miner, "LEAST_TASK_ENTRIES", 100)
    monkeypatch.setattr(counter, "LEAST_TASK_SUMS", 100)
    monkeypatch.setattr(counter, "SETS_A_PASS", 1_000)


@pytest.fixture(scope="module")
def lines():
    return pn.generate(baskets=5_000).cast({pl.Enum: pl.String, pl.Categorical: pl.String})


@pytest.fixture(scope="module")
def frame(spark, lines):
    return spark.createDataFrame(lines.to_arrow()).cache()


@pytest.fixture(scope="module")
def shop(frame, lines):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_ENTRIES", 8_000)
        return pn.read(frame, **ORDERS, time="date"), pn.read(lines, **ORDERS, time="date")


def same(verb, both, **options):
    """Check that a verb finds something, and the same on Spark as here. Gives the rows."""
    ours, local = (verb(data, **options) for data in both)
    rows, expected = ours.to_polars(), local.to_polars()
    assert expected.height
    if verb is not pn.dependencies and "top" not in options:
        keys = [name for name in ("group", "items", "antecedent", "consequent") if name in rows.columns]
        rows, expected = rows.sort(keys), expected.sort(keys)
    assert_frame_equal(rows, expected, check_exact=True)
    assert (ours.n_baskets, ours.parameters) == (local.n_baskets, local.parameters)
    assert sorted(ours.summary[1:]) == sorted(local.summary[1:])
    return rows


def test_the_baskets_stay_in_several_blocks(shop):
    assert shop[0].blocks.n_values > 2
    assert repr(shop[0]).endswith("on Spark>")


@pytest.mark.parametrize(
    "options",
    [
        {"min_count": 10},
        {"min_count": 10, "kind": "closed"},
        {"min_count": 10, "kind": "maximal", "taxonomy": CLASSES, "level": "aisle", "across": "department"},
        {"top": 20, "min_size": 2},
    ],
)
def test_itemsets(shop, options):
    same(pn.itemsets, shop, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "all", "max_size": 3},
        {"kind": "closed", "containing": "a"},
        {"kind": "maximal", "min_size": 2},
    ],
)
def test_items_too_common_for_a_task_are_split(spark, monkeypatch, options):
    masks = [mask for mask in range(64) if mask % 7 and mask & 3 != 2] * 2 + [1, 3, 9]
    lists = pl.DataFrame({"items": [[x for at, x in enumerate("abcdef") if m >> at & 1] for m in masks]})
    monkeypatch.setattr(miner, "TASK_ENTRIES", 80)
    branches, split = [], miner._Plan.split
    monkeypatch.setattr(miner._Plan, "split", lambda *args: branches.append(args[1]) or split(*args))
    same(pn.itemsets, (spark.createDataFrame(lists.to_arrow()), lists), min_count=8, **options)
    assert any(branches)


def test_rules(shop):
    rules = same(pn.rules, shop, min_count=10, min_confidence=0.3)
    same(pn.rules, shop, min_count=10, min_confidence=0.1, consequent=rules["consequent"][0][0])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"control": "none", "max_size": 4, "min_count": 300},
        {"control": ["size", "max(price) > 5"], "correction": "fdr"},
        {"method": "classic", "max_size": 3},
        {"taxonomy": CLASSES, "level": "all", "max_size": 2},
    ],
)
def test_dependencies(shop, options):
    same(pn.dependencies, shop, **options)


def test_inherited_pairs(spark):
    lists = [[f"a{n % 2}", f"b{n // 2 % 2}"] for n in range(400)] + [[f"c{n % 3}"] for n in range(900)]
    lists = pl.DataFrame({"items": lists})
    both = spark.createDataFrame(lists.to_arrow()), lists
    rows = same(pn.dependencies, both, taxonomy=pn.Taxonomy.read(prefixes=1), max_size=2)
    assert ["a", "b"] in rows["inherited_from"].to_list()


def test_conditions_and_untidy_lines(spark, lines):
    row = pl.int_range(pl.len())
    key = pl.format("é{}", "basket")
    untidy = lines.with_columns(
        basket=pl.when(row % 3 == 0).then(" " + key.str.normalize("NFD")).when(row % 50 > 0).then(key),
        code=pl.when(row % 41 > 0).then(pl.col("item").str.reverse().rank("dense").cast(pl.Float64)),
        item=pl.when(row % 11 == 0).then(pl.col("item") + "!").otherwise("item"),
    )
    options = {"basket": "basket", "item": "CODE", "label": "item"}
    options |= {"where": "quantity < 3", "having": "sum(quantity * price) >= 10"}
    both = pn.read(spark.createDataFrame(untidy.to_arrow()), **options), pn.read(untidy, **options)
    same(pn.itemsets, both, min_count=20)
    assert len(both[0].notes) >= 4


def test_empty_and_skewed_partitions(spark, lines, monkeypatch):
    monkeypatch.setattr(cluster, "FAN_IN", 2)
    lists = lines.group_by("basket").agg(
        pl.col("item").rank("dense").cast(pl.Int32) * pl.col("item").str.len_chars().cast(pl.Int32)
    )
    lists = lists.with_columns(place=(pl.col("basket") == 7).cast(pl.Int32) * 2)
    lists = pl.concat([lists, lists.head(3).with_columns(pl.col("item").list.head(0), place=pl.lit(3))])
    frame = spark.createDataFrame(lists.to_arrow()).repartitionById(4, "place")
    both = pn.read(frame), pn.read(lists)
    same(pn.itemsets, both, min_count=50)
    same(pn.dependencies, both, max_size=2)


def failing_once(folder):
    """A step for blocks that fails the first attempt at the last partition of every stage."""

    def step(baskets):
        task = TaskContext.get()
        if task.partitionId() == 1 and task.attemptNumber() == 0:
            (folder / f"{task.stageId()}-{os.getpid()}").touch()
            raise OSError("a passing fault")
        return baskets

    return step


def test_a_task_that_fails_once_counts_once(shop, tmp_path):
    shaky = shop[0].changed(failing_once(tmp_path))
    same(pn.rules, (shaky, shop[1]), min_count=20)
    same(pn.itemsets, (pn.Stream().update(shaky), pn.Stream().update(shop[1])), min_count=20)
    failures = [path.name.split("-") for path in tmp_path.iterdir()]
    assert len(failures) == 3
    assert str(os.getpid()) not in [process for _, process in failures]


def test_a_stream_takes_frames(frame, lines):
    streams = [
        pn.Stream(CLASSES, period="month", keep_periods=5, **ORDERS, time="date", where="quantity < 3")
        for _ in range(2)
    ]
    for stream, data in zip(streams, (frame, lines), strict=True):
        stream.update(lines.head(500)).update(data).update(data.limit(0))
    same(pn.rules, streams, min_count=5, min_confidence=0.1)
    assert_frame_equal(streams[0].tracked, streams[1].tracked)


def test_a_stream_puts_baskets_in_the_period_given(shop):
    streams = [pn.Stream(period="day").update(baskets, time="2024-05-01") for baskets in shop]
    same(pn.dependencies, streams, since="2024-05-01", max_size=2)


def test_an_update_that_fails_adds_nothing(spark):
    stream = pn.Stream(period="day").update([["a"]], time="2024-05-01")
    before = stream.summary
    with pytest.raises(pn.PunnetError, match="need a `time`"):
        stream.update(spark.range(3).selectExpr("array('b', 'c') as items"))
    assert (stream.n_baskets, stream.summary) == (1, before)


def test_the_manual(spark, tmp_path, monkeypatch):
    test_manual.test_the_examples_run(test_manual.SPARK_PAGE, tmp_path, monkeypatch)


def test_local_work_imports_no_spark():
    code = "import sys, punnet; punnet.itemsets(punnet.Stream().update([[1], [2]])); print('pyspark' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_under_spark_connect(spark, connect_port, lines, shop, monkeypatch):
    from pyspark.sql.connect.session import SparkSession as RemoteSession

    # The builder would set this, but it refuses to share a process with the classic session.
    monkeypatch.setenv("SPARK_CONNECT_MODE_ENABLED", "1")
    remote = RemoteSession(f"sc://{LOOPBACK}:{connect_port}")
    try:
        both = pn.read(remote.createDataFrame(lines.to_arrow()), **ORDERS, time="date"), shop[1]
        same(pn.rules, both, min_count=20)
        same(pn.dependencies, both)
        same(pn.itemsets, [pn.Stream().update(baskets) for baskets in both], min_count=20)
    finally:
        remote.client.close()


def test_the_cache_goes_with_the_baskets(spark, frame):
    def n_cached():
        gc.collect()
        return len(spark.sparkContext._jsc.getPersistentRDDs())

    frame.count()
    before, baskets = n_cached(), pn.read(frame, **ORDERS)
    assert n_cached() == before + 1
    del baskets
    assert n_cached() == before


def milk_rules():
    return pn.rules([["whole milk", "butter"]], min_count=1)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (
            lambda frame, _: pn.read(frame, **ORDERS, customer="customer"),
            "`customer` does not apply on Spark",
        ),
        (lambda frame, _: pn.read(frame, layout="table"), "give order lines"),
        (lambda frame, _: pn.read(frame, basket="basket", item="itme"), "Did you mean 'item'"),
        (lambda frame, _: pn.read(frame, **ORDERS, where="quantity < 0"), "no baskets in a Spark frame"),
        (lambda frame, _: pn.read(frame, layout="lines", item="item"), "split"),
        (lambda frame, _: pn.read(frame, **ORDERS, where="price > avg(price)"), "all rows at once"),
        (lambda _, baskets: pn.dependencies(baskets, control="max(price) over (partition by aisle)"), "all rows at"),
        (lambda frame, _: pn.inspect(frame), "does not apply on Spark"),
        (lambda _, baskets: pn.contingency(baskets, baskets.labels.names[:2]), "are on Spark"),
        (lambda _, baskets: pn.compare(baskets, baskets), "are on Spark"),
        (lambda _, baskets: milk_rules().evaluate(baskets), "are on Spark"),
        (lambda _, baskets: milk_rules().recommend(baskets), "are on Spark"),
        (lambda _, baskets: pn.Stream(where="price > 1").update(baskets), "read without it"),
        (lambda frame, _: pn.read(frame.sparkSession.readStream.format("rate").load()), "never ends"),
        (lambda _, baskets: pn.dependencies(baskets, target="milk"), "does not apply on Spark"),
        (lambda _, baskets: pn.dependencies(baskets, control="aisle"), "one value a basket"),
        (lambda _, baskets: pn.itemsets(baskets, min_count=2, max_results=100), "`max_results`"),
    ],
)
def test_refusals(frame, shop, ask, message):
    with pytest.raises(pn.PunnetError, match=message):
        ask(frame, shop[0])
