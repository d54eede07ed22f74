"""Refuse to apply findings to a table whose numbers were cut into other bins."""

import math
import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.labels import Labels
from punnet.model.rows import Ids

_NUMBER = r"-?\d+(?:\.\d+)?(?:e[+-]?\d+)?"
_BIN = re.compile(
    rf"(?P<only>{_NUMBER})|(?:(?P<low>{_NUMBER}) (?:to |and over))?(?P<under>under )?(?P<high>{_NUMBER})?"
)


def check_same_bins(items: pl.DataFrame, used: Sequence[Ids], labels: Labels) -> None:
    """Check the columns of a result's `items` that its findings have `used`.

    A bin is named by its range, so one that partly overlaps one of `labels` cannot be matched.
    """
    if "column" not in items.columns or labels.columns is None:
        return
    columns = items["column"].gather(np.flatnonzero(np.bincount(np.concatenate(used))))
    theirs = _ranges(labels.to_frame())
    for column, own in _ranges(items.filter(pl.col("column").is_in(columns.implode()))).items():
        for name, (low, high) in own.items():
            if name in theirs.get(column, {name}):
                continue
            for other, (other_low, other_high) in theirs[column].items():
                if low <= other_high and other_low <= high:
                    edges = sorted({start for start, _ in own.values()})[1:] or [low]
                    raise PunnetError(
                        f"The column {column!r} was cut into other bins: the findings have {name!r}, "
                        f"these rows {other!r}. Give both inputs the same edges with `bins`, such as "
                        f"{', '.join(f'{edge:.15g}' for edge in edges)} for {column}, and search again."
                    )


def _ranges(items: pl.DataFrame) -> dict[str, dict[str, tuple[float, float]]]:
    """For each column, the least and the greatest number that each of its numeric values stands for."""
    ranges: dict[str, dict[str, tuple[float, float]]] = {}
    for name, column in items.select("item", "column").drop_nulls().iter_rows():
        parts = _BIN.fullmatch(name.removeprefix(f"{column}="))
        if parts and (parts["only"] or parts["low"] or parts["high"]):
            low = float(parts["only"] or parts["low"] or "-inf")
            high = float(parts["only"] or parts["high"] or "inf")
            ranges.setdefault(column, {})[name] = low, math.nextafter(high, low) if parts["under"] else high
    return ranges
