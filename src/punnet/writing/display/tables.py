"""The displays of dependencies that only a table has: between whole columns, and with a target."""

import polars as pl

from punnet.model.findings import Findings
from punnet.words import counted
from punnet.writing.display import wording
from punnet.writing.display.columns import extras, p_column, plain
from punnet.writing.display.page import Column, Line, Page, Row, Section
from punnet.writing.display.ranking import best_rows, rows_to_show, title

_ONE_CONDITION = pl.col("items").list.len() == 2
_TARGET_SECTIONS = {
    "More often": _ONE_CONDITION & (pl.col("direction") == "positive"),
    "Less often": _ONE_CONDITION & (pl.col("direction") == "negative"),
    "Conditions that interact": ~_ONE_CONDITION,
}


def columns_page(findings: Findings) -> Page:
    rows = best_rows(findings, findings.frame, rows_to_show(findings, 12))
    columns = [
        plain("items", "columns", numeric=False),
        Column("Cramer's V", lambda row: f"{row['cramers_v']:.2f}"),
        plain("chi2"),
        plain("degrees_of_freedom", "df"),
        p_column(findings),
        *extras(findings, ("cramers_v", "chi2", "degrees_of_freedom")),
    ]
    lines = [Line(row, [wording.major_cell(row, "row")]) for row in rows]
    legend = [
        "Cramer's V runs from 0 (unrelated) to 1 (one column gives the other).",
        "Under each pair are the two values that stand out most.",
        wording.meaning_of_p(findings.parameters),
    ]
    section = Section(title(findings, "Related columns", findings.frame.height, "pair"), columns, lines)
    return Page([section], legend, findings.frame.height - len(rows))


def target_page(findings: Findings) -> Page:
    noun, is_controlled = wording.basket_noun(findings.parameters), bool(findings.parameters.get("control"))
    columns = [
        Column("where", lambda row: wording.joined(_conditions(row)), numeric=False),
        plain("target", "outcome", numeric=False),
        plain("condition_count", f"{noun}s"),
        Column("rate", lambda row: wording.percent(row["rate"])),
        Column("overall", lambda row: wording.percent(row["base_rate"])),
        *[Column("expected", lambda row: wording.percent(wording.expected_rate(row)))] * is_controlled,
        p_column(findings),
        *extras(findings, ("condition_count", "rate", "base_rate")),
    ]
    sections = []
    for name, belongs in _TARGET_SECTIONS.items():
        if not (part := findings.frame.filter(belongs)).is_empty():
            lines = [Line(row, _interaction(row)) for row in best_rows(findings, part, rows_to_show(findings, 8))]
            sections.append(Section(title(findings, name, part.height, "finding"), columns, lines))
    first = sections[0].lines[0].row
    example = (
        f"To read the first: of the {counted(first['condition_count'], noun)} with "
        f"{wording.joined(_conditions(first))}, {wording.percent(first['rate'])} have {first['target']}, "
        f"against {wording.percent(first['base_rate'])} overall."
    )
    n_hidden = findings.frame.height - sum(len(section.lines) for section in sections)
    expected = "More and less mean against the expected rate, which allows for what was controlled."
    return Page(sections, [example, *[expected] * is_controlled, wording.meaning_of_p(findings.parameters)], n_hidden)


def _conditions(row: Row) -> list[object]:
    return [item for item in row["items"] if item != row["target"]]


def _interaction(row: Row) -> list[str]:
    if len(row["items"]) == 2:
        return []
    return [f"{'higher' if row['direction'] == 'positive' else 'lower'} than their separate effects would give"]
