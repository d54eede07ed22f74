"""What rules and dependencies have to offer a basket, best first, and what they rule out."""

from typing import NamedTuple

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.kernels.recommending import Bars, Lists
from punnet.mining.applying.matching import as_id_lists
from punnet.model.findings import Findings
from punnet.model.labels import Labels
from punnet.model.rows import Counts, Floats, Ids, as_ids, offsets_of


class Offers(NamedTuple):
    """Offer i suggests `items[i]` on the condition `owners[i]`. The other arrays have a row a condition."""

    conditions: Lists
    findings: Counts
    """The row of the result that it comes from."""
    scores: Floats
    owners: Ids
    items: Ids


def offers_of(findings: Findings, labels: Labels) -> Offers:
    """By falling score, then falling count, then the shorter condition, then the item's label."""
    offers = (_of_rules if findings.kind == "rules" else _of_pairs)(findings.frame, labels)
    counts = findings.frame["count"].to_numpy()[offers.findings]
    simplest = np.diff(offers.conditions.offsets) << 32
    keys = pl.DataFrame(
        {
            "score": offers.scores[offers.owners],
            "count": counts[offers.owners],
            "rest": simplest[offers.owners] | offers.items,
        }
    )
    order = keys.select(pl.arg_sort_by(keys.columns, descending=[True, True, False], maintain_order=True)).to_series()
    return offers._replace(owners=offers.owners[order.to_numpy()], items=offers.items[order.to_numpy()])


def _of_rules(frame: pl.DataFrame, labels: Labels) -> Offers:
    """Each item of a consequent is at least as likely as the whole of it."""
    rules, consequents = np.arange(frame.height), as_id_lists(frame["consequent"], labels)
    owners = as_ids(np.repeat(rules, np.diff(consequents.offsets)))
    antecedents = as_id_lists(frame["antecedent"], labels)
    return Offers(antecedents, rules, frame["confidence"].to_numpy(), owners, consequents.items)


def _of_pairs(frame: pl.DataFrame, labels: Labels) -> Offers:
    """Each item of a pair that goes together leads to the other, with the confidence that the cells give."""
    rows, pairs = _pairs(frame, labels, "positive")
    tables = frame["cells"].gather(rows)
    if tables.dtype != pl.List(pl.Int64) or not tables.list.len().eq_missing(4).all():
        raise PunnetError("This result is damaged (a pair's cells are not four counts). Make it again.")
    cells = tables.list.to_array(4).to_numpy().reshape(-1, 4)
    scores = cells[:, 3:] / np.maximum(1, cells[:, 1:3] + cells[:, 3:])
    conditions = Lists(np.arange(pairs.size + 1), as_ids(pairs.ravel()))
    owners = np.arange(pairs.size, dtype=np.int32)
    return Offers(conditions, rows.repeat(2), scores.ravel(), owners, as_ids(pairs[:, ::-1].ravel()))


def _pairs(frame: pl.DataFrame, labels: Labels, direction: str) -> tuple[Counts, Ids]:
    rows = np.flatnonzero(((frame["items"].list.len() == 2) & (frame["direction"] == direction)).to_numpy())
    return rows, as_id_lists(frame["items"].gather(rows), labels).items.reshape(-1, 2)


def bars_of(findings: Findings, labels: Labels) -> Bars:
    pairs = np.empty((0, 2), np.int32)
    if findings.kind == "dependencies":
        _, pairs = _pairs(findings.frame, labels, "negative")
    offsets = offsets_of(np.bincount(pairs.ravel(), minlength=len(labels)))
    apart = Lists(offsets, as_ids(pairs[:, ::-1].ravel()[np.argsort(pairs.ravel())]))
    # Labels ascend, so the values of a table's column are neighbours.
    runs = np.arange(len(labels))
    if labels.columns is not None:
        runs = labels.columns.fill_null(labels.names.cast(pl.String)).rle_id().to_numpy()
    return Bars(as_ids(np.searchsorted(runs, runs)), as_ids(np.searchsorted(runs, runs, "right")), apart)
