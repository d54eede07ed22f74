"""What a search returns: a frame, and all that is needed to read it and to save it whole."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl


@dataclass(frozen=True, eq=False)
class Findings:
    kind: str
    """Which public class wraps it: "itemsets", "rules", "dependencies" and so on."""
    frame: pl.DataFrame
    n_baskets: int
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """The options as they were applied, in JSON's types."""
    summary: tuple[str, ...] = ()
    """Sentences on what was read and tested, and on anything left out."""
    tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    """Side tables by name. "items" is `Labels.to_frame()` with each item's `count`."""


def least_share(parameters: Mapping[str, Any], n_baskets: int) -> float | None:
    """A search's support threshold, if it had one, for other baskets: a least count becomes its share."""
    support, count = parameters.get("min_support"), parameters.get("min_count")
    return count / max(1, n_baskets) if support is None and count is not None else support
