"""The findings of several groups as one result: one type of item, one order, one short summary."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs

from punnet.mining.dependence.frame import in_label_order, in_order
from punnet.mining.dependence.query import DependenceQuery
from punnet.mining.dependence.summary import guarantee, sets_of
from punnet.mining.itemsets.threshold import FIRST_LOOK, wants_best_supported
from punnet.model.findings import Findings
from punnet.model.labels import Labels, list_column
from punnet.model.order import ordered_and_cut
from punnet.model.query import Query
from punnet.words import counted, quoted

_ITEM_LISTS = ("items", "antecedent", "consequent", "major_present", "major_absent", "inherited_from")
_TARGET = cs.by_name("target", require_all=False)
_FIGURES_AND_PLURALS = re.compile(r"\d[\d,.]*|s\b")
# How the sentences start that describe one group's rows. They are told anew for the whole.
_RETOLD = ("Found ", "Tested ", "Kept the best ", "A first look", "The commonest item ", "Of ")


def joined(found: Mapping[str, Findings], query: Query) -> Findings:
    first, groups = next(iter(found.values())), pl.Series("group", list(found), pl.String)

    def stacked(frames: list[pl.DataFrame]) -> pl.DataFrame:
        owners = np.repeat(np.arange(len(frames)), [frame.height for frame in frames])
        return pl.concat(frames, how="diagonal_relaxed").insert_column(0, groups.cast(pl.Enum(groups))[owners])

    tables = {name: stacked([findings.tables[name] for findings in found.values()]) for name in first.tables}
    # A label may be in several groups, but whoever reads "items" counts on one row a label, in order.
    tables["group_items"] = tables["items"]
    tables["items"] = tables["items"].unique("item", keep="first", maintain_order=True).sort("item")
    # Naming the shared type costs as much as all its labels, so it is done once and not for each group.
    labels, lists = Labels(tables["items"]["item"]), cs.by_name(_ITEM_LISTS, require_all=False)
    every = stacked([_with_plain_items(findings.frame, labels) for findings in found.values()])
    every = every.with_columns(lists.cast(pl.List(labels.dtype)), _TARGET.cast(labels.dtype))
    frame, cut_notes = _in_order(every, query)
    totals = [findings.n_baskets for findings in found.values()]
    tables["groups"] = stacked([pl.DataFrame({"n_baskets": [total]}) for total in totals])

    parameters = _parameters(found) | {"top": query.top, "max_results": query.max_results}
    if frame.height < every.height and "complete_from" in parameters:
        parameters["complete_from"] = None
    summary = (_overview(first.kind, frame, tables, query), *_remarks(found), *cut_notes)
    return Findings(first.kind, frame, max(totals), parameters, summary, tables)


def _with_plain_items(frame: pl.DataFrame, labels: Labels) -> pl.DataFrame:
    """One group's rows, with items as text unless those of all groups are integers."""
    names = [name for name in _ITEM_LISTS if name in frame.columns]
    were_integers, lists = any(frame[name].explode().dtype.is_integer() for name in names[:1]), pl.col(names)
    frame = frame.with_columns(lists.cast(pl.List(labels.names.dtype)), _TARGET.cast(labels.names.dtype))
    if labels.names.dtype.is_integer() or not were_integers or frame.is_empty():
        return frame
    # As text, 10 comes before 9: the lists need sorting again, and the bits of each table with them.
    if "cells" in frame.columns:
        by_size = frame.with_row_index().with_columns(size=pl.col("items").list.len()).partition_by("size")
        frame = pl.concat(map(_with_cells_in_order, by_size)).sort("index").drop("index", "size")
    return frame.with_columns(lists.list.sort())


def _with_cells_in_order(frame: pl.DataFrame) -> pl.DataFrame:
    flat = frame["items"].explode().rank("dense").to_numpy(), frame["cells"].explode().to_numpy()
    _, cells = in_label_order(*(values.reshape(frame.height, -1) for values in flat))
    return frame.with_columns(cells=list_column(np.arange(frame.height + 1) * cells.shape[1], cells.ravel()))


def _in_order(frame: pl.DataFrame, query: Query) -> tuple[pl.DataFrame, tuple[str, ...]]:
    if isinstance(query, DependenceQuery):
        return in_order(frame, query)
    if query.min_support is not None or query.min_count is not None or wants_best_supported(query):
        return ordered_and_cut(frame, query.sort, query.top)
    size = max(FIRST_LOOK, query.top or 0)
    pool, _ = ordered_and_cut(frame, None, size)
    best, notes = ordered_and_cut(pool, query.sort, query.top)
    advice = "Give `min_support` or `min_count` for a full search."
    return best, (f"A first look: up to {size:,} of the best supported, over all groups. {advice}", *notes)


def _parameters(found: Mapping[str, Findings]) -> dict[str, Any]:
    """Those that all groups share; the rest are under "by_group"."""
    each = {name: findings.parameters for name, findings in found.items()}
    first = next(iter(each.values()))
    shared = {key: value for key, value in first.items() if all(own.get(key) == value for own in each.values())}
    by_group = {name: {key: own[key] for key in own if key not in shared} for name, own in each.items()}
    if "control" in first:
        shared["control"] = list(dict.fromkeys(name for own in each.values() for name in own["control"]))
    return shared | ({"by_group": by_group} if any(by_group.values()) else {})


def _overview(kind: str, frame: pl.DataFrame, tables: Mapping[str, pl.DataFrame], query: Query) -> str:
    groups = counted(tables["groups"].height, "group")
    if not isinstance(query, DependenceQuery):
        noun = kind.removesuffix("s") if frame.height == 1 else kind
        where = f"{frame['group'].n_unique():,} of {groups}"
        return f"Found {frame.height:,} {noun} in {where}, each counted out of its own group's baskets."
    if kind == "changes":
        return f"Tested the pairs of {groups} for change. All groups share `alpha`. {guarantee(query)}"
    tested = tables["by_size"].group_by("size").agg((pl.col("candidates") - pl.col("discarded")).sum())
    counts = " and ".join(sets_of(size, count) for size, count in tested.sort("size").rows() if count)
    sharing = "" if query.classic else " All groups share `alpha`."
    return f"Tested {counts or 'no pairs'} in {groups}.{sharing} {guarantee(query)}"


def _remarks(found: Mapping[str, Findings]) -> list[str]:
    """Each kind of sentence once, however many groups have it and with whatever figures."""
    by_kind: dict[str, dict[str, str]] = {}
    for name, findings in found.items():
        for sentence in findings.summary:
            if not sentence.startswith(_RETOLD):
                by_kind.setdefault(_FIGURES_AND_PLURALS.sub("", sentence), {}).setdefault(name, sentence)
    remarks = []
    for by_name in by_kind.values():
        (name, sentence), *others = by_name.items()
        if any(other != sentence for _, other in others):
            remarks.append(f"In {name!r}, and likewise in {len(others):,} more: {sentence}")
        else:
            remarks.append(sentence if len(by_name) == len(found) else f"In {quoted(list(by_name), 3)}: {sentence}")
    return remarks
