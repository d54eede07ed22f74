"""The verb `dependencies` and its result."""

from collections.abc import Iterable
from datetime import date
from typing import Any

import polars as pl

from punnet.api.applying import Evaluating, Recommending
from punnet.api.result import Result
from punnet.api.scoped import mine
from punnet.mining.dependence.find import find_dependencies
from punnet.mining.dependence.query import DependenceQuery
from punnet.model.labels import Items
from punnet.model.query import MAX_RESULTS
from punnet.model.scope import Scope


class Dependencies(Result, Recommending, Evaluating):
    """Sets of items that go together or keep apart more than chance explains, surest first."""

    kind = "dependencies"

    @property
    def by_size(self) -> pl.DataFrame:
        """For each size of set: how many are possible, were candidates, were discarded, and are dependent or not."""
        return self.findings.tables["by_size"].clone()


def dependencies(
    data: Any,
    *,
    alpha: float = 0.05,
    method: str = "exact",
    correction: str = "fwer",
    control: str | Iterable[str] | None = "auto",
    target: str | None = None,
    of: str = "items",
    min_support: float | None = None,
    min_count: int | None = None,
    excluding: Items | None = None,
    cell_count: int | None = None,
    cell_fraction: float | None = None,
    min_customers: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    containing: Items | None = None,
    direction: str | None = None,
    min_lift: float | None = None,
    sort: str | None = None,
    top: int | None = None,
    taxonomy: Any = None,
    level: str | None = None,
    within: str | None = None,
    across: str | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    threads: int | None = None,
    max_results: int = MAX_RESULTS,
) -> Dependencies:
    """Find what goes together and what keeps apart: the dependent sets none of whose subsets is dependent.

    Args:
        data: `Baskets`, a `Stream`, or anything that `read` takes with no options.
        alpha: The greatest chance that any finding is a fluke; at most 0.5.
        method: "exact", or "classic" for the 1998 algorithm as printed, which controls no error rate.
        correction: "fwer", or "fdr" to let a share `alpha` of the findings be flukes (pairs only).
        control: What to allow for when testing pairs: "auto", "none", "size", "month", a column or SQL
            expression of whole baskets, or a list of these to cross.
        target: Report only what bears on this column of a table, or on this item.
        of: "items", or "columns" to test the whole columns of a table, pair by pair.
        min_support: Test only items that are in this fraction of the baskets. Joint counts are never filtered.
        min_count: The same as a number of baskets.
        excluding: Items not to test. A table's column stands for all its values.
        cell_count: Test a set only if `cell_fraction` of its table's cells hold this many baskets.
        cell_fraction: See `cell_count`; 0.26 by default.
        min_customers: With `customer` named, the fewest that a finding must rest on; 5 by default.
            Unless this is 1, it must also survive without its heaviest one, and allowing for repeat buying.
        min_size: Report only sets of this many items or more.
        max_size: The largest sets to test. By default 3, or fewer with a note where that would take too long.
        containing: Report only sets that hold these items.
        direction: Report only "positive" (together) or "negative" (apart) findings.
        min_lift: Report only sets seen at least this many times as often as expected.
        sort: The column to order by, in place of `log_p`.
        top: Keep this many of the first rows.
        taxonomy: A `Taxonomy` that says which class each item is in.
        level: Test the classes of this level of the taxonomy, or "all" levels at once.
        within: Test only inside this class.
        across: Never put two items of one class of this level in a set.
        since: The first period of a stream to count.
        until: The last period of a stream to count.
        threads: How many threads to use; by default one a core. It never changes the result.
        max_results: Stop with an error rather than give more rows than this.
    """
    query = DependenceQuery(
        alpha=alpha,
        method=method,
        correction=correction,
        control=control,
        target=target,
        of=of,
        min_support=min_support,
        min_count=min_count,
        excluding=excluding,
        cell_count=cell_count,
        cell_fraction=cell_fraction,
        min_customers=min_customers,
        min_size=min_size,
        max_size=max_size,
        containing=containing,
        direction=direction,
        min_lift=min_lift,
        sort=sort,
        top=top,
        threads=threads,
        max_results=max_results,
    )
    scope = Scope(taxonomy=taxonomy, level=level, within=within, across=across, since=since, until=until)
    return Dependencies(mine(data, scope, query, find_dependencies))
