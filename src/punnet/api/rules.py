"""The verb `rules` and its result."""

from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Any, Self

from punnet.api.applying import Evaluating, Recommending
from punnet.api.itemsets import Itemsets
from punnet.api.mlxtend import rules_for_mlxtend
from punnet.api.result import Result
from punnet.api.scoped import mine
from punnet.mining.rules.find import find_rules
from punnet.mining.rules.kept import rules_from_itemsets
from punnet.mining.rules.measuring import measured
from punnet.mining.rules.query import RuleQuery
from punnet.model.labels import Items
from punnet.model.query import MAX_RESULTS
from punnet.model.scope import Scope
from punnet.workers import check_threads_alive

if TYPE_CHECKING:
    import pandas as pd


class Rules(Result, Recommending, Evaluating):
    """Association rules: baskets that hold the antecedent tend to hold the consequent."""

    kind = "rules"

    def with_measures(self, *names: str) -> Self:
        """The same rules with a column for each named measure: `with_measures("zhang", "fisher_p")`."""
        return replace(self, findings=replace(self.findings, frame=measured(self.findings, names)))

    def to_mlxtend(self) -> "pd.DataFrame":
        """A pandas frame with the columns of mlxtend's `association_rules`, and its frozensets."""
        return rules_for_mlxtend(self.findings)


def rules(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_confidence: float | None = None,
    min_lift: float | None = None,
    keep: str | None = None,
    antecedent: Items | None = None,
    consequent: Items | None = None,
    max_consequent_size: int | None = None,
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
) -> Rules:
    """Find association rules.

    With neither a support threshold nor `top`, this is a first look: the 1,000 best supported significant
    rules of up to three items, at any confidence.

    Args:
        data: `Baskets`, a `Stream`, anything that `read` takes with no options, or kept `Itemsets`.
        min_support: The least share of the baskets that must hold all of a rule's items, as a fraction.
        min_count: The same as a number of baskets.
        min_confidence: The least share of the antecedent's baskets that hold the consequent; 0.5 by default.
        min_lift: The least ratio of the confidence to the consequent's support.
        keep: "all" (the default); "essential" for rules that no other implies; "productive" for rules
            more confident than every simpler one; "significant" for rules that chance does not explain.
        antecedent: The items allowed on the left. A table's column stands for all its values.
        consequent: The items allowed on the right.
        max_consequent_size: The most items on the right, or 0 for any. By default 1, or any when essential.
        min_size: The fewest items in a rule, both sides together.
        max_size: The most items in a rule, both sides together.
        containing: Items that every rule must hold, on either side.
        excluding: Items that no rule may hold.
        sort: The column or measure to order by. Without it or `top`, rows stay in the order of the search.
        top: Keep this many of the best rows. It needs no threshold.
        taxonomy: A `Taxonomy` that says which class each item is in.
        level: Mine the classes of this level of the taxonomy, or "all" levels at once.
        within: Mine only inside this class.
        across: Never put two items of one class of this level in a rule.
        since: The first period of a stream to count.
        until: The last period of a stream to count.
        threads: How many threads to use; by default one a core. It never changes the result.
        max_results: Stop with an error rather than build more rows, or more itemsets on the way, than this.
    """
    query = RuleQuery(
        min_support=min_support,
        min_count=min_count,
        min_confidence=min_confidence,
        min_lift=min_lift,
        keep=keep,
        antecedent=antecedent,
        consequent=consequent,
        max_consequent_size=max_consequent_size,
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
    if isinstance(data, Itemsets):
        check_threads_alive()
        return Rules(rules_from_itemsets(data.findings, scope, query))
    return Rules(mine(data, scope, query, find_rules))
