"""Baskets as the plain in-memory inputs that every tool starts from, read without punnet's reader."""

from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.scratch import kept, public

_LINES = {"groceries": ("shops/groceries.csv", ",")}
_ORDERS = {
    "Online Retail": ("shops/online_retail.csv.gz", "InvoiceNo", "Description"),
    "Complete Journey": ("shops/journey_lines.parquet", "basket_id", "product_id"),
}
_QUEST = {"synthetic T20I6D200K": {"baskets": 200_000, "basket_size": 20, "pattern_size": 6}}


def matrix(name: str) -> sparse.csr_matrix:
    """One row a basket. A name that is not listed above is a FIMI file's."""
    return sparse.load_npz(kept(f"{name}.npz", partial(_write_matrix, name)))


def lists(name: str) -> list[list[int]]:
    """The same baskets, with the matrix's column numbers for items."""
    baskets = matrix(name)
    numbers = list(range(baskets.shape[1]))  # One object an item, not one an entry.
    items = [numbers[item] for item in baskets.indices]
    return [items[start:stop] for start, stop in pairwise(baskets.indptr.tolist())]


def _write_matrix(name: str, path: Path) -> None:
    lines = _order_lines(name).drop_nulls().unique()
    rows, columns = (column.rank("dense").to_numpy().astype(np.int32) - 1 for column in lines)
    sparse.save_npz(path, sparse.csr_matrix((np.ones(len(rows), np.bool_), (rows, columns))), compressed=False)


def _order_lines(name: str) -> Any:
    # Imported here, so that they are no part of a peer's memory.
    import polars as pl

    import punnet as pn

    if name in _QUEST:
        return pn.generate("quest", **_QUEST[name])
    if name in _ORDERS:
        file, basket, item = _ORDERS[name]
        read = pl.read_parquet if file.endswith(".parquet") else partial(pl.read_csv, infer_schema=False)
        lines = read(public(file)).select(basket, pl.col(item).cast(pl.String).str.strip_chars())
        return lines.filter(pl.col(item) != "")
    file, separator = _LINES.get(name, (f"fimi/{name}.dat", None))
    baskets = [line.split(separator) for line in public(file).read_text().splitlines()]
    return pl.DataFrame({"item": baskets}).with_row_index().explode("item")
