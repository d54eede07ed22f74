"""The verb `itemsets` and its result."""

from datetime import date
from typing import TYPE_CHECKING, Any

from punnet.api.applying import Evaluating
from punnet.api.mlxtend import itemsets_for_mlxtend
from punnet.api.result import Result
from punnet.api.scoped import mine
from punnet.mining.itemsets.find import find_itemsets
from punnet.mining.itemsets.query import ItemsetQuery
from punnet.model.labels import Items
from punnet.model.query import MAX_RESULTS
from punnet.model.scope import Scope

if TYPE_CHECKING:
    import pandas as pd


class Itemsets(Result, Evaluating):
    """Sets of items, with how many baskets hold each. `punnet.rules` takes them in place of baskets."""

    kind = "itemsets"

    def to_mlxtend(self) -> "pd.DataFrame":
        """A pandas frame as mlxtend's miners give it: `support`, and `itemsets` as frozensets."""
        return itemsets_for_mlxtend(self.findings)


def itemsets(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    kind: str = "all",
    min_size: int | None = None,
    max_size: int | None = None,
    containing: Items | None = None,
    excluding: Items | None = None,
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
) -> Itemsets:
    """Find the sets of items that many baskets hold. With no threshold, the 1,000 best supported.

    Args:
        data: `Baskets`, a `Stream`, or anything that `read` takes with no options.
        min_support: The least share of the baskets that must hold a set, as a fraction.
        min_count: The same as a number of baskets.
        kind: "all"; "closed" for sets that no item can join without lowering the count; "maximal" for
            sets that no item can join without falling below the threshold.
        min_size: The fewest items in a set.
        max_size: The most items in a set.
        containing: Items that every set must hold. A table's column stands for any one of its values.
        excluding: Items to take out of the baskets first.
        sort: The column to order by. Without it or `top`, rows stay in the order of the search.
        top: Keep this many of the best rows. It needs no threshold.
        taxonomy: A `Taxonomy` that says which class each item is in.
        level: Mine the classes of this level of the taxonomy, or "all" levels at once.
        within: Mine only inside this class.
        across: Never put two items of one class of this level in a set.
        since: The first period of a stream to count.
        until: The last period of a stream to count.
        threads: How many threads to use; by default one a core. It never changes the result.
        max_results: Stop with an error rather than build more rows than this.
    """
    query = ItemsetQuery(
        min_support=min_support,
        min_count=min_count,
        kind=kind,
        min_size=min_size,
        max_size=max_size,
        containing=containing,
        excluding=excluding,
        sort=sort,
        top=top,
        threads=threads,
        max_results=max_results,
    )
    scope = Scope(taxonomy=taxonomy, level=level, within=within, across=across, since=since, until=until)
    return Itemsets(mine(data, scope, query, find_itemsets))
