"""What a result can do with other baskets: recommend for them, and be checked on them."""

from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any

from punnet.api.result import Result
from punnet.model.findings import Findings
from punnet.model.query import check_whole
from punnet.model.scope import Scope
from punnet.workers import check_threads_alive

if TYPE_CHECKING:
    from punnet.mining.applying.recommending import Recommender


class Recommendations(Result):
    """A row a suggestion: its `basket`, `rank`, `item` and `score`, and the finding behind it."""

    kind = "recommendations"


class Evaluation(Result):
    """A row a finding: its `old_` figures beside its `new_` ones, and whether it `held`."""

    kind = "evaluation"


class Recommending:
    findings: Findings

    def recommend(
        self, baskets: Any, top: int = 5, *, taxonomy: Any = None, threads: int | None = None
    ) -> Recommendations:
        """Suggest what each basket lacks, likeliest first, with the finding behind each suggestion.

        An item's `score` is the highest confidence among the rules, or the pairs that go together, that lead
        to it from the basket. An item that keeps apart from anything in the basket is never suggested.

        Args:
            baskets: One basket, as a list of codes or names; or many, as `Baskets` or anything that `read`
                takes with no options.
            top: The most suggestions for one basket.
            taxonomy: For findings about classes, the `Taxonomy` that puts the baskets' items in them.
            threads: How many threads to use; by default one a core. It never changes the result.
        """
        from punnet.api.applied import recommend

        check_whole("top", top or 0, least=1)
        check_whole("threads", threads, least=1)
        check_threads_alive()
        return Recommendations(recommend(self._recommender, baskets, top, taxonomy, threads))

    @cached_property
    def _recommender(self) -> "Recommender":
        """Kept, so that asking basket by basket does not index the findings each time."""
        from punnet.mining.applying.recommending import Recommender

        return Recommender(self.findings)


class Evaluating:
    findings: Findings

    def evaluate(
        self,
        baskets: Any,
        *,
        taxonomy: Any = None,
        since: str | date | None = None,
        until: str | date | None = None,
        threads: int | None = None,
    ) -> Evaluation:
        """Recount every finding on other baskets, matching items by code or else by name.

        An itemset or a rule `held` if it meets the search's thresholds again, a least count being taken as a
        share of the baskets. A dependency held if it has the same direction and is significant under the
        same control, corrected for the number of findings rechecked.

        Args:
            baskets: `Baskets`, a `Stream`, or anything that `read` takes with no options.
            taxonomy: For findings about classes, the `Taxonomy` that puts the baskets' items in them.
            since: The first period of a stream to count.
            until: The last period of a stream to count.
            threads: How many threads to use; by default one a core. It never changes the result.
        """
        from punnet.api.applied import evaluate

        check_whole("threads", threads, least=1)
        check_threads_alive()
        scope = Scope(taxonomy=taxonomy, since=since, until=until)
        return Evaluation(evaluate(self.findings, baskets, scope, threads))
