"""A stream labels each group apart, so a class in one may have the name of an item in another."""

from dataclasses import replace

import polars as pl

from punnet.model.findings import Findings
from punnet.model.labels import Labels
from punnet.model.taxonomy import SEPARATOR

_ITEM_LISTS = ("items", "antecedent", "consequent")


def with_namesakes_apart(findings: Findings) -> Findings:
    """Findings from a stream with a taxonomy, with one item for each node, known by its `path` as in batch."""
    if "paths" not in findings.tables:
        return findings
    frame, tables = findings.frame, findings.tables
    own = tables.get("group_items", tables["items"]).with_columns(path=tables["paths"]["path"])
    if "group_items" not in tables:
        return replace(findings, tables={**tables, "items": own})

    name, path = pl.col("item").cast(pl.String), pl.col("path").list.join(SEPARATOR)
    own = own.with_columns(old=name, item=name.first().over(path))
    own = own.with_columns(item=pl.when(path.n_unique().over("item") > 1).then(path).otherwise("item"))
    nodes = own.unique("item", keep="first", maintain_order=True).drop("group", "old").sort("item")
    if (own["item"] == own["old"]).all():
        items = nodes.cast({"item": tables["items"].schema["item"]}).sort("item")
        return replace(findings, tables={**tables, "items": items})
    renaming = own.select("group", "old", new=pl.col("item").cast(Labels(nodes["item"]).dtype))

    def renamed(column: str) -> pl.Series:
        flat = frame.select("group", old=pl.col(column).cast(pl.List(pl.String))).with_row_index().explode("old")
        flat = flat.join(renaming, on=["group", "old"], how="left", maintain_order="left")
        return flat.group_by("index", maintain_order=True).agg(pl.col("new").alias(column))[column]

    frame = frame.with_columns(renamed(column) for column in _ITEM_LISTS if column in frame)
    return replace(findings, frame=frame, tables={**tables, "items": nodes})
