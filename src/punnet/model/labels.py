"""What items are called, and the way between names and the integer ids that kernels see."""

import difflib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import nanoarrow as na
import numpy as np
import polars as pl
from numpy.typing import NDArray

from punnet.errors import PunnetError
from punnet.model.rows import Flags, as_counts

Item: TypeAlias = str | int
Items: TypeAlias = Item | Iterable[Item]


@dataclass(frozen=True, eq=False)
class Labels:
    """Item i is shown as `names[i]`. Names are distinct and ascend, so id order is label order."""

    names: pl.Series
    """Text, or integers where the user gave integers."""
    codes: pl.Series | None = None
    """Each item's own code, where `names` came from a `label` column."""
    columns: pl.Series | None = None
    """For a table, the column that each `column=value` item came from."""

    def __len__(self) -> int:
        return len(self.names)

    def matching(self, items: Items, option: str) -> Flags:
        """Which items the user means in `option`: by name, by code, or all of a table's column."""
        chosen = np.zeros(len(self), np.bool_)
        for item in as_list(items):
            chosen |= self._matching_one(item, option)
        return chosen

    def _matching_one(self, item: Item, option: str) -> Flags:
        wanted = unicodedata.normalize("NFC", str(item)).strip()
        for spelling in (self.names, self.codes, self.columns):
            if spelling is not None and (found := spelling.cast(pl.String).eq_missing(wanted)).any():
                return found.to_numpy()
        by_folded = {str(name).casefold(): name for name in self.names}
        if (found := self.names.cast(pl.String).str.to_lowercase() == wanted.lower()).sum() == 1:
            return found.to_numpy()
        if self.columns is not None:
            # As when reading: in any letter case, or by position in a file with no header.
            found = self.columns.cast(pl.String).str.to_lowercase().is_in([wanted.lower(), f"column_{wanted}"])
            if self.columns.filter(found).n_unique() == 1:
                return found.fill_null(False).to_numpy()
        close = difflib.get_close_matches(wanted.casefold(), by_folded, n=3)
        advice = f" Did you mean {' or '.join(repr(by_folded[name]) for name in close)}?" if close else ""
        raise PunnetError(f"`{option}` names {item!r}, which is not an item of these baskets.{advice}")

    @cached_property
    def dtype(self) -> pl.DataType:
        """The type of an item in a result: an Enum for text, which costs no string a row."""
        return pl.Enum(self.names) if self.names.dtype == pl.String else self.names.dtype

    @cached_property
    def stored(self) -> NDArray[Any]:
        """For each id, the integer that a column of `dtype` holds for it. Kernels can emit these at once."""
        return self.names.cast(self.dtype).to_physical().to_numpy(writable=True)

    def lists(self, offsets: NDArray[Any], stored: NDArray[Any]) -> pl.Series:
        """A column of item lists, from list offsets and values taken from `self.stored`."""
        if len(offsets) == 1:  # As most of a stream's groups have it, where the calls below are most of the work.
            return pl.Series(dtype=pl.List(self.dtype))
        lists = list_column(offsets, stored)
        return lists.list.eval(pl.element().cat.to(self.dtype)) if isinstance(self.dtype, pl.Enum) else lists

    def to_frame(self) -> pl.DataFrame:
        """One row an item, for keeping with a result or a state."""
        columns = {"item": self.names, "code": self.codes, "column": self.columns}
        return pl.DataFrame({name: values for name, values in columns.items() if values is not None})

    @classmethod
    def from_frame(cls, frame: pl.DataFrame) -> "Labels":
        return cls(frame["item"], frame.get_column("code", default=None), frame.get_column("column", default=None))


def as_list(items: Items | None) -> list[Item]:
    """One item, several or none, as a list."""
    if items is None:
        return []
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def list_column(offsets: NDArray[Any], values: NDArray[Any] | pl.Series) -> pl.Series:
    """Values cut into lists at `offsets`, without a copy."""
    # Polars has no such constructor, and importing PyArrow for it would take longer than a small job.
    (flat,) = na.c_array_stream(pl.Series(values).rechunk())
    list_type, buffers = na.large_list(flat.schema), [None, as_counts(offsets)]
    return pl.Series(na.c_array_from_buffers(list_type, len(offsets) - 1, buffers, children=[flat]))
