"""Whatever the user gave, as a `Table`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from operator import length_hint
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from punnet import progress
from punnet.errors import PunnetError
from punnet.reading.decoding import Text
from punnet.reading.dialect import EmptyFile
from punnet.reading.files import CHUNK_BYTES, File, list_files
from punnet.reading.formats import FORMATS, open_file
from punnet.reading.frames import open_frame
from punnet.reading.lists import column_of, frame_of_lists, frame_of_records
from punnet.reading.names import match_column, unnamed, usable_names
from punnet.reading.options import ReadOptions
from punnet.reading.table import FrameTable, Table, selected
from punnet.words import quoted
from punnet.workers import check_threads_alive

FILE = "file"
"""The added column that says which of several files a row came from."""
TEXT = "text"


def open_table(source: Any, options: ReadOptions) -> Table:
    """Find the format, dialect and columns of `source` from its start; no more of it is read yet."""
    check_threads_alive()
    if isinstance(source, str | os.PathLike):
        return _open_paths([source], options)
    if (table := open_frame(source)) is not None:
        if options.names:
            raise PunnetError("`names` is for files and matrices: a frame has its own column names.")
        return table
    if hasattr(source, "read"):
        content, name = source.read(), Path(str(getattr(source, "name", "a file"))).name
        file = File(name, content.encode(errors="replace") if isinstance(content, str) else content)
        return _open_files([file], name, options)
    if isinstance(source, Mapping):
        raise PunnetError(
            "A dictionary could hold baskets or columns. Give the list of its values, or make a frame of it."
        )
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise PunnetError(
            f"Cannot read a {type(source).__name__}. Give a path, a frame, a matrix or a list of baskets."
        )
    rows = source.tolist() if isinstance(source, np.ndarray) else source
    rows = rows if isinstance(rows, list) else list(rows)
    if rows and are_paths(rows):
        return _open_paths(rows, options)
    return FrameTable("a list", _frame_of_rows(rows, options), format="list")


class JoinedTable(Table):
    """Several files end to end. Each has its own dialect, and its columns in any order."""

    def __init__(self, name: str, files: Sequence[File], options: ReadOptions) -> None:
        self._files, self._options = files, options
        # The largest of the first few shows the shape best: a day with three baskets may look like a table.
        candidates = sorted(files[:20], key=lambda file: -(file.size or 0)) + list(files[20:])
        self._model = next(filter(None, (self._open(file, None) for file in candidates)), None)
        if self._model is None:
            raise EmptyFile(f"Every file of {name} is empty.")
        model = self._model
        added = [] if match_column(FILE, model.columns) else [FILE]
        super().__init__(name, [*model.columns, *added], **model.details, files=len(files))
        self.added = [*model.added, *added]

    def blocks(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        assert self._model is not None
        self.skipped.clear()
        remarks: dict[str, None] = {}
        with progress.task(f"Reading {self.name}", len(self._files)) as advance:
            for file in self._files:
                table = self._open(file, self._model.is_ragged)
                if table is None:
                    self.skipped["empty file"] += 1
                else:
                    table.follow(self._model)
                    yield from self._blocks_of(table, columns)
                    self.skipped.update(table.skipped)
                    remarks |= dict.fromkeys(table.remarks)
                advance(1)
        self.remarks = list(remarks)[:5]
        if len(remarks) > 5:
            self.remarks.append(f"There are {len(remarks) - 5:,} more such notes on other files.")

    def first_rows(self) -> pl.DataFrame:
        assert self._model is not None
        return self._with_file(self._model.head, self._model.name)

    def _open(self, file: File, ragged: bool | None) -> Table | None:
        try:
            return open_file(file, self._options, ragged)
        except EmptyFile:
            return None

    def _blocks_of(self, table: Table, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        theirs = {}
        for column in (column for column in columns if column != FILE or FILE not in self.added):
            if (match := match_column(column, table.columns)) is None:
                raise PunnetError(
                    f"{table.name} has no column {column!r}, only {quoted(table.columns)}. "
                    "Files that are read together must have the same columns."
                )
            theirs[column] = match
        for block in table.blocks(list(theirs.values())):
            block.columns = list(theirs)
            yield selected(self._with_file(block, table.name), columns)

    def _with_file(self, block: pl.DataFrame, name: str) -> pl.DataFrame:
        return block.with_columns(pl.lit(name).alias(FILE)) if FILE in self.added else block


class DocumentsTable(Table):
    """A row for each file, with its name and its whole text."""

    def __init__(self, name: str, files: Sequence[File], options: ReadOptions) -> None:
        super().__init__(name, [TEXT, FILE], format="documents", files=len(files))
        self.added = [FILE]
        self._files, self._encoding = files, options.encoding

    def blocks(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        start = size = 0
        with progress.task(f"Reading {self.name}", len(self._files)) as advance:
            for stop, file in enumerate(self._files, 1):
                size += file.size or 0
                if size > CHUNK_BYTES or stop == len(self._files):
                    yield self._rows(self._files[start:stop], columns)
                    advance(stop - start)
                    start, size = stop, 0

    def first_rows(self) -> pl.DataFrame:
        return self._rows(self._files[:1], self.columns)

    def _rows(self, files: Sequence[File], columns: Sequence[str]) -> pl.DataFrame:
        cells = {FILE: [file.name for file in files]}
        if TEXT in columns:
            cells[TEXT] = [Text(file, self._encoding).whole() for file in files]
        return selected(pl.DataFrame(cells), columns)


def _open_paths(paths: Sequence[Any], options: ReadOptions) -> Table:
    files = list_files(paths)
    is_folder = len(paths) == 1 and paths[0] != "-" and os.path.isdir(paths[0])  # noqa: PTH112
    name = Path(paths[0]).resolve().name if is_folder else f"{len(files):,} files"
    return _open_files(files, name if is_folder or len(files) > 1 else files[0].name, options)


def _open_files(files: Sequence[File], name: str, options: ReadOptions) -> Table:
    tabular = (".csv", ".tsv", *(suffix for known in FORMATS for suffix in known.suffixes))
    if options.layout == "text" and not options.text and not all(file.suffix in tabular for file in files):
        return DocumentsTable(name, files, options)
    return open_file(files[0], options) if len(files) == 1 else JoinedTable(name, files, options)


def are_paths(rows: Sequence[Any]) -> bool:
    """Whether a list names files. Bare strings are otherwise documents, or a mistake."""
    if not all(issubclass(kind, str | os.PathLike) for kind in set(map(type, rows))):
        return False
    first = rows[0]
    if not isinstance(first, str) or first == "-" or os.path.exists(first):  # noqa: PTH110
        return True
    return not any(map(str.isspace, first)) and bool(Path(first).suffix)


def _frame_of_rows(rows: Sequence[Any], options: ReadOptions) -> pl.DataFrame:
    if rows and isinstance(rows[0], Mapping):
        return frame_of_records(rows)
    if options.layout == "text" and not options.text:
        return column_of(list(rows)).to_frame(TEXT)
    # Among rows of several lengths, a target is an item and not a column.
    has_target_column = options.target and not options.layout and len(set(map(length_hint, rows))) == 1
    if options.layout in (None, "lines") and not (options.named_columns() or options.names or has_target_column):
        return frame_of_lists(rows)
    if not all(isinstance(row, Sequence) and not isinstance(row, str) for row in rows):
        raise PunnetError("Each row must be a list or a tuple of cells.")
    columns = [column_of(list(cells)) for cells in zip_longest(*rows)]
    names = options.names or [unnamed(position + 1) for position in range(len(columns))]
    if len(names) != len(columns):
        raise PunnetError(f"`names` has {len(names)} names, but the rows have {len(columns)} cells.")
    return pl.DataFrame(dict(zip(usable_names(names), columns, strict=True)))
