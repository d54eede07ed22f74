"""SciPy and NumPy matrices: a row is a basket, a column an item, and a cell above zero means present."""

import sys
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from punnet.errors import PunnetError
from punnet.model.labels import Labels
from punnet.model.memory import copied, unset
from punnet.model.rows import Counts, Flags, Rows, make_rows
from punnet.reading.assembly import assemble, owners_of
from punnet.reading.coding import labelled, narrowest
from punnet.reading.limits import check_items, check_rows

_CELLS_A_STEP = 2**22


def is_matrix(source: Any) -> bool:
    if isinstance(source, np.ndarray):
        return source.ndim == 2 and source.dtype.kind in "biuf"
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and sparse.issparse(source)


def matrix_rows(matrix: Any, names: pl.Series | None) -> tuple[Rows, Labels]:
    """The baskets of a matrix. Its items are called by their column numbers, from 0, or by `names`."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise PunnetError("A matrix must have two dimensions, and hold real numbers or booleans.")
    n_rows, n_columns = matrix.shape
    check_rows(n_rows)
    if names is not None and len(names) != n_columns:
        raise PunnetError(f"`names` has {len(names):,} names, but the matrix has {n_columns:,} columns.")
    offsets, columns = _dense_cells(matrix) if isinstance(matrix, np.ndarray) else _sparse_cells(matrix)
    if names is not None:
        named = labelled(names)
        items, labels = named.codes[columns], named.values
    elif n_columns > max(len(columns), 2**16):
        # Far more columns than cells: they are ids, and only those in use are worth a label.
        items, labels = labelled(pl.Series(columns))
    else:
        items, labels = columns, narrowest(pl.Series(np.arange(n_columns)))
    check_items(len(labels))
    if names is None and _ascend_in_rows(offsets, items):
        return make_rows(offsets, items), Labels(labels)
    return assemble(owners_of(np.diff(offsets)), items, n_rows, len(labels)), Labels(labels)


def _sparse_cells(matrix: Any) -> tuple[Counts, NDArray[Any]]:
    """Row offsets and column numbers of the cells that are present."""
    matrix = matrix.tocsr()
    # Copied first and checked after: nothing done to the matrix later can reach a kernel.
    offsets = copied(matrix.indptr, np.int64)
    columns = copied(matrix.indices[: matrix.indptr[-1]], matrix.indices.dtype)
    cells = matrix.data[: len(columns)]
    unsigned = columns.view(f"u{columns.itemsize}")
    if (
        (len(offsets), offsets[0], offsets[-1]) != (matrix.shape[0] + 1, 0, len(cells))
        or (offsets[1:] < offsets[:-1]).any()
        or (len(columns) and unsigned.max() >= matrix.shape[1])
    ):
        raise PunnetError("The sparse matrix is damaged: its indices do not fit its shape. Build it again.")
    if len(cells) == 0 or cells.min() > 0:
        return offsets, columns
    kept = np.flatnonzero(_present(cells, columns))
    return np.searchsorted(kept, offsets), columns[kept]


def _dense_cells(matrix: NDArray[Any]) -> tuple[Counts, NDArray[Any]]:
    if np.ma.is_masked(matrix):
        raise PunnetError("The matrix has masked cells. Fill them in: 0 for absent, 1 for present.")
    n_rows, n_columns = matrix.shape
    step = max(1, _CELLS_A_STEP // max(1, n_columns))
    places = [np.empty(0, np.int64)]
    for start in range(0, n_rows, step):
        present = _present(np.asarray(matrix[start : start + step]), np.arange(n_columns))
        places.append(np.flatnonzero(present) + start * n_columns)
    cells = np.concatenate(places)
    return np.searchsorted(cells, np.arange(n_rows + 1) * n_columns), cells % max(1, n_columns)


def _present(cells: NDArray[Any], columns: NDArray[Any]) -> Flags:
    if cells.dtype == np.bool_:
        return cells
    if not cells.min(initial=0) >= 0:
        column = np.broadcast_to(columns, cells.shape)[~(cells >= 0)][0]
        raise PunnetError(
            f"Column {column} of the matrix has a missing or negative cell. Make it 0 for absent, "
            "or above 0 for present."
        )
    return cells > 0


def _ascend_in_rows(offsets: Counts, items: NDArray[Any]) -> bool:
    rises = unset(len(items) + 1, np.bool_)
    np.greater(items[1:], items[:-1], out=rises[1:-1])
    rises[offsets] = True
    return bool(rises.all())
