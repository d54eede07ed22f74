"""The page's table of findings: its columns, their filters, and the lines of its download."""

import io
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from punnet.model.findings import Findings
from punnet.report.figures.style import Json
from punnet.writing.display import wording
from punnet.writing.display.columns import basket_count, extras, p_column, plain
from punnet.writing.display.page import Column, Row
from punnet.writing.display.printable import printable
from punnet.writing.lines import write_csv

_FIELD_OF_EXTRA = {"customers": "n_customers", "extra value": "extra_value", "periods": "periods_held"}


def columns_of(findings: Findings) -> dict[str, Column]:
    """The columns beside each finding's name, by the field that they sort by."""
    names = findings.frame.columns
    columns = {
        "target": plain("target", "outcome", numeric=False),
        "condition_count": basket_count(findings, "condition_count"),
        "count": plain("count", "with outcome") if "target" in names else basket_count(findings),
        "expected": plain("expected"),
        "support": Column("support", _share("support")),
        "confidence": Column("confidence", _share("confidence")),
        "rate": Column("rate", _share("rate")),
        "base_rate": Column("overall", _share("base_rate")),
        "lift": Column("lift", lambda row: wording.times(row["lift"])),
        "log_p": p_column(findings),
    }
    columns = {field: column for field, column in columns.items() if field in names or field == "support"}
    return columns | {_FIELD_OF_EXTRA.get(extra.title, extra.title): extra for extra in extras(findings, columns)}


def _share(field: str) -> Callable[[Row], str]:
    return lambda row: wording.percent(row[field])


def headings(columns: dict[str, Column]) -> list[Json]:
    return [{"field": field, "title": c.title, "numeric": c.numeric} for field, c in columns.items()]


def cells_of(row: Row, columns: dict[str, Column]) -> Json:
    """What a row shows in each column, and what it is sorted and filtered by."""
    return {
        "cells": [printable(column.cell(row)) for column in columns.values()],
        "values": [_sortable(row[field]) for field in columns],
    }


def _sortable(value: Any) -> Any:
    if isinstance(value, float):
        return None if math.isnan(value) else max(-1e308, min(value, 1e308))
    return value if value is None or isinstance(value, int) else wording.any_value(value)


def csv_lines(findings: Findings, rows: Sequence[Row]) -> list[str]:
    """A header and a line a row, with items as readable text. The CSV writer disarms formulas."""
    fields = [name for name in findings.frame.columns if name != "cells"]
    frame = pl.DataFrame({name: [_as_field(row[name]) for row in rows] for name in fields})
    file = io.BytesIO()
    write_csv(replace(findings, frame=frame.rename(printable)), file)
    return file.getvalue().decode().split("\n")[:-1]


def _as_field(value: Any) -> Any:
    return printable(wording.any_value(value)) if isinstance(value, list | str) else value
