"""The display of dependencies: what goes together, what keeps apart, and larger sets."""

import polars as pl

from punnet.model.findings import Findings
from punnet.words import counted, listed
from punnet.writing.display import wording
from punnet.writing.display.columns import basket_count, extras, p_column, plain
from punnet.writing.display.folding import Fold, Twins, find_twins, fold_pairs, heirs_of, split_heirs
from punnet.writing.display.page import Column, Line, Page, Row, Section
from punnet.writing.display.ranking import POOL, best_rows, is_ranked_by_user, rows_to_show, title
from punnet.writing.display.tables import columns_page, target_page

_PAIR_SECTIONS = {"positive": ("Together", 8), "negative": ("Apart", 6)}
_LARGER_SETS_SHOWN = 4
# One item that was on sale for a short while keeps apart from everything, and would fill the section.
_APART_ROWS_AN_ITEM = 2
_IS_PAIR = pl.col("items").list.len() == 2


def dependencies_page(findings: Findings) -> Page:
    frame = findings.frame
    if frame.is_empty():
        return Page([Section("No dependencies found.")])
    if findings.parameters.get("of") == "columns":
        return columns_page(findings)
    if "base_rate" in frame.columns:
        return target_page(findings)
    sections: list[Section] = []
    n_shown = 0
    twins = find_twins(frame.head(POOL).filter(_IS_PAIR, direction="positive").to_dicts())
    for direction, (name, usual) in _PAIR_SECTIONS.items():
        pairs = frame.filter(_IS_PAIR, direction=direction)
        if pairs.is_empty():
            sections += [] if _selects_rows(findings) else [Section(f"{name}: no pairs found.")]
            continue
        own, heirs = split_heirs(pairs)
        if is_ranked_by_user(findings):
            folds = [Fold(row, row["items"]) for row in best_rows(findings, own, rows_to_show(findings, usual))]
        else:
            folds = _folds(best_rows(findings, own, POOL), usual, twins)
        inherited = [heirs_of(fold.rows, heirs) for fold in folds]
        lines = [Line(fold.lead, _remarks(fold, its)) for fold, its in zip(folds, inherited, strict=True)]
        sections.append(Section(title(findings, name, pairs.height, "pair"), _pair_columns(findings), lines))
        n_shown += sum(len(fold.rows) for fold in folds) + sum(map(len, inherited))
    legend = [_example(findings, line.row) for section in sections for line in section.lines[:1]][:1]
    if not (larger := frame.filter(~_IS_PAIR)).is_empty():
        sections.append(_larger_section(findings, larger))
        n_shown += len(sections[-1].lines)
    return Page(sections, [*legend, wording.meaning_of_p(findings.parameters)], frame.height - n_shown)


def _selects_rows(findings: Findings) -> bool:
    """Whether a section may be empty because of what was asked, not of what is there."""
    options = ("direction", "min_lift", "top", "filtered")
    return any(map(findings.parameters.get, options)) or (findings.parameters.get("min_size") or 0) > 2


def _folds(pool: list[Row], most: int, twins: Twins) -> list[Fold]:
    if pool[0]["direction"] == "negative":
        varied = fold_pairs(pool, most, twins, _APART_ROWS_AN_ITEM)
        if len(varied) == most:
            return varied
    return fold_pairs(pool, most, twins)


def _pair_columns(findings: Findings) -> list[Column]:
    return [
        Column("items", wording.pair_name, numeric=False),
        basket_count(findings),
        plain("expected"),
        Column("as often", lambda row: wording.times(row["lift"])),
        p_column(findings),
        *extras(findings, ("count", "expected", "lift")),
    ]


def _remarks(fold: Fold, heirs: pl.DataFrame) -> list[str]:
    remarks = []
    if source := fold.lead.get("inherited_from"):
        remarks.append(f"follows from {wording.joined(source)}")
    if fold.inside:
        remarks.append(wording.clique(fold.members, fold.lead["direction"]))
    if fold.alike:
        remarks.append(wording.some_pairs(len(fold.alike), "similar", fold.alike[0]))
    if fold.crowd:
        more = counted(sum(map(len, fold.crowd.values())), "more pair")
        remarks.append(f"{more} with {listed(list(fold.crowd), 'or', most=3)}")
    if heirs.height:
        verb = "explains" if len(fold.rows) == 1 else "together these explain"
        remarks.append(f"{verb} {wording.some_pairs(heirs.height, 'narrower', heirs.row(0, named=True))}")
    return remarks


def _larger_section(findings: Findings, larger: pl.DataFrame) -> Section:
    noun = wording.basket_noun(findings.parameters)
    rows = best_rows(findings, larger, rows_to_show(findings, _LARGER_SETS_SHOWN))
    columns = [plain("items", numeric=False), p_column(findings), *extras(findings, ())]
    lines = [Line(row, [wording.major_cell(row, noun)]) for row in rows]
    return Section(title(findings, "Linked only as a whole", larger.height, "larger set"), columns, lines)


def _example(findings: Findings, row: Row) -> str:
    seen = wording.against_expected(row["count"], row["expected"], wording.basket_noun(findings.parameters))
    return f"To read the first: {wording.joined(row['items'])} meet in {seen}."
