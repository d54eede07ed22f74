"""The display of dependencies: what goes together, what keeps apart, and larger sets."""

import polars as pl

from punnet.model.findings import Findings
from punnet.writing.display import wording
from punnet.writing.display.columns import extras, plain
from punnet.writing.display.folding import Cliques, Fold, heirs_of, split_heirs
from punnet.writing.display.page import Column, Line, Page, Row, Section
from punnet.writing.display.ranking import POOL, best_rows, is_ranked_by_user, order_in_words, rows_to_show

_PAIR_SECTIONS = {"positive": ("Together", 10), "negative": ("Apart", 6)}
_LARGER_SETS_SHOWN = 4


def dependencies_page(findings: Findings) -> Page:
    if findings.frame.is_empty():
        return Page([Section("No dependencies found.")])
    if findings.parameters.get("of") == "columns":
        return _columns_page(findings)
    is_pair = pl.col("items").list.len() == 2
    cliques, sections, n_shown = Cliques(), [], 0
    for direction in _PAIR_SECTIONS:
        pairs = findings.frame.filter(is_pair, direction=direction)
        if not pairs.is_empty() or not _selects_rows(findings):
            section, n_rows = _pairs_section(findings, pairs, direction, cliques)
            sections.append(section)
            n_shown += n_rows
    legend = [_example(findings, line.row) for section in sections for line in section.lines[:1]][:1]
    if not (larger := findings.frame.filter(~is_pair)).is_empty():
        sections.append(_larger_section(findings, larger))
        n_shown += len(sections[-1].lines)
    return Page(
        sections, [*legend, wording.meaning_of_p(findings.parameters)], findings.frame.height - n_shown
    )


def _selects_rows(findings: Findings) -> bool:
    """Whether an empty section may be empty because of what was asked, not of what is there."""
    options = ("direction", "min_lift", "top", "filtered")
    return any(map(findings.parameters.get, options)) or (findings.parameters.get("min_size") or 0) > 2


def _pairs_section(
    findings: Findings, pairs: pl.DataFrame, direction: str, cliques: Cliques
) -> tuple[Section, int]:
    """The section, and how many rows it shows or folds."""
    name, usual = _PAIR_SECTIONS[direction]
    if pairs.is_empty():
        return Section(f"{name}: no pairs found."), 0
    own, heirs = split_heirs(pairs)
    most = rows_to_show(findings, usual)
    if is_ranked_by_user(findings):
        folds = [Fold(row, row["items"]) for row in best_rows(findings, own, most)]
    else:
        folds = cliques.fold(best_rows(findings, own, POOL), most)
    lines, n_rows = [], 0
    for fold in folds:
        inherited = heirs_of(fold.rows, heirs)
        lines.append(Line(fold.lead, _remarks(fold, inherited)))
        n_rows += len(fold.rows) + inherited.height
    columns = [
        Column("items", _pair_name, numeric=False),
        plain("count", f"{wording.basket_noun(findings.parameters)}s"),
        plain("expected"),
        Column("as often", lambda row: wording.times(row["lift"])),
        _p_column(findings),
        *extras(findings, ("count", "expected", "lift", "log_p", "p_adjusted")),
    ]
    return Section(_title(findings, name, pairs.height, "pair"), columns, lines), n_rows


def _pair_name(row: Row) -> str:
    if row["direction"] == "positive":
        return wording.joined(row["items"])
    return wording.joined(row["items"], " vs ") + (" (substitutes)" if row.get("same_class") else "")


def _remarks(fold: Fold, heirs: pl.DataFrame) -> list[str]:
    remarks = []
    if source := fold.lead.get("inherited_from"):
        remarks.append(f"follows from {wording.joined(source)}")
    if fold.inside:
        relation = "with" if fold.lead["direction"] == "positive" else "apart from"
        others = wording.listed(fold.members[2:], most=4)
        remarks.append(f"and both {relation} {others} ({wording.counted(len(fold.inside), 'more pair')})")
    if fold.alike:
        remarks.append(f"{wording.counted(len(fold.alike), 'pair')} alike: {_examples(fold.alike)}")
    if heirs.height:
        remarks.append(
            f"explains {wording.counted(heirs.height, 'narrower pair')}: {_examples(heirs.head(2).to_dicts())}"
        )
    return remarks


def _examples(rows: list[Row]) -> str:
    return _pair_name(rows[0]) + (", ..." if len(rows) > 1 else "")


def _larger_section(findings: Findings, larger: pl.DataFrame) -> Section:
    noun = wording.basket_noun(findings.parameters)
    rows = best_rows(findings, larger, rows_to_show(findings, _LARGER_SETS_SHOWN))
    columns = [plain("items", numeric=False), _p_column(findings), *extras(findings, ("log_p", "p_adjusted"))]
    lines = [Line(row, [wording.major_cell(row, noun)]) for row in rows]
    return Section(_title(findings, "Only as a whole", larger.height, "larger set"), columns, lines)


def _columns_page(findings: Findings) -> Page:
    rows = best_rows(findings, findings.frame, rows_to_show(findings, 12))
    columns = [
        plain("items", "columns", numeric=False),
        Column("Cramer's V", lambda row: f"{row['cramers_v']:.2f}"),
        plain("chi2"),
        plain("degrees_of_freedom", "df"),
        _p_column(findings),
        *extras(findings, ("cramers_v", "chi2", "degrees_of_freedom", "log_p", "p_adjusted")),
    ]
    lines = [Line(row, [wording.major_cell(row, "row")]) for row in rows]
    legend = [
        "Cramer's V runs from 0 (unrelated) to 1 (one column gives the other).",
        "Under each pair are the two values that stand out most.",
        wording.meaning_of_p(findings.parameters),
    ]
    section = Section(_title(findings, "Related columns", findings.frame.height, "pair"), columns, lines)
    return Page([section], legend, findings.frame.height - len(rows))


def _p_column(findings: Findings) -> Column:
    return Column("p", lambda row: wording.adjusted_p(row, findings.parameters))


def _title(findings: Findings, name: str, count: int, noun: str) -> str:
    order = f", {order_in_words(findings, 'surest')}" if count > 1 else ""
    return f"{name}: {wording.counted(count, noun)}{order}"


def _example(findings: Findings, row: Row) -> str:
    seen = wording.against_expected(row["count"], row["expected"], wording.basket_noun(findings.parameters))
    return f"To read the first: {wording.listed(row['items'])} meet in {seen}."
