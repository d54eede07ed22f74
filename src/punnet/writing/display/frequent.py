"""The displays of itemsets and rules."""

from itertools import islice

from punnet.model.findings import Findings
from punnet.writing.display import wording
from punnet.writing.display.columns import basket_count, extras, plain
from punnet.writing.display.folding import without_mirrors
from punnet.writing.display.page import Column, Line, Page, Row, Section
from punnet.writing.display.ranking import POOL, best_rows, is_ranked_by_user, rows_to_show, title

_SUPPORT = Column("support", lambda row: wording.percent(row["support"]))


def itemsets_page(findings: Findings) -> Page:
    rows = best_rows(findings, findings.frame, rows_to_show(findings))
    columns = [
        plain("items", numeric=False),
        basket_count(findings),
        _SUPPORT,
        *extras(findings, ("count", "support")),
    ]
    section = Section(_title(findings, "itemset"), columns, [Line(row) for row in rows])
    return Page([section], n_hidden=findings.frame.height - len(rows))


def rules_page(findings: Findings) -> Page:
    noun, most = wording.basket_noun(findings.parameters), rows_to_show(findings)
    pool = best_rows(findings, findings.frame, POOL)
    rows = [
        {**row, "both_ways": both} for row, both in islice(without_mirrors(pool, is_ranked_by_user(findings)), most)
    ]
    columns = [
        Column("rule", lambda row: wording.rule_name(row, row["both_ways"]), numeric=False),
        basket_count(findings),
        Column("confidence", _confidence),
        Column("lift", lambda row: f"{row['lift']:,.2f}"),
        *extras(findings, ("count", "confidence", "lift")),
    ]
    n_mirrors = sum(row["both_ways"] for row in rows)
    legend = [f"To read the first: {wording.rule_in_words(row, noun)}" for row in rows[:1]]
    if n_mirrors:
        legend.append("<=> is two rules, with the confidence from left to right and from right to left.")
    section = Section(_title(findings, "rule"), columns, [Line(row) for row in rows])
    return Page([section], legend, findings.frame.height - len(rows) - n_mirrors)


def _confidence(row: Row) -> str:
    forward = wording.percent(row["confidence"])
    return f"{forward} / {wording.percent(row['count'] / row['consequent_count'])}" if row["both_ways"] else forward


def _title(findings: Findings, noun: str) -> str:
    if findings.frame.is_empty():
        return f"No {noun}s found."
    return title(findings, "", findings.frame.height, noun)
