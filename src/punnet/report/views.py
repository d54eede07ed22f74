"""One result as the data that the page's script shows."""

from collections import Counter
from typing import TYPE_CHECKING

import polars as pl

from punnet.model.findings import Findings
from punnet.report import pictures
from punnet.report.catalogue import EVERYTHING
from punnet.report.choosing import MOST_ROWS
from punnet.report.contents import Contents, has_item_sets
from punnet.report.entries import APART, TOGETHER, WHOLE, key_of
from punnet.report.figures.style import Json
from punnet.report.listing import cells_of, columns_of, csv_lines, headings
from punnet.words import counted
from punnet.writing.display import wording
from punnet.writing.display.columns import extras, plain
from punnet.writing.display.kinds import page_of
from punnet.writing.display.page import Line, Page, Section
from punnet.writing.display.printable import printable

if TYPE_CHECKING:
    from punnet.report.history import History

_TABS = {"dependencies": "Together and apart", "target": "Conditions"}
_MOST_HEADLINES = 6
_SELECTIONS = ("direction", "containing", "min_lift", "min_size", "top", "filtered")
_RELATIONS = {TOGETHER: "Goes together", APART: "Keeps apart", WHOLE: "Only as a whole"}
_TARGET_RELATIONS = {TOGETHER: "More often", APART: "Less often", WHOLE: "Interacting"}
_MIRRORS = "Of a column with two values only one is tested, since the other mirrors it."
_MEANING_OF_CHANGE = "Positive means more together than before, and negative less, whatever the lifts themselves."
_MEANINGS = {
    "support": "Support is the share of all {noun}s that hold every item of a finding.",
    "confidence": "Confidence is the share of the {noun}s with the left side that also hold the right.",
    "lift": "Lift is how many times as often as expected the items meet: 1 is chance.",
    "extra_value": "Extra value is the spend on both items in the {noun}s above or below expectation.",
    "periods_held": "Periods counts those in which a rule met its thresholds.",
}


def view_of(findings: Findings, history: "History | None" = None) -> Json:
    page = page_of(findings)
    body = _explorable(findings, page, history) if has_item_sets(findings) else _tabular(findings, page)
    return {
        "tab": _TABS.get("target" if "target" in findings.frame.columns else findings.kind, findings.kind.capitalize()),
        "kind": findings.kind,
        "source": printable(
            " ".join([*findings.summary[:1], *[s for s in findings.summary if s.startswith("New: ")][:1]])
        ),
        "summary": [printable(sentence) for sentence in findings.summary],
        **body,
    }


def _explorable(findings: Findings, page: Page, history: "History | None") -> Json:
    contents = Contents(
        findings, [line.row for part in page.sections for line in part.lines[:_MOST_HEADLINES]], history
    )
    entries, columns = contents.entries, columns_of(findings)
    header, *lines = csv_lines(findings, [entry.row for entry in entries])
    rows = [
        {
            "name": printable(entry.name),
            "sentence": printable(entry.sentence),
            "remark": printable(entry.remark),
            "relation": entry.relation,
            "nodes": entry.nodes,
            "family": entry.family,
            "csv": line,
            "figures": pictures.details(contents, place),
            **cells_of(entry.row, columns),
        }
        for place, (entry, line) in enumerate(zip(entries, lines, strict=True))
    ]
    noun = wording.basket_noun(findings.parameters)
    meanings = [meaning.format(noun=noun) for field, meaning in _MEANINGS.items() if field in columns]
    if "log_p" in columns:
        meanings.append(wording.meaning_of_p(findings.parameters))
    return {
        "answer": [
            {
                "title": part.title,
                "headlines": [_headline(line, contents) for line in part.lines[:_MOST_HEADLINES]],
            }
            for part in page.sections
        ],
        "hint": _hint(contents, noun),
        "caution": _caution(findings) if entries else "",
        "leftOut": _left_out(findings, len(rows), contents.how_chosen),
        "meanings": meanings,
        "mirrors": _MIRRORS * (findings.kind == "dependencies" and "column" in findings.tables["items"]),
        "nothing": _nothing(findings, len(rows)),
        "relations": _TARGET_RELATIONS if "target" in columns else _RELATIONS,
        "columns": headings(columns),
        "csvHeader": header,
        "rows": rows,
        "nodes": _nodes(contents, noun),
        "isFlat": max(contents.catalogue.parents) <= EVERYTHING,
    }


def _headline(line: Line, contents: Contents) -> Json:
    place = contents.places[key_of(line.row)]
    entry = contents.entries[place]
    row, is_in_sentence = entry.row, entry.relation == WHOLE and "target" not in entry.row
    worth = [
        f"{column.title}: {column.cell(row)}"
        for column in extras(contents.findings, ())
        if column.cell(row) != wording.number(None)
    ]
    remarks = [*([] if is_in_sentence else line.remarks or [entry.remark]), " · ".join(worth)]
    return {"row": place, "remarks": [printable(remark) for remark in remarks if remark]}


def _hint(contents: Contents, noun: str) -> str:
    if not contents.entries:
        return f"That does not show that nothing is linked: a weak or rare link takes more {noun}s to be seen."
    over_time = ", and its course over time" if contents.courses else ""
    return f"Select any finding to see the counts behind it{over_time}."


def _caution(findings: Findings) -> str:
    if findings.kind == "itemsets":
        return "These are counts, not tests: popular items meet often by chance alone."
    if findings.kind == "rules" and findings.parameters.get("keep") != "significant":
        return "These rules were not tested against chance: doubt those with few cases or a lift near 1."
    return "A link says what occurs together, not what causes what."


def _nothing(findings: Findings, n_held: int) -> str:
    """What to say of an item that has no partner one way. Rules are not searched for both, and so say nothing."""
    if findings.kind != "dependencies":
        return ""
    is_selection = any(findings.parameters.get(option) for option in _SELECTIONS) or n_held < findings.frame.height
    return "Nothing on this page." if is_selection else "Nothing found."


def _left_out(findings: Findings, n_held: int, how_chosen: str) -> str:
    if not (n_left := findings.frame.height - n_held):
        return ""
    return (
        f"This page holds {n_held:,} of the {findings.frame.height:,} findings: {how_chosen}. "
        f"Its lists, pictures and download leave out the other {n_left:,}."
    )


def _nodes(contents: Contents, noun: str) -> list[Json]:
    catalogue, n_children = contents.catalogue, Counter(contents.catalogue.parents)
    nodes = []
    for node, (name, parent) in enumerate(zip(catalogue.names, catalogue.parents, strict=True)):
        places, facts = contents.under[node], catalogue.facts.get(node, {})
        is_drawn = node == EVERYTHING or (n_children[node] and len(places) > 1)
        drawings = pictures.overviews(contents, places, node) if is_drawn else {}
        nodes.append(
            {
                "name": name,
                "code": printable(str(facts.get("code") or "")),
                "parent": parent,
                "size": len(places),
                "seen": f"In {counted(facts['count'], noun)}." if facts else "",
                "figures": {kind: draw() for kind, draw in drawings.items()},
            }
        )
    return nodes


def _tabular(findings: Findings, page: Page) -> Json:
    """Any other result: its own display, then its rows as they are."""
    frame = findings.frame.head(MOST_ROWS)
    columns = {name: plain(name, numeric=dtype.is_numeric()) for name, dtype in frame.schema.items()}
    first = next(iter(columns))
    header, *lines = csv_lines(findings, held := frame.to_dicts())
    del columns[first]
    items = findings.tables.get("items", pl.DataFrame())
    codes = dict(items.select("item", "code").iter_rows()) if "code" in items and "items" in frame else {}
    rows = [
        {"name": printable(wording.any_value(row[first])), "nodes": [], "family": place, "csv": line}
        | {"codes": [printable(str(codes[item])) for item in row.get("items", ()) if codes.get(item)]}
        | cells_of(row, columns)
        for place, (row, line) in enumerate(zip(held, lines, strict=True))
    ]
    return {
        "answer": [{"title": printable(part.title), "table": _table(part)} for part in page.sections],
        "hint": "",
        "caution": " ".join(map(printable, page.legend)),
        "leftOut": _left_out(findings, len(rows), "the first in order"),
        "meanings": [_MEANING_OF_CHANGE] * (findings.kind == "changes"),
        "relations": {},
        "firstColumn": first,
        "columns": headings(columns),
        "csvHeader": header,
        "rows": rows,
        "nodes": [{"name": "", "parent": -1, "figures": pictures.of_whole_table(findings)}],
    }


def _table(section: Section) -> Json:
    return {
        "columns": [{"title": column.title, "numeric": column.numeric} for column in section.columns],
        "lines": [
            {"cells": list(map(printable, cells)), "remarks": list(map(printable, line.remarks))}
            for line, cells in zip(section.lines, section.cells(), strict=True)
        ],
    }
