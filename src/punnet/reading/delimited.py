"""CSV, TSV and lines of items, a block at a time. No row is ever cut short or dropped unannounced."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.labels import list_column
from punnet.model.rows import offsets_of
from punnet.reading import quotes
from punnet.reading.decoding import Text
from punnet.reading.dialect import SPACE, csv_lines, csv_rows, find_dialect
from punnet.reading.files import File
from punnet.reading.limits import check_line
from punnet.reading.names import match_column
from punnet.reading.options import ReadOptions
from punnet.reading.table import HEAD_ROWS, ITEMS, Table, selected
from punnet.words import counted, quoted, shortened


class DelimitedTable(Table):
    """Text columns or, for lines of items, the one list column `ITEMS`."""

    def __init__(self, file: File, options: ReadOptions, ragged: bool | None) -> None:
        self._text = Text(file, options.encoding)
        self.dialect = dialect = find_dialect(self._text.sample(), file.name, file.suffix, options, ragged)
        super().__init__(
            file.name,
            dialect.columns or [ITEMS],
            format="text",
            encoding=self._text.encoding or "utf-8",
            separator=dialect.separator,
            header=dialect.header is not None,
        )
        self._prose = options.text and match_column(options.text, self.columns)
        if titles := dialect.titles:
            self.remarks.append(f"Skipped {counted(len(titles), 'title row')}: {quoted(titles, 3)}.")
        if dialect.columns and dialect.header is None and not options.names:
            self.remarks.append("The first row looks like data, so columns are numbered; `names` names them.")
        if dialect.header_as_basket:
            self.remarks.append("The first row was read as a basket. If it is a header, give `columns`.")
        if dialect.line_ids:
            self.remarks.append("The first field of each line is taken for its id, and is no item.")
        if dialect.spmf:
            self.remarks.append("Each line is one basket: SPMF's marks -1 and -2 are not items.")

    @property
    def is_ragged(self) -> bool:
        return self.dialect.columns is None

    def follow(self, model: Table) -> None:
        if isinstance(model, DelimitedTable) and model.dialect.line_ids:
            self.dialect = replace(self.dialect, line_ids=True)

    def blocks(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        self.skipped.clear()
        for line, block in self._records(self._text.blocks(watched=True)):
            yield selected(self._parse(block, line), columns)
        self.details["encoding"] = self._text.encoding or "utf-8"

    def first_rows(self) -> pl.DataFrame:
        frames = (self._parse(block, line) for line, block in self._records(self._text.blocks()))
        first = next(frames)
        return first if first.height else next((f for f in frames if f.height), first).head(HEAD_ROWS)

    def _records(self, blocks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
        """Blocks of whole rows of data, each with the number of its first line."""
        to_skip, line, rest, any_block = self.dialect.skip_lines, self.dialect.skip_lines + 1, b"", False
        for block in blocks:
            if to_skip:
                *above, block = block.split(b"\n", to_skip)
                to_skip -= len(above)
                if to_skip:
                    continue
            block = self._as_csv(rest + block)
            end = self._end_of_records(block)
            block, rest, any_block = block[:end], block[end:], True
            check_line(len(rest), self.name)
            yield line, block
            line += _count(block, "\n")
        if rest or not any_block:
            yield line, rest

    def _as_csv(self, block: bytes) -> bytes:
        return quotes.without_backslash_escapes(block, self.dialect.separator) if b'"' in block else block

    def _end_of_records(self, block: bytes) -> int:
        """Where the last whole row ends: before any row with a quoted field that is still open."""
        if b'"' not in block or _count(block, '"') % 2 == 0:
            return len(block)
        return quotes.end_of_whole_rows(block, self.dialect.separator)

    def _parse(self, block: bytes, line: int) -> pl.DataFrame:
        if self.is_ragged:
            return self._parse_lines(block, line)
        fields = self._split_regular(block)
        spans_lines = b'"' in block and (fields is None or fields.height < _count(block, "\n") + (block[-1:] != b"\n"))
        if fields is None or (spans_lines and not quotes.is_well_quoted(block, self.dialect.separator)):
            fields = self._split_irregular(block, line)
        for cells in fields if spans_lines else ():
            if cells.name != self._prose:
                self._check_no_rows_inside(cells, fields.width, block, line)
        return self._without_non_data(fields)

    def _check_no_rows_inside(self, cells: pl.Series, width: int | None, block: bytes, line: int) -> None:
        if self.details["format"] == "text":  # A workbook's cells were quoted by us.
            quotes.check_no_rows_inside(cells, self.dialect.separator, width, block, line, self.name)

    def _split_regular(self, block: bytes) -> pl.DataFrame | None:
        """Fields by Polars, or None if the block needs a closer look."""
        dialect = self.dialect
        if dialect.separator == SPACE or dialect.spaced_quotes:
            return None
        try:
            # Every column is parsed: given a choice of them, Polars drops surplus fields, and even rows.
            # The first row is ours, so that no data is taken for a compressed file's signature.
            fields = pl.read_csv(
                f"{dialect.separator * (dialect.width - 1)}\n".encode() + block,
                has_header=False,
                separator=dialect.separator,
                schema=dict.fromkeys(map(str, range(dialect.width)), pl.String),
                truncate_ragged_lines=False,
            ).slice(1)
        except pl.exceptions.PolarsError:
            return None
        columns, padding = (
            fields.get_columns()[: len(self.columns)],
            fields.get_columns()[len(self.columns) :],
        )
        if any(column.null_count() < len(column) for column in padding):
            return None
        return pl.DataFrame(dict(zip(self.columns, columns, strict=True)))

    def _split_irregular(self, block: bytes, line: int) -> pl.DataFrame:
        n_columns, rows = len(self.columns), []
        for number, row in self._rows(block, line):
            if len(row) > n_columns and any(map(str.strip, row[n_columns:] if self._fits(row) else row)):
                raise PunnetError(
                    f"Line {number:,} of {self.name} has {len(row)} fields, but there are {n_columns} "
                    f"columns: {shortened(self.dialect.separator.join(row), 100)}. Put quotes round a field "
                    'that holds the separator or, if each line is a basket, use `layout="lines"`.'
                )
            rows.append(row if len(row) == n_columns else (row + [""] * n_columns)[:n_columns])
        columns = zip(*rows, strict=True) if rows else [()] * n_columns
        cells = {name: pl.Series(column, dtype=pl.String) for name, column in zip(self.columns, columns, strict=True)}
        return pl.DataFrame(cells)

    def _fits(self, row: list[str]) -> bool:
        return len(row) <= self.dialect.width

    def _rows(self, block: bytes, line: int) -> Iterator[tuple[int, list[str]]]:
        """Each row with its line number, by the standard library."""
        lines = csv_lines(block.decode(), self.dialect.separator)
        reader = csv_rows(lines, self.dialect.separator)
        done = 0
        for row in reader:
            # Text after a closing quote is harmless on one line. Over several, rows have been swallowed.
            if reader.line_num > done + 1 or reader.line_num == len(lines):
                self._check_quotes(lines[done : reader.line_num], line + done)
            yield line + done, row
            done = reader.line_num

    def _check_quotes(self, lines: list[str], line: int) -> None:
        try:
            list(csv_rows(lines, self.dialect.separator, strict=True))
        except csv.Error as error:
            if len(lines) > 1 or "end of data" in str(error):
                raise PunnetError(
                    f"Line {line:,} of {self.name} opens a quote that does not close at the end of a field: "
                    f'{shortened(lines[0].strip(), 100)}. Close it; inside quotes, write a quote as "".'
                ) from None

    def _without_non_data(self, fields: pl.DataFrame) -> pl.DataFrame:
        """Without empty rows, nor the header where joining files has repeated it."""
        first = fields.to_series().str.strip_chars().fill_null("")
        kinds = {"empty row": [""] * fields.width}
        if self.dialect.header and len(self.dialect.header) >= fields.width > 1:
            kinds["repeated header"] = list(self.dialect.header[: fields.width])
        unwanted = []
        for kind, cells in kinds.items():
            rows = (first == cells[0]).arg_true()
            for column, cell in zip(fields.iter_columns(), cells, strict=True):
                if rows.is_empty():
                    break
                rows = rows.filter(column.gather(rows).str.strip_chars().fill_null("") == cell)
            self.skipped[kind] += len(rows)
            unwanted.append(rows)
        if not any(map(len, unwanted)):
            return fields
        return fields.filter(pl.repeat(True, fields.height, eager=True).scatter(pl.concat(unwanted), False))

    def _parse_lines(self, block: bytes, line: int) -> pl.DataFrame:
        separator = self.dialect.separator
        if b'"' in block:
            rows = [row for _, row in self._rows(block, line)]
            filled = [row for row in rows if "".join(row).strip()]
            cells = pl.Series(list(chain.from_iterable(filled)), dtype=pl.String)
            self._check_no_rows_inside(cells, None, block, line)
            n_lines, items = len(rows), list_column(offsets_of(list(map(len, filled))), cells)
        else:
            block = block.replace(b"\t", b" ") if separator == SPACE else block
            lines = pl.read_lines(b"\n" + block).to_series().slice(1).str.strip_chars(f"{separator} \t\r\xa0")
            n_lines, items = len(lines), lines.filter(lines != "").str.split(separator)
        self.skipped["empty line"] += n_lines - len(items)
        if self.dialect.line_ids:
            items = items.list.slice(1)
        if self.dialect.spmf:
            items = items.list.filter(~pl.element().is_in(["-1", "-2"]))
        return items.to_frame(ITEMS)


def _count(block: bytes, mark: str) -> int:
    """As `bytes.count`, but vectorised."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(mark)))
