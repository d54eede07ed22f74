"""A query for rules, bound to the items that it is asked of. It turns itemsets into labelled rules."""

import polars as pl

from punnet.errors import PunnetError
from punnet.kernels.rules.index import MOST_ITEMS
from punnet.kernels.rules.proposing import Terms
from punnet.mining.itemsets.query import Constraints, size_conditions
from punnet.mining.itemsets.threshold import WORKING_ROWS, Search, answer, smallest
from punnet.mining.quota import TooMany
from punnet.mining.rules.deriving import ALPHA, derive, significance_thresholds, symmetric
from punnet.mining.rules.foreseeing import MODEST_SETS, CountAt, IndexAt, index_with_foresight
from punnet.mining.rules.listing import frame_of
from punnet.mining.rules.measuring import with_measures
from punnet.mining.rules.query import RuleQuery
from punnet.model.findings import Findings
from punnet.model.labels import Labels, as_list
from punnet.model.query import too_many_results
from punnet.model.rows import Counts, Flags


class Question:
    def __init__(self, query: RuleQuery, labels: Labels, n_baskets: int) -> None:
        """`query` has its defaults filled in."""
        self.query, self._labels, self._n_baskets = query, labels, n_baskets
        self.constraints = Constraints.of(labels, query)
        self.may_lead, self.may_follow = self._allowed_in("antecedent"), self._allowed_in("consequent")
        self._keep = query.keep or "all"

    def _allowed_in(self, side: str) -> Flags:
        items = as_list(getattr(self.query, side))
        allowed = self.constraints.allowed & (self._labels.matching(items, side) if items else True)
        if items and not allowed.any():
            raise PunnetError(f"`excluding` leaves out every item of `{side}`.")
        return allowed

    @property
    def needed_items(self) -> Flags:
        """The items whose sets are needed. An essential rule may be covered by one with any item."""
        return self.may_lead | self.may_follow | (self._keep == "essential")

    def needed_size(self, most_items: int | None = None) -> int | None:
        """The size of the largest sets that are needed, if there is a limit."""
        query = self.query
        if query.antecedent is not None:
            n_following = query.max_consequent_size or int(self.may_follow.sum())
            most_items = smallest(most_items, int(self.may_lead.sum()) + n_following)
        size = smallest(query.max_size, most_items)
        return size + 1 if size and self._keep == "essential" else size

    def findings(
        self, index_at: IndexAt, item_counts: Counts, least: int | None, *notes: str, count_at: CountAt | None = None
    ) -> Findings:
        query, n_baskets = self.query, self._n_baskets
        n_varying = int(((item_counts > 0) & (item_counts < n_baskets)).sum())
        log_thresholds = significance_thresholds(n_varying, query.n_families)

        def run(least: int, most_items: int | None, limit: int) -> pl.DataFrame:
            size, terms = self.needed_size(most_items), self._terms(most_items)
            if count_at and self._keep == "all" and limit > MODEST_SETS:
                index = index_with_foresight(index_at, count_at, least, size, limit, terms, query.threads)
            else:
                index = index_at(least, size, max(limit, WORKING_ROWS))
            rules = derive(index, terms, self._keep, log_thresholds, limit, query.threads)
            frame = frame_of(index, rules, self._labels, n_baskets, query.threads)
            if self._keep == "essential":
                frame = frame.with_columns(symmetric=symmetric(index, terms, rules))
            return with_measures(frame, n_baskets, [query.sort] if query.sort else [])

        search = Search(
            run=run,
            noun="rule" if self._keep == "all" else f"{self._keep} rule",
            conditions=self._conditions(),
            n_baskets=n_baskets,
            item_counts=item_counts,
            nests=self._keep != "essential",
        )
        try:
            found = answer(search, query, least)
        except TooMany:
            advice = "The itemsets behind the rules count too. Raise `min_support` or set `max_size`."
            raise too_many_results(query.max_results, advice) from None
        summary = found.summary
        if self._keep == "significant":
            summary += (
                f"Significant means Fisher tests that allow a {ALPHA:.0%} chance of even one false rule. "
                "They take no account of basket size.",
            )
        parameters = {**query.parameters(), **found.parameters()}
        items = self._labels.to_frame().with_columns(count=item_counts)
        return Findings("rules", found.frame, n_baskets, parameters, (*summary, *notes), {"items": items})

    def _conditions(self) -> tuple[str, ...]:
        query = self.query
        confidence = query.min_confidence
        return (
            *size_conditions(query),
            f"with a confidence of at least {confidence:g}" if confidence else "at any confidence",
            *([f"with a lift of at least {query.min_lift:g}"] if query.min_lift else []),
        )

    def _terms(self, most_items: int | None) -> Terms:
        query = self.query
        return Terms(
            n_baskets=self._n_baskets,
            min_confidence=float(query.min_confidence or 0),
            min_lift=float(query.min_lift or 0),
            min_size=int(min(max(2, query.min_size or 2), MOST_ITEMS + 1)),
            max_size=int(min(query.max_size or MOST_ITEMS, most_items or MOST_ITEMS, MOST_ITEMS)),
            max_consequent_size=int(min(query.max_consequent_size or MOST_ITEMS, MOST_ITEMS)),
            all_needs=self.constraints.all_needs,
            needs=self.constraints.needs,
            may_lead=self.may_lead,
            may_follow=self.may_follow,
        )
