"""In how many of a stream's periods each rule held."""

from dataclasses import replace

import numpy as np
import polars as pl

from punnet.mining.applying.matching import id_column
from punnet.mining.dependence.listed import Lister, distinct_rows, split_by_size
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings, least_share
from punnet.model.labels import Labels
from punnet.model.rows import Counts, Ids, as_ids, make_rows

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
    ids, sizes = split_by_size(sets)
    lister = Lister(marked, as_ids(np.append(ids, period_items)), threads)
    counts: Counts = np.tile(lister.item_counts[period_items], (len(sets), 1))
    for rows, same_size in sizes:
        distinct, back = distinct_rows(np.sort(same_size, axis=1))
        dated = np.column_stack([distinct.repeat(len(period_items), axis=0), np.tile(period_items, len(distinct))])
        counts[rows] = lister.count(dated).reshape(len(distinct), -1)[back]
    return counts
