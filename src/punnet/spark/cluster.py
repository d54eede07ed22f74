"""Python values on a cluster, and the two ways to compute with them: add up, or shuffle.

Every answer is the output of a Spark job, never a side effect, so a task that is retried counts once.
"""

import math
import pickle
import re
import uuid
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from itertools import chain
from typing import Any, Generic, TypeAlias, TypeVar

import pyarrow as pa
from pyspark.sql import functions as sql

from punnet.errors import PunnetError

Value = TypeVar("Value")
Part = TypeVar("Part")
Outcome = TypeVar("Outcome")

Frame: TypeAlias = Any
"""A Spark DataFrame, classic or Connect."""
Batches: TypeAlias = Iterator[pa.RecordBatch]

FAN_IN = 16
"""Neither the driver nor a task is ever sent more partial sums than this."""
_USUAL_PARTITIONS = 200
_OUR_ERROR = re.compile(r"^punnet\.[\w.]*PunnetError: (.*)", re.MULTILINE)


def keyed(frame: Frame, make: Callable[[Batches], Iterable[tuple[int, Any]]]) -> Frame:
    """What `make` gives for each partition, as rows of a number and a pickled value."""

    def rows(batches: Batches) -> Batches:
        for key, value in make(batches):
            cells = pa.array([key], pa.int64()), pa.array([pickle.dumps(value, protocol=5)], pa.binary())
            yield pa.record_batch(list(cells), ["key", "value"])

    return frame.mapInArrow(rows, "key long, value binary")


def _values(batches: Iterable[pa.RecordBatch]) -> Iterator[Any]:
    return (pickle.loads(cell.as_buffer()) for batch in batches for cell in batch["value"])


def collected(frame: Frame) -> list[tuple[int, Any]]:
    with _our_errors():
        return [(key, pickle.loads(value)) for key, value in frame.collect()]


@contextmanager
def _our_errors() -> Iterator[None]:
    """Spark hands back a task's error as text. One of ours becomes itself again."""
    try:
        yield
    except Exception as error:
        if ours := _OUR_ERROR.search(str(error)):
            raise PunnetError(ours[1]) from None
        raise


class Spread(Generic[Value]):
    """Values that are computed once and kept on the executors, for as long as this object lives."""

    def __init__(self, frame: Frame, make: Callable[[Batches], Iterable[tuple[int, Value]]]) -> None:
        """`make` gives each value after its size, in any unit."""
        # Spark shares one cache among equal plans, which would answer for a table that has changed since.
        unique = keyed(frame, make).withColumn("mark", sql.lit(uuid.uuid4().hex))
        self._cached = unique.persist()
        self._frame = self._cached.select("key", "value")
        weakref.finalize(self, _release, self._cached).atexit = False
        with _our_errors():  # Values are few, and adding them up on Spark would cost a shuffle.
            sizes = self._frame.select("key", sql.spark_partition_id()).collect()
        self.n_values = len(sizes)
        self.size: int = sum(size for size, _ in sizes)
        self._n_partitions: int = 1 + max((partition for _, partition in sizes), default=0)

    @property
    def parallelism(self) -> int:
        """How many tasks the session asks a shuffle to have."""
        setting = self._frame.sparkSession.conf.get("spark.sql.shuffle.partitions")
        return int(setting) if setting.isdecimal() else _USUAL_PARTITIONS

    def collect(self, pick: Callable[[Value], Outcome] | None = None) -> list[Any]:
        """The values, or what `pick` takes of each, in the order of their partitions."""
        if pick is None:
            return [value for _, value in collected(self._frame)]
        picked = keyed(self._frame, lambda batches: ((0, pick(value)) for value in _values(batches)))
        return [value for _, value in collected(picked)]

    def total(self, count: Callable[[Value], Part], add: Callable[[Part, Part], Part]) -> Part:
        """The sum of `count(value)` over the values, of which there must be one."""
        frame, n_sums = _summed(self._frame, count, add), self._n_partitions
        while n_sums > FAN_IN:
            n_sums = math.ceil(n_sums / FAN_IN)
            placed = frame.withColumn("key", sql.spark_partition_id() % n_sums)
            frame = _summed(placed.repartitionById(n_sums, "key"), lambda part: part, add)
        total: Part = reduce(add, (part for _, part in collected(frame)))
        return total

    def shuffled(
        self,
        n_tasks: int,
        send: Callable[[Value], Iterable[Part]],
        receive: Callable[[int, Iterator[Part]], tuple[int, Outcome]],
    ) -> "Spread[Outcome]":
        """`send` makes of each value a part for each task. Task t gives `receive(t, its parts)`."""

        def arrive(batches: Batches) -> Iterator[tuple[int, Outcome]]:
            for first in batches:
                yield receive(first["key"][0].as_py(), _values(chain([first], batches)))

        parts = keyed(self._frame, lambda batches: (p for v in _values(batches) for p in enumerate(send(v))))
        return Spread(parts.repartitionById(n_tasks, sql.col("key").cast("int")), arrive)


def _summed(frame: Frame, count: Callable[[Any], Part], add: Callable[[Part, Part], Part]) -> Frame:
    """One sum for each partition that holds anything."""

    def partition_sum(batches: Batches) -> Iterator[tuple[int, Part]]:
        parts = map(count, _values(batches))
        for first in parts:
            yield 0, reduce(add, parts, first)

    return keyed(frame, partition_sum)


def _release(frame: Frame) -> None:
    with suppress(Exception):  # The session may have ended first, and taken the cache with it.
        frame.unpersist()
