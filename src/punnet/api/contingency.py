"""The verb `contingency` and its result."""

from datetime import date
from typing import Any

import polars as pl

from punnet.api.result import Result
from punnet.api.scoped import mine
from punnet.mining.dependence.contingency import ContingencyQuery, find_contingency
from punnet.model.labels import Items
from punnet.model.scope import Scope


class Contingency(Result):
    """The table of one set, a row a cell: `observed`, `expected`, `interest` and `contribution`."""

    kind = "contingency"

    @property
    def tests(self) -> pl.DataFrame:
        """The exact test and Pearson's, and for a pair the controlled test. None is corrected for a search."""
        return self.findings.tables["tests"].clone()

    @property
    def phi(self) -> float | None:
        """For a pair, the correlation of the two items."""
        return self.findings.parameters.get("phi")

    @property
    def confidences(self) -> pl.DataFrame | None:
        """For a pair, all eight: each item, present or absent, given the other, present or absent."""
        return self.findings.tables["confidences"].clone() if "confidences" in self.findings.tables else None


def contingency(
    data: Any,
    items: Items,
    *,
    control: Items | None = "auto",
    taxonomy: Any = None,
    level: str | None = None,
    within: str | None = None,
    across: str | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    threads: int | None = None,
) -> Contingency:
    """Show the whole table and the tests of any set of items, dependent or not.

    Args:
        data: `Baskets`, a `Stream`, or anything that `read` takes with no options.
        items: From 2 to 16 items.
        control: For a pair, as in `dependencies`. So are the other options.
    """
    scope = Scope(taxonomy=taxonomy, level=level, within=within, across=across, since=since, until=until)
    query = ContingencyQuery(containing=items, control=control, threads=threads)
    return Contingency(mine(data, scope, query, find_contingency))
