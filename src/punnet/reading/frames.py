"""Frames from Polars, pandas and Arrow as tables. pandas is recognised without being imported."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from punnet.errors import PunnetError
from punnet.reading.lists import column_of
from punnet.reading.names import usable_names
from punnet.reading.table import HEAD_ROWS, ITEMS, FrameTable, Table, rows_a_block

_NAME = "a frame"


class PandasTable(Table):
    """Columns are converted when asked for, so unused and sparse ones cost nothing."""

    def __init__(self, frame: Any) -> None:
        # Before version 3, a shallow copy would follow later changes to the user's frame.
        frame = frame.copy(deep=int(sys.modules["pandas"].__version__.partition(".")[0]) < 3)
        arrays = [column.array for _, column in frame.items()]
        headings = [heading[-1] if isinstance(heading, tuple) else heading for heading in frame.columns]
        index = [name for name in frame.index.names if name is not None and name not in headings]
        arrays += [frame.index.get_level_values(name).array for name in index]
        super().__init__(_NAME, usable_names([*headings, *index]), format="pandas")
        self.added = self.columns[len(headings) :]
        self.details["numbered"] = all(isinstance(heading, int | np.integer) for heading in headings)
        self._arrays = dict(zip(self.columns, arrays, strict=True))
        self._height = len(frame)

    def blocks(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        step = rows_a_block(len(columns))
        for start in range(0, max(1, self._height), step):
            yield self._slice(columns, start, min(start + step, self._height))

    def first_rows(self) -> pl.DataFrame:
        """Sparse columns are shown as all false: even their first rows could fill the memory."""
        n_rows = min(self._height, HEAD_ROWS)
        dense = self._slice([column for column in self.columns if not self._is_sparse(column)], 0, n_rows)
        cells = dict.fromkeys(self.columns, pl.repeat(False, n_rows, eager=True)) | dense.to_dict()
        return pl.DataFrame(cells or None, height=n_rows)

    def stored_cells(self, column: str) -> tuple[NDArray[Any], pl.Series] | None:
        if not self._is_sparse(column):
            return None
        array = self._arrays[column]
        return array.sp_index.to_int_index().indices, _from_numpy(array.sp_values)

    def is_categorical(self, column: str) -> bool:
        return hasattr(self._arrays[column], "categories")

    def _is_sparse(self, column: str) -> bool:
        array = self._arrays[column]
        if not hasattr(array, "sp_index") or (fill := array.fill_value) is sys.modules["pandas"].NA:
            return False
        # Made from a SciPy matrix of floats, a column has NaN for the zeros that it does not store.
        return bool(fill == 0 or (fill != fill and array.sp_values.all()))

    def _slice(self, columns: Sequence[str], start: int, stop: int) -> pl.DataFrame:
        converted = {column: _from_pandas(self._arrays[column][start:stop]) for column in columns}
        return pl.DataFrame(converted or None, height=stop - start)


def open_frame(source: Any) -> Table | None:
    """`source` as a table, or None if it is no frame or column."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(source, pandas.Series):
        return PandasTable(source.to_frame(ITEMS if source.name is None else source.name))
    if pandas and isinstance(source, pandas.DataFrame):
        return PandasTable(source)
    try:
        if isinstance(source, pl.LazyFrame):
            source = source.collect()
        elif isinstance(source, np.ndarray) and source.dtype.names:
            source = pl.DataFrame(source)
        elif not isinstance(source, pl.DataFrame | pl.Series):
            if not hasattr(source, "__arrow_c_stream__") and not hasattr(source, "__arrow_c_array__"):
                return None
            source = pl.Series(source)
            source = source.struct.unnest() if source.dtype == pl.Struct else source
    except pl.exceptions.PolarsError as error:
        raise PunnetError(f"Cannot read the frame: {str(error).splitlines()[0]}") from None
    frame = source.to_frame(source.name or ITEMS) if isinstance(source, pl.Series) else source.clone()
    frame.columns = usable_names(frame.columns)
    return FrameTable(_NAME, frame, format="frame")


def _from_pandas(array: Any) -> pl.Series:
    if hasattr(array, "categories"):
        return _from_pandas(array.categories.array).extend_constant(None, 1).gather(array.codes.astype(np.int64))
    if getattr(array.dtype, "storage", None) == "pyarrow" or (
        hasattr(array, "__arrow_array__") and array.dtype.kind in "biuf"
    ):
        return pl.Series(array.__arrow_array__())
    if getattr(array, "tz", None) is not None:
        array = array.tz_localize(None)
    return _from_numpy(np.asarray(array))


def _from_numpy(values: NDArray[Any]) -> pl.Series:
    if values.dtype.kind == "M":
        return pl.Series(values.astype("datetime64[us]"))
    return pl.Series(values, nan_to_null=True) if values.dtype.kind in "biuf" else column_of(values.tolist())
