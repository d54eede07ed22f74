"""The file formats. To add one, write a function from a `File` to a `Table` and list it in `FORMATS`."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from punnet import progress
from punnet.errors import PunnetError
from punnet.reading.decoding import Text
from punnet.reading.delimited import DelimitedTable
from punnet.reading.dialect import EmptyFile
from punnet.reading.files import File
from punnet.reading.limits import check_expansion, check_rows
from punnet.reading.lists import frame_of_lists, frame_of_records
from punnet.reading.names import match_column, usable_names
from punnet.reading.options import ReadOptions
from punnet.reading.table import HEAD_ROWS, FrameTable, Table, rows_a_block, selected
from punnet.words import quoted


class ParquetTable(Table):
    def __init__(self, file: File, options: ReadOptions, ragged: bool | None) -> None:
        self._file = file
        with _as_format(file, "Parquet"):
            self._scan = pl.scan_parquet(file.whole(), glob=False, hive_partitioning=False)
            names = self._scan.collect_schema().names()
            self._height = self._scan.select(pl.len()).collect().item()
        check_rows(self._height)
        super().__init__(file.name, usable_names(names), format="parquet")
        self._positions = {column: position for position, column in enumerate(self.columns)}
        self.added = [column for column in self.columns if column.startswith("__index_level_")]

    def blocks(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        step = rows_a_block(len(columns))
        with progress.task(f"Reading {self.name}", self._height) as advance:
            for start in range(0, max(1, self._height), step):
                block = self._slice(columns, start, min(step, self._height - start))
                yield block
                advance(block.height)

    def first_rows(self) -> pl.DataFrame:
        return self._slice(self.columns, 0, HEAD_ROWS)

    def _slice(self, columns: Sequence[str], start: int, n_rows: int) -> pl.DataFrame:
        self._file.check_unchanged()
        if not columns:
            return pl.DataFrame(height=n_rows)
        chosen = [pl.nth(self._positions[column]).alias(column) for column in columns]
        with _as_format(self._file, "Parquet"):
            return self._scan.select(chosen).slice(start, n_rows).collect()


class JsonLinesTable(Table):
    """Arrays of items, or objects whose keys are columns."""

    def __init__(self, file: File, options: ReadOptions, ragged: bool | None) -> None:
        self._text = Text(file, options.encoding or "utf-8")
        self.name = file.name
        first = next((frame for frame in self._frames(watched=False) if frame.height), None)
        if first is None:
            raise EmptyFile(f"{file.name} is empty.")
        self._first = first
        super().__init__(file.name, first.columns, format="jsonl")

    def blocks(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        late: dict[str, None] = {}
        for frame in self._frames(watched=True):
            late |= dict.fromkeys(column for column in frame.columns if column not in self.columns)
            lacking = [pl.lit(None).alias(column) for column in columns if column not in frame.columns]
            yield selected(frame.with_columns(lacking), columns)
        if late:
            self.remarks = [f"Left out keys that the first lines do not have: {quoted(list(late))}."]

    def first_rows(self) -> pl.DataFrame:
        return self._first

    def _frames(self, watched: bool) -> Iterator[pl.DataFrame]:
        line = 1
        for block in self._text.blocks(watched):
            if block.strip():
                yield self._parse(block, line)
            line += block.count(b"\n")

    def _parse(self, block: bytes, first_line: int) -> pl.DataFrame:
        kind = dict if block.lstrip().startswith(b"{") else list
        if kind is dict:
            # On any doubt, the slower way below finds the line at fault.
            with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException):
                frame = pl.read_ndjson(block.lstrip(), infer_schema_length=None)
                frame.columns = usable_names(frame.columns)
                return frame
        records = []
        for number, line in enumerate(block.split(b"\n"), first_line):
            if line.strip():
                try:
                    records.append(json.loads(line))
                except (ValueError, RecursionError):
                    records.append(None)
                if not isinstance(records[-1], kind):
                    raise PunnetError(
                        f"Line {number:,} of {self.name} is not a whole JSON "
                        f"{'object' if kind is dict else 'array'}. JSON Lines has one on every line."
                    )
        return frame_of_records(records) if kind is dict else frame_of_lists(records)


def open_json(file: File, options: ReadOptions, ragged: bool | None) -> Table:
    """One array that holds all the baskets or records."""
    try:
        rows = json.loads(b"".join(file.chunks(watched=True)))
    except (ValueError, RecursionError) as error:
        raise PunnetError(f"Cannot read {file.name} as JSON ({str(error)[:200]}). Mend it there.") from None
    frame = frame_of_records(rows) if isinstance(rows[0], dict) else frame_of_lists(rows)
    return FrameTable(file.name, frame, format="json")


class Sheet(File):
    """One sheet of a workbook as CSV in memory: titles, headers and ragged rows are then found as in any file."""

    def __init__(self, file: File, wanted: str | None) -> None:
        import fastexcel

        content = file.whole()
        with _as_format(file, "a workbook", fastexcel.FastExcelError, zipfile.BadZipFile):
            if file.start().startswith(b"PK"):
                with zipfile.ZipFile(content if isinstance(content, Path) else io.BytesIO(content)) as archive:
                    parts = archive.infolist()
                if not any(part.filename in ("[Content_Types].xml", "mimetype") for part in parts):
                    raise PunnetError(f"{file.name} is a ZIP archive. Unpack it, and give the files in it.")
                check_expansion(sum(p.file_size for p in parts), sum(p.compress_size for p in parts), file.name)
            workbook = fastexcel.read_excel(content)
            self.titles = workbook.sheet_names
            self.title = match_column(wanted, self.titles) if wanted else self.titles[0]
            if self.title is None:
                raise PunnetError(f"`sheet` names {wanted!r}, but {file.name} has {quoted(self.titles)}.")
            cells = pl.DataFrame(workbook.load_sheet(self.title, header_row=None, skip_rows=0, dtypes="string"))
        # A cell that holds only a time of day comes with the day from which spreadsheets count.
        cells = cells.with_columns(pl.all().str.replace(r"^1899-12-31 (\d\d:\d\d:\d\d)", "${1}"))
        super().__init__(file.name, cells.write_csv(include_header=False).encode() if cells.width else b"")


def open_workbook(file: File, options: ReadOptions, ragged: bool | None) -> Table:
    sheet = file if isinstance(file, Sheet) else Sheet(file, options.sheet)
    table = DelimitedTable(sheet, replace(options, separator=",", encoding="utf-8"), ragged)
    table.details = {"format": "workbook", "sheet": sheet.title, "header": table.details["header"]}
    if len(sheet.titles) > 1 and not options.sheet:
        table.remarks.append(f"Read the sheet {sheet.title!r}; `sheet` chooses from {quoted(sheet.titles[1:])}.")
    return table


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    signature: bytes
    """A pattern for how its files start, by which it is known in a pipe or under another name."""
    open: Callable[[File, ReadOptions, bool | None], Table]


FORMATS = (
    Format((".parquet", ".pq"), rb"PAR1[\x00-\x1f]", ParquetTable),
    Format((".xlsx", ".xlsm", ".ods"), rb"PK\x03\x04|\xd0\xcf\x11\xe0", open_workbook),
    Format((), rb'\s*\[\s*(\[\s*["\d\]]|\{\s*")', open_json),
    Format((".jsonl", ".ndjson", ".json"), rb'\s*(\{\s*"|\[\s*(["\d].*)?\]\s*(\n|$))', JsonLinesTable),
)


def open_file(file: File, options: ReadOptions, ragged: bool | None = None) -> Table:
    """`file` as a table. `ragged` says whether text is lines of items, where another file has settled it."""
    return _opener(file)(file, options, ragged)


def content_of(file: File, options: ReadOptions) -> File:
    """What is read of `file`: all of it, or one sheet."""
    return Sheet(file, options.sheet) if _opener(file) is open_workbook else file


def _opener(file: File) -> Callable[[File, ReadOptions, bool | None], Table]:
    if isinstance(file, Sheet):
        return open_workbook
    if file.suffix == ".punnet":
        raise PunnetError(f"{file.name} is a state: it keeps counts, not baskets. Give it to a verb, or merge it.")
    start = file.start()
    if not start:
        raise EmptyFile(f"{file.name} is empty.")
    by_content = (known for known in FORMATS if re.match(known.signature, start))
    by_name = (known for known in FORMATS if file.suffix in known.suffixes)
    known = next(by_content, None) or next(by_name, None)
    return known.open if known else DelimitedTable


@contextmanager
def _as_format(file: File, format_name: str, *errors: Any) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, *errors) as error:
        reason = str(error).strip().partition("\n")[0][:200]
        raise PunnetError(f"Cannot read {file.name} as {format_name} ({reason}). Save it again.") from None
