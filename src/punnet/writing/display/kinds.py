"""Which display each kind of result gets."""

from collections.abc import Callable

import polars as pl

from punnet.model.findings import Findings
from punnet.words import counted
from punnet.writing.display.applied import evaluation_page, recommendations_page
from punnet.writing.display.changes import changes_page
from punnet.writing.display.columns import plain
from punnet.writing.display.contingency import contingency_page
from punnet.writing.display.dependencies import dependencies_page
from punnet.writing.display.frequent import itemsets_page, rules_page
from punnet.writing.display.page import Column, Line, Page, Section
from punnet.writing.display.ranking import rows_to_show

_PAGES: dict[str, Callable[[Findings], Page]] = {
    "changes": changes_page,
    "contingency": contingency_page,
    "dependencies": dependencies_page,
    "evaluation": evaluation_page,
    "itemsets": itemsets_page,
    "recommendations": recommendations_page,
    "rules": rules_page,
}


def page_of(findings: Findings) -> Page:
    return _PAGES.get(findings.kind, _first_rows_page)(findings)


def _first_rows_page(findings: Findings) -> Page:
    frame = findings.frame
    columns = [_as_it_is(name, dtype) for name, dtype in frame.schema.items()]
    lines = [Line(row) for row in frame.head(rows_to_show(findings)).to_dicts()]
    title = f"{findings.kind.capitalize()}: {counted(frame.height, 'row')}"
    return Page([Section(title, columns, lines)], n_hidden=frame.height - len(lines))


def _as_it_is(name: str, dtype: pl.DataType) -> Column:
    """Nothing says how many digits of an unknown column matter, so it keeps many."""
    if dtype.is_float():
        return Column(name, lambda row: "-" if row[name] is None else f"{row[name]:.6g}")
    return plain(name, numeric=dtype.is_numeric())
