"""What several test files share: the public data sets, and small baskets made by hand."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from punnet.model.baskets import Baskets
from punnet.model.labels import Labels
from punnet.model.rows import make_rows, offsets_of

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def data_file(name):
    """The path of a public data set. Skips the test where the data is absent."""
    if not (DATA / name).exists():
        pytest.skip(f"the public data set {name} is not beside the checkout")
    return DATA / name


def spelled(**times):
    """`spelled(pq=7, r=2)` is seven baskets of p and q, then two of r."""
    return [list(letters) for letters, count in times.items() for _ in range(count)]


def weighted_baskets(lists, weights=None):
    """Baskets built without the reader, each list standing for `weights[i]` baskets."""
    names = sorted({item for basket in lists for item in basket})
    id_of = {name: i for i, name in enumerate(names)}
    rows = [sorted({id_of[item] for item in basket}) for basket in lists]
    items = np.array([i for row in rows for i in row], np.int32)
    labels = Labels(pl.Series(names, dtype=None if names else pl.String))
    return Baskets(make_rows(offsets_of([len(row) for row in rows]), items, weights), labels)
