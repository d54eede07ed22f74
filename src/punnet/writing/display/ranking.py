"""Which rows people see first."""

from dataclasses import replace

import polars as pl

from punnet.model.findings import Findings
from punnet.model.order import best_first
from punnet.words import counted
from punnet.writing.display.page import Row

POOL = 3_000
"""Folding looks at this many of the best rows, so that its cost does not grow with the result."""
_MOST_SHOWN = 1_000
_KEPT_IN_SEARCH_ORDER = ("itemsets", "rules")


def is_ranked_by_user(findings: Findings) -> bool:
    return any(findings.parameters.get(option) for option in ("sort", "top"))


def rows_to_show(findings: Findings, usual: int = 20) -> int:
    """Whoever asks for the top 50 wants to see 50."""
    return min(findings.parameters.get("top") or usual, _MOST_SHOWN)


def best_rows(findings: Findings, frame: pl.DataFrame, count: int) -> list[Row]:
    """The best rows of `frame`, which is all or part of the result's."""
    return list((best_first(frame, count) if _needs_sorting(findings) else frame.head(count)).to_dicts())


def in_reading_order(findings: Findings) -> Findings:
    """The whole result, best first."""
    return replace(findings, frame=best_first(findings.frame)) if _needs_sorting(findings) else findings


def title(findings: Findings, name: str, count: int, noun: str) -> str:
    """Together: 37 pairs, surest first."""
    best = "commonest" if findings.kind in _KEPT_IN_SEARCH_ORDER else "surest"
    order = f"by {sort}" if (sort := findings.parameters.get("sort")) else f"{best} first"
    return f"{name and f'{name}: '}{counted(count, noun)}" + (f", {order}" if count > 1 else "")


def _needs_sorting(findings: Findings) -> bool:
    return findings.kind in _KEPT_IN_SEARCH_ORDER and not is_ranked_by_user(findings)
