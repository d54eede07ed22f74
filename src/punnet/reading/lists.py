"""Python's own collections as frames: lists of baskets, and lists of records."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.labels import list_column
from punnet.model.rows import offsets_of
from punnet.reading.coding import series_of
from punnet.reading.names import usable_names
from punnet.reading.table import ITEMS
from punnet.words import shortened


def frame_of_lists(baskets: Sequence[Any]) -> pl.DataFrame:
    return lists_of(baskets).to_frame(ITEMS)


def frame_of_records(records: Sequence[Any]) -> pl.DataFrame:
    if not all(issubclass(kind, Mapping) for kind in set(map(type, records))):
        raise PunnetError("Some rows are dictionaries and some are not. Give every row the same form.")
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    columns = (column_of([record.get(key) for record in records]) for key in keys)
    return pl.DataFrame(dict(zip(usable_names(keys), columns, strict=True)))


def column_of(values: list[Any]) -> pl.Series:
    """Python values as a column: of lists if the first is a collection, else of numbers or text."""
    first = next((value for value in values if value is not None and not isinstance(value, float)), None)
    if isinstance(first, Mapping):
        return series_of([None if value is None else str(value) for value in values])
    if _holds_items(type(first)):
        return lists_of([() if value is None or isinstance(value, float) else value for value in values])
    return series_of(values)


def lists_of(baskets: Sequence[Any]) -> pl.Series:
    """Collections of items as a list column, with no Python step for each item."""
    kinds = set(map(type, baskets))
    if not all(map(_holds_items, kinds)):
        wrong = next(basket for basket in baskets if not _holds_items(type(basket)))
        raise PunnetError(
            f"Each basket must be a list of items, but one is the {type(wrong).__name__} {shortened(wrong)}. "
            "Split text into items, and put a lone item in a list of its own."
        )
    if kinds == {np.ndarray}:
        baskets = [basket.tolist() for basket in baskets]
    elif not all(issubclass(kind, Collection) for kind in kinds):
        baskets = list(map(list, baskets))
    offsets = offsets_of(np.fromiter(map(len, baskets), np.int64, len(baskets)))
    return list_column(offsets, series_of(list(chain.from_iterable(baskets))))


def _holds_items(kind: type) -> bool:
    return issubclass(kind, Iterable) and not issubclass(kind, str | bytes | Mapping)
