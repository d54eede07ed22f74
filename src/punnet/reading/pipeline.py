"""The steps from a source to baskets."""

import os
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from punnet.model.baskets import Baskets
from punnet.model.labels import Labels
from punnet.reading.assembly import assemble, owners_of
from punnet.reading.coding import labelled, series_of
from punnet.reading.matrices import is_matrix, matrix_rows
from punnet.reading.options import ReadOptions


def read_baskets(source: Any, options: ReadOptions) -> Baskets:
    if is_matrix(source):
        return Baskets(*matrix_rows(source, None), layout="onehot", details={"name": "a matrix"})
    details = {"name": Path(source).name if isinstance(source, str | os.PathLike) else "a list"}
    if options.basket and options.item:
        if not isinstance(source, pl.DataFrame):
            parquet = str(source).endswith(".parquet")
            source = pl.read_parquet(source) if parquet else pl.read_csv(source, infer_schema=False)
        source = source.drop_nulls(options.item)
        keys, items = labelled(source[options.basket[0]]), labelled(source[options.item])
        rows = assemble(keys.codes, items.codes, len(keys.values), len(items.values))
        return Baskets(rows, Labels(items.values), layout="orders", details=details)
    if isinstance(source, str | os.PathLike):
        text = Path(source).read_text()
        source = [line.split("," if "," in text else None) for line in text.splitlines() if line.strip()]
    items = labelled(series_of(list(chain.from_iterable(source))))
    owners = owners_of(np.fromiter(map(len, source), np.int64))
    rows = assemble(owners, items.codes, len(source), len(items.values))
    return Baskets(rows, Labels(items.values), details=details)
