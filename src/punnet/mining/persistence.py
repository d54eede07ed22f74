"""In how many of a stream's periods each rule held."""

from dataclasses import replace

import numpy as np
import polars as pl

from punnet.mining.applying.matching import id_column
from punnet.mining.dependence.listed import count_listed
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings, least_share
from punnet.model.labels import Labels
from punnet.model.rows import Counts, Ids, make_rows

_MOST_LISTS = 1 << 20


def with_persistence(
    findings: Findings, baskets: Baskets, periods: Ids, totals: Counts, threads: int | None
) -> Findings:
    """Add `n_periods` and `periods_held` to rules. Row r of `baskets` is of period `periods[r]`.

    Only the periods whose `totals` are above 0 are counted.
    """
    rules, counted = findings.frame, np.flatnonzero(totals)
    held = np.zeros(rules.height, np.int64)
    if rules.height and len(counted):
        support = least_share(findings.parameters, findings.n_baskets) or 0
        confidence = findings.parameters.get("min_confidence") or 0
        marked, step = with_period_items(baskets, periods, len(totals)), max(1, _MOST_LISTS // len(counted))
        for start in range(0, rules.height, step):
            left, right = (
                id_column(rules[side].slice(start, step), baskets.labels) for side in ("antecedent", "consequent")
            )
            premises, wholes = (
                count_by_period(marked, sets, baskets.n_items + counted, threads)
                for sets in (left, left.list.concat(right))
            )
            meets = (wholes / totals[counted] >= support) & (wholes / np.maximum(premises, 1) >= confidence)
            held[start : start + step] = (meets & (wholes > 0)).sum(axis=1)
    n_periods = pl.repeat(len(counted), rules.height, dtype=pl.Int64, eager=True)
    return replace(findings, frame=rules.with_columns(n_periods=n_periods, periods_held=pl.Series(held)))


def with_period_items(baskets: Baskets, periods: Ids, n_periods: int) -> Baskets:
    """Each row's period as one more item, so that one pass counts a set in every period."""
    offsets, items, weights = baskets.rows
    rows = make_rows(
        offsets + np.arange(len(offsets)), np.insert(items, offsets[1:], baskets.n_items + periods), weights
    )
    return Baskets(rows, Labels(pl.int_range(baskets.n_items + n_periods, eager=True)))


def count_by_period(marked: Baskets, sets: pl.Series, period_items: Counts, threads: int | None) -> Counts:
    """Shape (sets, periods). Rules share many of their sets, and each is counted once."""
    sets = sets.list.sort().alias("set")
    distinct = sets.unique(maintain_order=True).to_frame().with_row_index()
    periods = pl.DataFrame({"period": period_items.astype(np.int32)})
    lists = distinct.join(periods, how="cross", maintain_order="left_right").select(pl.concat_list("set", "period"))
    counts = count_listed(marked, lists.to_series(), threads).reshape(distinct.height, -1)
    places = sets.to_frame().join(distinct, on="set", how="left", maintain_order="left")["index"]
    return counts.take(places.to_numpy(), axis=0)
