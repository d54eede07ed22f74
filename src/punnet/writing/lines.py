"""CSV and JSON Lines: a line a row."""

import io
from typing import BinaryIO

import polars as pl

from punnet.model.findings import Findings
from punnet.writing.slices import slices

# A spreadsheet takes a cell that starts so for a formula, unless an apostrophe comes first.
_FORMULA_START = r"^([\t\r\n]|\s*[=+\-@])"


def write_csv(findings: Findings, file: BinaryIO) -> None:
    frame = findings.frame
    cells = [_as_cell(name, dtype) for name, dtype in frame.schema.items()]
    header = pl.DataFrame([frame.columns], orient="row").select(_never_formula(pl.all()))
    file.write(header.write_csv(include_header=False).encode())
    for part in slices(frame):
        # Through memory, so that a failed write is an OSError of Python's own with its cause.
        buffer = io.BytesIO()
        part.select(cells).write_csv(buffer, include_header=False)
        file.write(buffer.getbuffer())


def write_jsonl(findings: Findings, file: BinaryIO) -> None:
    """JSON has no infinity and no NaN: Polars writes null for them."""
    for part in slices(findings.frame):
        buffer = io.BytesIO()
        part.write_ndjson(buffer)
        file.write(buffer.getbuffer())


def _as_cell(name: str, dtype: pl.DataType) -> pl.Expr:
    column = pl.col(name)
    if isinstance(dtype, pl.List):
        return pl.concat_str(pl.lit("["), _json_elements(column, dtype).list.join(","), pl.lit("]")).alias(name)
    if dtype in (pl.String, pl.Enum, pl.Categorical):
        return _never_formula(column.cast(pl.String))
    return column


def _json_elements(lists: pl.Expr, dtype: pl.List) -> pl.Expr:
    if isinstance(dtype.inner, pl.Enum):
        # Quote each label once, however many rows hold it.
        quoted = pl.Enum(pl.select(_json(pl.lit(dtype.inner.categories))).to_series())
        return lists.list.eval(pl.element().to_physical().cat.to(quoted).cast(pl.String))
    if dtype.inner.is_integer():
        return lists.cast(pl.List(pl.String))
    return lists.list.eval(_json(pl.element()))


def _json(values: pl.Expr) -> pl.Expr:
    return pl.struct(v=values).struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")


def _never_formula(text: pl.Expr) -> pl.Expr:
    return text.str.replace(_FORMULA_START, "'$1")
