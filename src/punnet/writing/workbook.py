"""A result as an Excel workbook: its rows, its summary and its side tables, each on a sheet."""

import io
import math
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl
import xlsxwriter

from punnet.errors import PunnetError
from punnet.model.findings import Findings
from punnet.writing.slices import slices

SHEET_ROWS = 1_048_575
_CELL_CHARACTERS = 32_767
_WIDEST_COLUMN = 70


def write_xlsx(findings: Findings, file: BinaryIO) -> None:
    sheets = {findings.kind: findings.frame, "summary": pl.DataFrame({"summary": findings.summary})}
    sheets |= {name: table for name, table in findings.tables.items() if name != "items" and name not in sheets}
    if (n_rows := max(frame.height for frame in sheets.values())) > SHEET_ROWS:
        raise PunnetError(
            f"A worksheet holds {SHEET_ROWS:,} rows, not {n_rows:,}. Write CSV or Parquet, or keep fewer with `top`."
        )
    packed = io.BytesIO()
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            for name, frame in sheets.items():
                _fill(book, book.add_worksheet(name), frame)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # The OSError inside, for the caller to explain.
        finally:
            for sheet in book.worksheets():
                sheet.row_data_fh.close()
    file.write(packed.getbuffer())


def _fill(book: Any, sheet: Any, frame: pl.DataFrame) -> None:
    cells = [_readable(name, dtype) for name, dtype in frame.schema.items()]
    for index, column in enumerate(frame.head(1000).select(cells)):
        widest = column.str.len_chars().max() if column.dtype == pl.String else None
        sheet.set_column(index, index, min(_WIDEST_COLUMN, max(int(str(widest or 9)), len(column.name)) + 3))
    bold = book.add_format({"bold": True})
    for index, name in enumerate(frame.columns):
        _write_text(sheet, 0, index, name, bold)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, frame.height, frame.width - 1)
    rows = (row for part in slices(frame, 5_000) for row in part.select(cells).iter_rows())
    for number, row in enumerate(rows, start=1):
        for index, value in enumerate(row):
            if isinstance(value, str):
                _write_text(sheet, number, index, value)
            elif isinstance(value, float) and not math.isfinite(value):
                sheet.write_string(number, index, str(value))
            else:
                sheet.write(number, index, value)


def _readable(name: str, dtype: pl.DataType) -> pl.Expr:
    if isinstance(dtype, pl.List):
        return pl.col(name).cast(pl.List(pl.String)).list.join(", " if name == "cells" else " + ")
    return pl.col(name) if dtype.is_numeric() or dtype == pl.Boolean else pl.col(name).cast(pl.String)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    if len(text) > _CELL_CHARACTERS:
        raise PunnetError(
            f"A sheet's cell holds {_CELL_CHARACTERS:,} characters, not {len(text):,}. Write CSV instead."
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take such text for its own markup, and copy it into the file unescaped.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text, style)
