"""The display of a comparison: pairs that drew closer or drifted apart, and items that came or went."""

from punnet.model.findings import Findings
from punnet.words import counted, listed
from punnet.writing.display import wording
from punnet.writing.display.columns import extras, p_column, plain
from punnet.writing.display.page import Column, Line, Page, Row, Section
from punnet.writing.display.ranking import best_rows, rows_to_show, title

_SECTIONS = {"positive": "More together than before", "negative": "Less together than before"}
_SHOWN = ("old_count", "new_count", "old_lift", "new_lift")


def changes_page(findings: Findings) -> Page:
    columns = [
        plain("items", numeric=False),
        Column("baskets", lambda row: f"{row['old_count']:,} -> {row['new_count']:,}"),
        Column("as often", lambda row: f"{wording.times(row['old_lift'])} -> {wording.times(row['new_lift'])}"),
        p_column(findings),
        *extras(findings, _SHOWN),
    ]
    sections = []
    for direction, name in _SECTIONS.items():
        if not (pairs := findings.frame.filter(direction=direction)).is_empty():
            lines = [Line(row) for row in best_rows(findings, pairs, rows_to_show(findings, 8))]
            sections.append(Section(title(findings, name, pairs.height, "pair"), columns, lines))
    legend = [_example(sections[0].lines[0].row), wording.meaning_of_p(findings.parameters)] if sections else []
    n_hidden = findings.frame.height - sum(len(section.lines) for section in sections)
    return Page([*(sections or [Section("No pair changed.")]), *_came_and_went(findings)], legend, n_hidden)


def _came_and_went(findings: Findings) -> list[Section]:
    sections = []
    for table, side in (("new_items", "new"), ("delisted_items", "old")):
        if items := findings.tables[table]["item"].to_list():
            heading = f"{counted(len(items), 'item')} only in the {side} baskets"
            sections.append(Section(f"{heading}: {listed(items, most=5)}."))
    return sections


def _example(row: Row) -> str:
    before, now = (wording.against_expected(row[f"{side}_count"], row[f"{side}_expected"]) for side in ("old", "new"))
    return f"To read the first: {wording.joined(row['items'])} met in {before}; now in {now}."
