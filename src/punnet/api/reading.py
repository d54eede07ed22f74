"""`read` and `inspect`: the way in for files, frames, matrices and lists."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from punnet.api.stream_input import as_stream
from punnet.errors import PunnetError
from punnet.model.baskets import Baskets
from punnet.reading.inspection import inspect_source
from punnet.reading.options import ReadOptions
from punnet.reading.pipeline import read_baskets
from punnet.spark.frames import is_spark_frame
from punnet.workers import check_threads_alive
from punnet.writing.display.printable import printable


@dataclass(frozen=True, eq=False, repr=False)
class Inspection:
    """What `inspect` found. Print it to see the report."""

    report: str
    baskets: Baskets | None
    """None for a stream, and where the layout is not evident."""
    dropped: pl.DataFrame
    """Every row of data that was dropped: its number, `row`, counting from 1, and the `reason`."""

    def __repr__(self) -> str:
        return self.report


def read(
    source: Any,
    *,
    layout: str | None = None,
    basket: str | int | Sequence[str | int] | None = None,
    item: str | int | None = None,
    label: str | int | None = None,
    customer: str | int | None = None,
    time: str | int | None = None,
    value: str | None = None,
    where: str | None = None,
    having: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    names: Sequence[str] | None = None,
    sheet: str | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
    ignore_case: bool = False,
    columns: Sequence[str | int] | None = None,
    target: str | None = None,
    bins: int | Mapping[str, int | Sequence[float]] | None = None,
    missing: Sequence[str] | None = None,
    text: str | int | None = None,
    unit: str | None = None,
    min_words: int | None = None,
    min_document_share: float | None = None,
    max_document_share: float | None = None,
    stop_words: str | Iterable[str] | None = None,
) -> Baskets:
    """Read baskets from files, a folder, standard input (`"-"`), a frame, a matrix or a list of lists.

    A column is given by its name, in any letter case, or by its position, counting from 1.

    Args:
        source: What to read. Files may be CSV, TSV or lines of items (also gzipped), Parquet, JSON Lines
            or xlsx. Frames may come from pandas, Polars or Arrow, and matrices from NumPy or SciPy.
        layout: `orders`, `lines`, `onehot`, `table` or `text`. Needed only where it is not evident.
        basket: The column, or columns, that the lines of one order share.
        item: The column that names the item of an order line, or that holds a list of items.
        label: A column of readable names for the codes in `item`.
        customer: The column that says whose basket it is.
        time: The column of dates or times.
        value: The money on an order line, as SQL: `Quantity * UnitPrice`.
        where: Keep the rows that meet this SQL condition: `Quantity > 0`.
        having: Then keep the baskets that meet this one: `sum(Quantity * UnitPrice) >= 50`.
        separator: The character between fields, or `tab` or `space`. Found from the file by default.
        encoding: The file's encoding. UTF-8, UTF-16 and cp1252 are recognised by default.
        names: Column names for a file that has no header.
        sheet: The sheet of a workbook to read; by default the first.
        date_format: How dates are written, such as `%d/%m/%Y`, where the file leaves it open.
        decimal: The decimal mark, `.` or `,`, where the file leaves it open.
        ignore_case: Treat labels that differ only in letter case as one item.
        columns: The columns of a table, or of a one-hot frame, that become items.
        target: A column of interest. It makes rows of columns a table, and is never left out.
        bins: How many bins a numeric column gets (4), or for each named column a number or a list of edges.
        missing: What stands for a missing value in a table, in place of `?`, `NA` and the like.
        text: The column that holds documents.
        unit: What a basket of words is: a `document` (default), a `paragraph` or a `sentence`.
        min_words: Leave out documents with fewer words than this.
        min_document_share: Leave out words in less than this fraction of the documents.
        max_document_share: Leave out words in more than this fraction of the documents.
        stop_words: Words to leave out, or the path of a file of them.
    """
    options = {name: given for name, given in locals().items() if name != "source"}
    if is_spark_frame(source):
        from punnet.spark.baskets import read_frame

        return read_frame(source, ReadOptions(**options))
    return read_baskets(source, ReadOptions(**options))


def inspect(source: Any, **options: Any) -> Inspection:
    """Report how `read(source, **options)` reads its input, what is in it, and what to try next.

    Print the result. Its `dropped` frame lists every dropped row, and `baskets` is what was read.
    """
    if is_spark_frame(source):
        raise PunnetError("`inspect` does not apply on Spark. Give it a sample: frame.limit(100_000).toArrow().")
    if not options and (stream := as_stream(source)) is not None:
        no_rows = pl.DataFrame(schema={"row": pl.Int64, "reason": pl.String})
        return Inspection("\n".join(map(printable, stream.summary)), None, no_rows)
    lines, baskets, dropped = inspect_source(source, ReadOptions.of(options))
    return Inspection("\n".join(map(printable, lines)), baskets, dropped)


def as_baskets(data: Any, target: str | None = None) -> Baskets:
    """`data` itself if it has been read already, else `read(data, target=target)`."""
    check_threads_alive()
    return data if isinstance(data, Baskets) else read(data, target=target)
