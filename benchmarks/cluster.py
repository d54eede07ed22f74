"""A Spark application with two executor processes of one core each, reachable from this machine alone."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

LOOPBACK = "127.0.0.1"
CORES = 2


@contextmanager
def local_cluster(settings: Mapping[str, object]) -> Iterator[Any]:
    import pyspark
    from pyspark.sql import SparkSession

    home = Path(pyspark.__file__).parent
    environment = {
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": LOOPBACK,
        "SPARK_LOCAL_HOSTNAME": LOOPBACK,
        "SPARK_SCALA_VERSION": "2.13",
    }
    with tempfile.TemporaryDirectory() as scratch, mock.patch.dict(os.environ, environment):
        usual = {
            "spark.driver.host": LOOPBACK,
            "spark.driver.bindAddress": LOOPBACK,
            "spark.executor.memory": "3g",
            "spark.executorEnv.POLARS_MAX_THREADS": 1,
            "spark.local.dir": scratch,
            "spark.log.level": "ERROR",
            "spark.master.rest.enabled": False,
            "spark.sql.shuffle.partitions": CORES,
            "spark.sql.warehouse.dir": scratch,
            "spark.ui.enabled": False,
            "spark.ui.showConsoleProgress": False,
        }
        builder = SparkSession.builder.master(f"local-cluster[{CORES},1,3072]")
        session = builder.config(map={**usual, **settings}).getOrCreate()
        application = session.sparkContext.applicationId
        try:
            yield session
        finally:
            session.stop()
            shutil.rmtree(home / "work" / application, ignore_errors=True)


def shuffled_bytes(spark: Any) -> int:
    """All that the application has written to shuffles so far."""
    executors = _status(spark).executorList(True)
    return sum(executors.apply(n).totalShuffleWrite() for n in range(executors.size()))


def cached_bytes(spark: Any) -> int:
    caches = _status(spark).rddList(True)
    return sum(caches.apply(n).memoryUsed() + caches.apply(n).diskUsed() for n in range(caches.size()))


def driver_heap_bytes(spark: Any) -> int:
    """What is left in the heap of the driver's JVM after a collection."""
    runtime = spark._jvm.Runtime.getRuntime()
    runtime.gc()
    return runtime.totalMemory() - runtime.freeMemory()


def _status(spark: Any) -> Any:
    context = spark.sparkContext._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    return context.statusStore()
