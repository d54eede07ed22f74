"""The displays of recommendations and of an evaluation."""

import math

import polars as pl

from punnet.model.findings import Findings
from punnet.words import counted, listed
from punnet.writing.display import wording
from punnet.writing.display.columns import extras, plain
from punnet.writing.display.page import Column, Line, Page, Row, Section
from punnet.writing.display.ranking import rows_to_show

_EACH_SECTION = 10
_VERDICTS = {
    "Held": pl.col("held"),
    "Did not hold": ~pl.col("held") & (pl.col("absent").list.len() == 0),
    "With an item absent from the new data": pl.col("absent").list.len() > 0,
    "Could not be rechecked": pl.col("held").is_null(),
}


def recommendations_page(findings: Findings) -> Page:
    frame = findings.frame
    if frame.is_empty():
        return Page([Section("Nothing to suggest.")])
    single = findings.n_baskets == 1
    rows = frame.head(min(frame.height, 1000) if single else rows_to_show(findings)).to_dicts()
    keys = [] if single else [name for name in frame.columns if name.startswith("basket")]
    columns = [
        *map(_as_text, keys),
        plain("rank"),
        *(_as_text(name) for name in ("item", "code") if name in frame),
        Column("score", lambda row: wording.percent(row["score"])),
        plain("because", "because of", numeric=False),
        Column("lift", lambda row: wording.times(row["lift"])),
        *extras(findings, ()),
    ]
    first = rows[0]
    legend = (
        f"To read the first: {wording.percent(first['score'])} of the baskets with "
        f"{wording.joined(first['because'])} also had {first['item']} ({first['count']:,} of them)."
    )
    title = f"{counted(frame.height, 'suggestion')}, likeliest first"
    return Page([Section(title, columns, [Line(row) for row in rows])], [legend], frame.height - len(rows))


def _as_text(name: str) -> Column:
    return Column(name, lambda row: "-" if row[name] is None else str(row[name]), numeric=False)


def evaluation_page(findings: Findings) -> Page:
    frame, sections = findings.frame, []
    columns = [Column("finding", _name, numeric=False), *_figures(frame), *extras(findings, ())]
    for title, belongs in _VERDICTS.items():
        if not (part := frame.filter(belongs)).is_empty():
            # Itemsets and rules may be in the order of their search.
            if "old_support" in part and not findings.parameters.get("sort"):
                best = part.sort("old_count", descending=True, maintain_order=True).head(_EACH_SECTION)
            else:
                best = part.head(_EACH_SECTION)
            lines = [Line(row, _remarks(row)) for row in best.to_dicts()]
            sections.append(Section(f"{title}: {part.height:,} of {frame.height:,}", columns, lines))
    if not sections:
        return Page([Section("Nothing to recheck.")])
    n_hidden = frame.height - sum(len(section.lines) for section in sections)
    return Page(sections, ["Figures read old -> new."], n_hidden)


def _name(row: Row) -> str:
    if "antecedent" in row:
        return wording.rule_name(row)
    if "target" in row:
        conditions = [item for item in row["items"] if item != row["target"]]
        return wording.rule_name({"antecedent": conditions, "consequent": [row["target"]]})
    is_apart = row.get("old_direction") == "negative" and len(row["items"]) == 2
    return wording.joined(row["items"], " vs " if is_apart else " + ")


def _figures(frame: pl.DataFrame) -> list[Column]:
    spellings = {
        **dict.fromkeys(("support", "confidence", "rate"), wording.percent),
        **({} if "old_support" in frame else {"count": wording.any_value}),
        **({} if "old_rate" in frame else {"lift": wording.times}),
        "cramers_v": wording.number,
    }

    def change(name: str) -> Column:
        def cell(row: Row) -> str:
            old, new = row[f"old_{name}"], row[f"new_{name}"]
            return f"{spellings[name](old)} -> {'-' if new is None else spellings[name](new)}"

        return Column(name.replace("cramers_v", "Cramer's V"), cell)

    columns = [change(name) for name in spellings if f"old_{name}" in frame]
    return [*columns, Column("new p", _new_p)] if "new_p_adjusted" in frame else columns


def _new_p(row: Row) -> str:
    p = row["new_p_adjusted"]
    return "<1e-300" if p is not None and p < 1e-300 else wording.p_value(p and math.log(p))


def _remarks(row: Row) -> list[str]:
    if row["absent"]:
        return [f"absent: {listed(row['absent'], most=8)}"]
    turned = row.get("new_direction") not in (None, row.get("old_direction"))
    return ["now leans the other way"] if turned else []
