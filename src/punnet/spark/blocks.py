"""Blocks: the baskets that an executor holds at once, and the reading that makes them from a Spark frame.

Spark only brings each basket's lines together. The local reader then reads them, so the rules are the same.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import polars as pl
import pyarrow as pa
from pyspark.sql import functions as sql
from pyspark.sql import types

from punnet.errors import PunnetError
from punnet.mining.dependence.control import factor_values
from punnet.model.baskets import Baskets
from punnet.model.rows import Counts, Rows, make_rows
from punnet.reading.batches.parts import ROW, Parts
from punnet.reading.coding import labelled
from punnet.reading.layouts.lines import list_columns
from punnet.reading.names import find_columns, match_column, usable_names
from punnet.reading.options import ReadOptions
from punnet.reading.origin import Origin
from punnet.reading.selection import Selection
from punnet.reading.sql import Sql
from punnet.reading.table import FrameTable
from punnet.spark.cluster import Batches, Frame, Spread
from punnet.streaming.patterns import gather_runs
from punnet.words import quoted

Value = TypeVar("Value")

NAME = "a Spark frame"
BLOCK_ENTRIES = 1 << 22
"""A block is made from about this many order lines, or items in lists."""

_OPTIONS = ["basket", "item", "label", "time", "where", "having", "layout"]
_OPTIONS += ["date_format", "decimal", "ignore_case", "missing"]
_HASH = "hash"
# Whatever tidying could change in a key: spaces, letters beyond ASCII, and the letters that accents sit on.
_UNSTABLE = r"\P{M}?\p{M}+|[^\x21-\x7e]"
_PLACE_IN_MESSAGE = re.compile(r"^(.*?: )?In row [\d,]+ of the data, ")


class Block(NamedTuple):
    rows: Rows
    """Its items are positions in `values`."""
    values: pl.Series
    times: pl.Series | None
    factors: pl.DataFrame | None
    """For each row, the values of the controls that it was read with."""
    names: pl.DataFrame
    """Each `value`, with how many `lines` gave it each `name` in the column `label`."""
    dropped: Counter[tuple[str, str]]

    def reordered(self, order: Counts) -> "Block":
        times, factors = (None if own is None else own[order] for own in (self.times, self.factors))
        return self._replace(rows=taken(self.rows, order), times=times, factors=factors)  # type: ignore[arg-type]


def taken(rows: Rows, chosen: Counts) -> Rows:
    return make_rows(*gather_runs(rows.offsets, rows.items, chosen), rows.weights[chosen])


@dataclass(frozen=True)
class Reader:
    """How to read the frame. It travels to the executors, so it does not hold the frame itself."""

    head: pl.DataFrame
    """No rows, and types only as far as they tell lists and dates."""
    options: ReadOptions
    """With every column by its full name."""

    @classmethod
    def of(cls, frame: Frame, options: ReadOptions) -> "Reader":
        for option in options.given().keys() - set(_OPTIONS):
            raise PunnetError(f"`{option}` does not apply on Spark, which takes {', '.join(_OPTIONS)}.")
        if frame.isStreaming:
            raise PunnetError("This Spark frame never ends. Give its batches to a `Stream`, in foreachBatch.")
        kinds = [_rough_type(field.dataType) for field in frame.schema]
        table = FrameTable(NAME, pl.DataFrame(schema=list(zip(usable_names(frame.columns), kinds, strict=True))))
        selection, lists = Selection(table, options), list_columns(table)
        layout = options.layout or ("orders" if options.basket else "lines")
        item = selection.column("item") or (lists[0] if len(lists) == 1 else None)
        is_orders = layout == "orders" and options.basket and item and item not in lists
        if not is_orders and not (layout == "lines" and item in lists):
            raise PunnetError(
                "On Spark, give order lines with `basket` and `item`, or an array column with `item` alone; "
                f"Spark's split() makes one of joined text. The columns are {quoted(table.columns, 20)}."
            )
        options.check_fit(layout)
        selection.check_fit_for_parts()
        keys = find_columns(options.basket, table.columns, "basket")
        named = {"item": item, "label": selection.column("label"), "time": selection.time}
        return cls(table.head, replace(options, layout=layout, basket=keys, **named))  # type: ignore[arg-type]

    def blocks(self, frame: Frame, factors: Sequence[str] = ()) -> Spread[Block]:
        """The frame as blocks, each sized by its baskets."""
        columns = self.head.columns
        has_month = self.options.time is None and match_column("month", columns)
        own = [factor for factor in factors if factor != "month" or has_month]
        controls = [Sql.parse(factor, columns, "control") for factor in own]
        for control in controls:
            control.check_needs_no_other_basket()
        extra = [column for control in controls for column in control.columns]
        return self.read(frame, extra, partial(self._block, factors=factors))

    def read(
        self, frame: Frame, extra: Sequence[str], keep: Callable[[Baskets, Parts, pl.DataFrame], Value]
    ) -> Spread[Value]:
        """What `keep` makes of each run of whole baskets, which can tell of the `extra` columns too."""
        options, everything = self.options, self.head.columns
        named = [*options.named_columns(), *Selection(FrameTable(NAME, self.head), options).columns, *extra]
        columns = list(dict.fromkeys(named))
        plain = frame.toDF(*(f"c{position}" for position in range(len(everything))))
        lines = plain.select(*(_on_the_wall(plain, f"c{everything.index(column)}") for column in columns))
        if options.basket:
            lines = _by_basket(lines, len(options.basket))
        most = BLOCK_ENTRIES

        def read_runs(batches: Batches) -> Iterator[tuple[int, Value]]:
            for run in _runs(batches, most):
                rows = pl.DataFrame(dict(zip(columns, run.get_columns(), strict=False)))
                parts = Parts(FrameTable(NAME, rows), replace(options, label=None), columns)
                try:
                    baskets = parts.baskets(rows.with_row_index(ROW))
                except PunnetError as error:
                    raise PunnetError(_PLACE_IN_MESSAGE.sub("", str(error))) from None
                assert baskets is not None
                yield baskets.n_baskets, keep(baskets, parts, rows)

        return Spread(lines, read_runs)

    def values_of(self, baskets: Baskets, rows: pl.DataFrame) -> pl.Series:
        """The labels of one run, in a type that does not depend on which of them it happens to hold."""
        dtype = rows.schema[str(self.options.item)]
        dtype = dtype.inner if isinstance(dtype, pl.List) else dtype  # type: ignore[assignment]
        return baskets.labels.names.cast(dtype if dtype.is_numeric() else pl.String).alias("value")

    def _block(self, baskets: Baskets, parts: Parts, rows: pl.DataFrame, factors: Sequence[str]) -> Block:
        values, origin = self.values_of(baskets, rows), baskets.source
        names = values.to_frame().with_columns(name=pl.lit(None, pl.String), lines=pl.lit(0, pl.Int64))
        if self.options.label is not None:
            assert isinstance(origin, Origin)
            assert origin.items is not None
            given = rows[self.options.label] if origin.rows is None else rows[self.options.label][origin.rows]
            tidy = labelled(given, self.options.missing).spread().cast(pl.String)
            lines = pl.DataFrame({"value": values.gather(origin.items), "name": tidy})
            names = lines.group_by("value", "name").agg(lines=pl.len().cast(pl.Int64))
        found = factor_values(baskets, factors) if factors else None
        for position, factor in enumerate(factors):
            # The reader spells 2.0 as 2 only in a run that holds no fraction.
            column = match_column(factor.strip('"`'), rows.columns)
            if found is not None and column and (rows[column].dtype.is_float() or rows[column].dtype.is_decimal()):
                found.replace_column(position, found.to_series(position).cast(pl.Float64))
        return Block(baskets.rows, values, baskets.times, found, names, parts.dropped)


def _rough_type(spark_type: types.DataType) -> pl.DataType:
    if isinstance(spark_type, types.ArrayType):
        return pl.List(pl.String)
    is_date = isinstance(spark_type, types.DateType | types.TimestampType | types.TimestampNTZType)
    return pl.Datetime() if is_date else pl.String()


def _on_the_wall(frame: Frame, name: str) -> Frame:
    """A column, with instants as the clock shows them in the session's time zone."""
    is_instant = isinstance(frame.schema[name].dataType, types.TimestampType)
    return sql.col(name).cast("timestamp_ntz").alias(name) if is_instant else sql.col(name)


def _by_basket(lines: Frame, n_keys: int) -> Frame:
    """Lines with equal keys, which are the first columns, in one partition and with one `_HASH` in a row."""
    keys = [
        sql.regexp_replace(field.name, _UNSTABLE, "")
        if isinstance(field.dataType, types.StringType)
        else sql.col(field.name)
        for field in lines.schema.fields[:n_keys]
    ]
    # Lines with no key are in no basket, and there may be too many for one task.
    keyless = sql.lit(False)
    for name in lines.columns[:n_keys]:
        keyless |= sql.col(name).isNull()
    hashes = sql.when(keyless, sql.xxhash64(*lines.columns)).otherwise(sql.xxhash64(*keys))
    return lines.withColumn(_HASH, hashes).repartition(_HASH).sortWithinPartitions(_HASH)


def _runs(batches: Batches, most: int) -> Iterator[pl.DataFrame]:
    """A partition in frames of about `most` entries, none of which cuts a basket in two."""
    waiting: list[pa.RecordBatch] = []
    n_entries = 0
    for batch in batches:
        if n_entries >= most and len(batch):
            hashes = batch[_HASH].to_numpy() if _HASH in batch.schema.names else None
            cut = 0 if hashes is None else int(np.searchsorted(hashes, hashes[0], "right"))
            if cut < len(batch):
                yield pl.DataFrame(pa.Table.from_batches([*waiting, batch[:cut]]))
                waiting, n_entries, batch = [], 0, batch[cut:]
        waiting.append(batch)
        lists = [len(column.values) for column in batch.columns if pa.types.is_list(column.type)]
        n_entries += len(batch) + sum(lists)
    if n_entries:
        yield pl.DataFrame(pa.Table.from_batches(waiting))
