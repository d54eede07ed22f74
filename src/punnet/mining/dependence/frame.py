"""Dependent sets as the rows that users see."""

import numpy as np
import polars as pl

from punnet.kernels.dependence.chi_squared import Pearson, describe_tables
from punnet.mining.dependence.found import Found, quota_of
from punnet.mining.dependence.query import DependenceQuery
from punnet.model.labels import Labels, as_list, list_column
from punnet.model.order import ordered_and_cut
from punnet.model.rows import Counts, Floats, Ids, as_counts, offsets_of

DIRECTION = pl.Enum(["positive", "negative"])


def in_label_order(ids: Ids, cells: Counts) -> tuple[Ids, Counts]:
    """Sort each set's ids, and its table's bits with them."""
    size = ids.shape[1]
    ids, cells = ids.copy(), cells.copy()
    axes = cells.reshape(len(ids), *[2] * size)  # Bit i is axis size - i.
    for unsorted in range(size - 1, 0, -1):  # A bubble sort of all the rows at once.
        for bit in range(unsorted):
            rows = np.flatnonzero(ids[:, bit] > ids[:, bit + 1])
            ids[rows, bit], ids[rows, bit + 1] = ids[rows, bit + 1], ids[rows, bit]
            axes[rows] = axes.take(rows, 0).swapaxes(size - bit, size - bit - 1)
    return ids, cells


def describe(cells: Counts, classic: bool) -> tuple[Pearson, Floats]:
    """Pearson's view of each table, and the expected cells of the last."""
    n_tables, expected = len(cells), np.empty(cells.shape[1])
    out = Pearson(np.empty(n_tables), np.empty(n_tables), np.empty(n_tables, np.int64), np.empty(n_tables))
    describe_tables(as_counts(cells), classic, expected, out)
    return out, expected


def items_in_cells(labels: Labels, ids: Ids, cells: Counts) -> tuple[pl.Series, pl.Series]:
    """For each set and one cell of its table, the items present and the items absent."""
    stored, present = labels.stored[ids], (cells[:, None] >> np.arange(ids.shape[1]) & 1).astype(np.bool_)
    offsets = offsets_of(np.bitwise_count(cells))
    absent_offsets = np.arange(len(ids) + 1) * ids.shape[1] - offsets
    return labels.lists(offsets, stored[present]), labels.lists(absent_offsets, stored[~present])


def frame_of(found: Found, log_p_adjusted: Floats, item_of_rank: Ids, labels: Labels, classic: bool) -> pl.DataFrame:
    """One row a set, with its item ids in an extra column `ids`."""
    ids, cells = in_label_order(item_of_rank[found.sets], found.cells)
    pearson, _ = describe(cells, classic)
    rows = np.arange(len(ids) + 1)
    count, major_count = cells[:, -1], cells[rows[:-1], pearson.major]
    expected = np.where(np.isnan(found.expected), pearson.expected, found.expected)
    major_present, major_absent = items_in_cells(labels, ids, pearson.major)
    return pl.DataFrame(
        {
            "items": labels.lists(rows * found.size, labels.stored[ids.ravel()]),
            "direction": pl.Series((~found.positive).view(np.uint8)).cat.to(DIRECTION),
            "count": count,
            "expected": expected,
            "lift": count / expected,
            "raw_expected": pearson.expected,
            "raw_lift": count / pearson.expected,
            "log_p": found.log_p,
            "p_adjusted": np.exp(log_p_adjusted),
            "chi2": pearson.chi2,
            "major_present": major_present,
            "major_absent": major_absent,
            "major_interest": major_count / pearson.major_expected,
            "major_count": major_count,
            "major_expected": pearson.major_expected,
            "cells": list_column(rows * 2**found.size, cells.ravel()),
            "ids": list_column(rows * found.size, ids.ravel()),
        }
    )


def select_rows(frame: pl.DataFrame, query: DependenceQuery, labels: Labels) -> pl.DataFrame:
    """The rows that the user asked to see. None of these options changes a test."""
    conditions = []
    if query.direction:
        conditions.append(pl.col("direction") == query.direction)
    if query.min_size:
        conditions.append(pl.col("ids").list.len() >= query.min_size)
    if query.min_lift is not None:
        conditions.append(pl.col("lift") >= query.min_lift)
    for item in as_list(query.containing):
        wanted = np.flatnonzero(labels.matching(item, "containing")).tolist()
        conditions.append(pl.col("ids").list.eval(pl.element().is_in(wanted)).list.any())
    return frame.filter(conditions) if conditions else frame


def in_order(frame: pl.DataFrame, query: DependenceQuery) -> tuple[pl.DataFrame, tuple[str, ...]]:
    """Apply `sort`, `top` and `max_results`, and say what was cut."""
    frame, notes = ordered_and_cut(frame, query.sort or "log_p", query.top)
    quota_of(query.max_results).spend(frame.height)
    return frame, notes
