"""Which items are tested. Their number sets every threshold."""

import numpy as np
import polars as pl

from punnet.mining.dependence.query import DependenceQuery
from punnet.model.labels import Labels, as_list
from punnet.model.rows import Counts, Flags
from punnet.words import counted, listed


def choose_items(labels: Labels, counts: Counts, n_baskets: int, query: DependenceQuery) -> tuple[Flags, list[str]]:
    """The items to test, and sentences on those left out."""
    least = query.least_count(n_baskets) or 0
    reasons = {
        "named in `excluding`": labels.matching(as_list(query.excluding), "excluding"),
        f"in fewer than {least:,} baskets": counts < least,
        # The 1998 algorithm, as printed, tests these too.
        "in every basket": (counts == n_baskets) & (not query.classic),
    }
    chosen, left_out = counts > 0, []
    for reason, applies in reasons.items():
        if n_items := int(np.count_nonzero(chosen & applies)):
            left_out.append(f"{counted(n_items, 'item')} {reason}")
        chosen &= ~applies
    notes = [f"Left out {listed(left_out)}."] if left_out else []
    if labels.columns is not None and query.of == "items":
        mirrors = _mirror_images(labels, counts, n_baskets, chosen, query)
        chosen[mirrors] = False
        if len(mirrors):
            notes.append("A column with two values is tested once, as its other value only mirrors the first.")
    return chosen, notes


def _mirror_images(labels: Labels, counts: Counts, n_baskets: int, chosen: Flags, query: DependenceQuery) -> Counts:
    """One value of each two-valued column: the commoner, unless the user asked about that one."""
    asked = np.zeros(len(labels), np.bool_)
    for option in ("containing", "target"):
        asked |= labels.matching(as_list(getattr(query, option)), option)
    values = pl.DataFrame({"id": np.arange(len(labels)), "column": labels.columns, "count": counts, "asked": asked})
    columns = values.filter(chosen).sort(~pl.col("asked"), "count", -pl.col("id")).group_by("column")
    two_valued = columns.agg(pl.col("id").last(), pl.col("count").sum(), pl.len()).filter(len=2, count=n_baskets)
    return two_valued["id"].to_numpy()
