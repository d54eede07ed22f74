"""The display of one set's whole table and its tests."""

from punnet.model.findings import Findings
from punnet.writing.display import wording
from punnet.writing.display.columns import basket_count, extras, plain
from punnet.writing.display.page import Column, Line, Page, Row, Section

_MOST_CELLS = 64
_DIRECTIONS = {"positive": "together", "negative": "apart"}


def contingency_page(findings: Findings) -> Page:
    cells, tables = findings.frame, findings.tables
    title = "Every combination, against what independent items would give"
    if cells.height > _MOST_CELLS:
        title = "The combinations furthest from what independent items would give"
        cells = cells.sort("contribution", descending=True, nulls_last=True, maintain_order=True).head(_MOST_CELLS)
    columns = [
        Column("combination", lambda row: wording.cell_name(row["present"], row["absent"]), numeric=False),
        basket_count(findings, "observed"),
        plain("expected"),
        Column("as often", lambda row: wording.times(row["interest"])),
        plain("contribution"),
        *extras(findings, ()),
    ]
    sections = [Section(title, columns, [Line(row) for row in cells.to_dicts()])]
    tests = [
        plain("test", numeric=False),
        plain("statistic"),
        plain("degrees_of_freedom", "df"),
        Column("p", lambda row: wording.p_value(row["log_p"])),
        Column("direction", lambda row: _direction(row, is_pair="confidences" in tables), numeric=False),
    ]
    sections.append(Section("Tests", tests, [Line(row) for row in tables["tests"].to_dicts()]))
    legend = [
        "Contribution is a combination's part of chi-squared.",
    ]
    if "confidences" in tables:
        confidences = [
            plain("given", numeric=False),
            plain("then", numeric=False),
            Column("confidence", _confidence),
        ]
        sections.append(Section("Confidences", confidences, [Line(row) for row in tables["confidences"].to_dicts()]))
    if (phi := findings.parameters.get("phi")) is not None:
        legend.insert(0, f"The two items' correlation, phi, is {wording.number(phi)}.")
    return Page(sections, legend, findings.frame.height - cells.height)


def _direction(row: Row, is_pair: bool) -> str:
    """For a larger set it is the sign of an interaction, which "together" would misname."""
    return (_DIRECTIONS.get(row["direction"]) if is_pair else row["direction"]) or "-"


def _confidence(row: Row) -> str:
    return "-" if row["confidence"] is None else wording.percent(row["confidence"])
