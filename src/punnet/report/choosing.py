"""Which rows of a large result go into the page."""

import polars as pl

from punnet.model.findings import Findings
from punnet.writing.display.page import Row
from punnet.writing.display.ranking import best_rows, is_ranked_by_user

MOST_ROWS = 4_000
_BEST_OF_THEIR_SORT = 2_500
_IS_PAIR = pl.col("items").list.len() == 2


def choose_rows(findings: Findings) -> tuple[list[Row], str]:
    """At most `MOST_ROWS` rows, best first, and words for how they were chosen."""
    frame = findings.frame
    if frame.height <= MOST_ROWS or "direction" not in frame.columns or is_ranked_by_user(findings):
        is_counted = findings.kind in ("itemsets", "rules") and not is_ranked_by_user(findings)
        return best_rows(findings, frame, MOST_ROWS), "the commonest" if is_counted else "the first in order"
    candidates = pl.concat([_best_of_each_sort(frame), _best_of_each_item(frame)])
    chosen = candidates.unique(maintain_order=True).head(MOST_ROWS).sort()
    return list(frame[chosen].to_dicts()), "the surest of each direction, and each item's surest pairs"


def _best_of_each_sort(frame: pl.DataFrame) -> pl.Series:
    """Pairs that keep apart are far less sure than those that go together, and would all be cut."""
    stride = pl.when(~_IS_PAIR).then(6).when(pl.col("direction") == "negative").then(2).otherwise(1)
    if "inherited_from" in frame.columns:
        stride += 6 * pl.col("inherited_from").is_not_null()
    places = frame.select(stride=stride).with_row_index()
    turn = pl.col("stride") * pl.int_range(1, pl.len() + 1).over("stride")
    return places.bottom_k(_BEST_OF_THEIR_SORT, by=[turn, "index"])["index"]


def _best_of_each_item(frame: pl.DataFrame) -> pl.Series:
    """Every item's best pair before any item's second."""
    ends = frame.select("items", "direction").with_row_index().filter(_IS_PAIR).explode("items")
    turn = pl.int_range(pl.len()).over("items", "direction")
    return ends.with_columns(turn=turn).bottom_k(2 * MOST_ROWS, by=["turn", "index"]).sort("turn", "index")["index"]
