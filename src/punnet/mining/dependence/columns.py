"""Test whole multi-valued columns of a table against each other."""

import math
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.kernels.dependence.chi_squared import chi2_log_p, sum_of_chi2_quantiles
from punnet.kernels.dependence.exact import exact_tests
from punnet.mining.dependence.listed import Lister
from punnet.mining.dependence.query import DependenceQuery
from punnet.model.baskets import Baskets
from punnet.model.labels import as_list
from punnet.model.rows import Counts, Flags, as_ids
from punnet.workers import run_pieces

MOST_VALUES = 10_000


def dependent_columns(baskets: Baskets, chosen: Flags, query: DependenceQuery) -> tuple[pl.DataFrame, int, int]:
    """The dependent pairs of columns that the query selects, how many were dependent, and how many were tested."""
    labels = baskets.labels
    _check(baskets, chosen, query)
    assert labels.columns is not None
    values = pl.DataFrame({"column": labels.columns}).with_row_index("id").filter(chosen)
    ids_of = dict(values.group_by("column").agg("id").filter(pl.col("id").list.len() > 1).sort("column").iter_rows())
    pairs = list(combinations(ids_of, 2))
    tables = cross_tables(baskets, [(ids_of[a], ids_of[b]) for a, b in pairs], query.threads)

    def test(index: int) -> dict[str, Any]:
        a, b = pairs[index]
        row, (i, j) = judge_table(tables[index])
        return {"items": [a, b], **row, "major_present": sorted(labels.names[[ids_of[a][i], ids_of[b][j]]])}

    numbers = dict.fromkeys(("chi2", "degrees_of_freedom", "cramers_v", "log_p"), pl.Float64)
    schema: dict[str, Any] = {
        "items": pl.List(pl.Enum(list(ids_of))),
        **numbers,
        "degrees_of_freedom": pl.Int64,
    }
    schema |= {"major_present": pl.List(labels.dtype), "major_count": pl.Int64, "major_expected": pl.Float64}
    frame = pl.DataFrame(run_pieces(test, range(len(pairs)), 1, "Testing columns"), schema)
    frame = frame.insert_column(5, (pl.col("log_p") + math.log(max(1, len(pairs)))).exp().alias("p_adjusted"))
    frame = frame.filter(pl.col("p_adjusted") <= query.alpha)
    n_dependent = frame.height
    for item in as_list(query.containing):
        column = labels.columns.filter(labels.matching(item, "containing"))[0]
        frame = frame.filter(pl.col("items").cast(pl.List(pl.String)).list.contains(column))
    return (
        frame.with_columns(major_interest=pl.col("major_count") / pl.col("major_expected")),
        n_dependent,
        len(pairs),
    )


def _check(baskets: Baskets, chosen: Flags, query: DependenceQuery) -> None:
    if baskets.labels.columns is None:
        raise PunnetError('`of="columns"` tests the columns of a table: read the input with `layout="table"`.')
    if np.count_nonzero(chosen) > MOST_VALUES:
        raise PunnetError(f'`of="columns"` takes at most {MOST_VALUES:,} values in all. Choose fewer with `columns`.')
    given = {option: getattr(query, option) for option in ("direction", "min_lift", "cell_count", "min_customers")}
    given["control"] = set(as_list(query.control)) - {"auto", "none"}
    for option in (option for option, value in given.items() if value):
        raise PunnetError(f'`{option}` does not apply to whole columns: leave out it or `of="columns"`.')


def cross_tables(baskets: Baskets, sides: list[tuple[list[int], list[int]]], threads: int | None) -> list[Counts]:
    if not sides:
        return []
    grids = [np.stack(np.meshgrid(rows, columns, indexing="ij"), -1) for rows, columns in sides]
    pairs = as_ids(np.concatenate([grid.reshape(-1, 2) for grid in grids]))
    counts = np.split(
        Lister(baskets, pairs.ravel(), threads).count(pairs), np.cumsum([grid.size // 2 for grid in grids])
    )
    return [table.reshape(grid.shape[:2]) for table, grid in zip(counts, grids, strict=False)]


def judge_table(table: Counts) -> tuple[dict[str, Any], tuple[int, int]]:
    """The table's statistics, and the position of the cell that contributes most."""
    n, row_totals, column_totals = max(1, table.sum()), table.sum(1), table.sum(0)
    expected = np.outer(row_totals / n, column_totals)
    contributions = np.divide((table - expected) ** 2, expected, out=np.zeros(table.shape), where=expected > 0)
    i, j = divmod(int(contributions.argmax()), table.shape[1])
    occupied = table[row_totals > 0][:, column_totals > 0]
    free_rows, free_columns = (max(0, length - 1) for length in occupied.shape)
    row = {
        "chi2": contributions.sum(),
        "degrees_of_freedom": free_rows * free_columns,
        "cramers_v": math.sqrt(contributions.sum() / (n * max(1, min(free_rows, free_columns)))),
        "log_p": partitioned_log_p(occupied) if free_rows * free_columns else 0.0,
        "major_count": int(table[i, j]),
        "major_expected": expected[i, j],
    }
    return row, (i, j)


def partitioned_log_p(table: Counts) -> float:
    """ln of a p-value for independence that is valid however sparse the table is.

    An r x c table splits into (r - 1)(c - 1) two-by-two tables, each hypergeometric given those before it
    (Lancaster's partition). So their exact p-values, turned into one-degree statistics, add up to no more than
    a chi-squared would. That sum loses a few strong cells among many empty ones, which the least p catches.
    """
    table = table[np.argsort(-table.sum(1), kind="stable")][:, np.argsort(-table.sum(0), kind="stable")]
    above, left = table.cumsum(0)[:-1, 1:], table.cumsum(1)[1:, :-1]
    cells = np.stack([table.cumsum(0).cumsum(1)[:-1, :-1], above, left, table[1:, 1:]], -1).reshape(-1, 4)
    log_p = np.empty(len(cells))
    exact_tests(np.ascontiguousarray(cells), log_p, np.empty(len(cells), np.int64))
    if len(cells) == 1:
        return float(log_p[0])
    of_sum = chi2_log_p(sum_of_chi2_quantiles(log_p), float(len(cells)))
    return min(0.0, math.log(2) + min(of_sum, float(log_p.min()) + math.log(len(cells))))
