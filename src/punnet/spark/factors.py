"""The combinations of values that a control's columns take, numbered alike on every executor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from punnet.mining.dependence.control import factor_values, numbered
from punnet.model.baskets import Baskets
from punnet.model.labels import Labels
from punnet.model.rows import Ids, as_ids
from punnet.spark.blocks import Block
from punnet.spark.cluster import Spread


class Factors(NamedTuple):
    names: Sequence[str] = ()
    table: pl.DataFrame | None = None
    """Each combination that occurs, and in the last column its code."""

    @classmethod
    def of(cls, blocks: Spread[Block], names: Sequence[str]) -> "Factors":
        seen = blocks.total(
            lambda block: _values(block, names).unique(),
            lambda one, other: pl.concat([one, other], how="vertical_relaxed").unique(),
        )
        return cls(names, seen.with_columns(code=numbered(seen)))

    @property
    def n_codes(self) -> int:
        return 1 if self.table is None else self.table.height

    def codes(self, block: Block) -> Ids:
        if self.table is None:
            return np.zeros(len(block.rows.weights), np.int32)
        values = _values(block, self.names).cast(dict(self.table.drop("code").schema))  # type: ignore[arg-type]
        coded = values.join(self.table, values.columns, "left", nulls_equal=True, maintain_order="left")
        return as_ids(coded["code"].to_numpy())


def _values(block: Block, names: Sequence[str]) -> pl.DataFrame:
    values = block.factors
    if values is None:
        values = factor_values(Baskets(block.rows, Labels(block.values), times=block.times), names)
    # The reader gives a column with no value the type of text, which the other blocks must not take on.
    return values.with_columns(pl.lit(None).alias(own.name) for own in values if not own.count())
