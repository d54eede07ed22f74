"""The tests that trace inherited pairs, from counts that are added up over a cluster."""

from typing import cast

import numpy as np

from punnet.mining.dependence.control import NO_CONTROL
from punnet.mining.dependence.counting import LocalCounter
from punnet.mining.dependence.listed import ListedTests
from punnet.mining.inheritance import Tracer, baskets_within
from punnet.mining.ranked import Census, Ranking
from punnet.model.baskets import Baskets
from punnet.model.placement import Placement
from punnet.model.rows import Flags, Ids
from punnet.spark.baskets import SparkBaskets
from punnet.spark.counter import SparkCounter, control_on_spark
from punnet.spark.sums import ListedSums


class SparkTracer(Tracer):
    def lift(self, read: Baskets, placement: Placement, chosen: Flags) -> Baskets:
        return cast(SparkBaskets, read).lifted(placement, chosen)

    def test_pairs(self, baskets: Baskets, pairs: Ids, log_threshold: float) -> ListedTests:
        baskets, query = cast(SparkBaskets, baskets), self.query
        control = NO_CONTROL if query.classic else control_on_spark(baskets, query.control)
        counter = SparkCounter(baskets, _ranking_of(baskets, pairs), control, query.threads)
        return counter.test_pairs(pairs, log_threshold)

    def test_within(self, baskets: Baskets, classes: Ids, pairs: list[Ids], log_threshold: float) -> list[ListedTests]:
        baskets = cast(SparkBaskets, baskets)
        rankings, n_strata = [_ranking_of(baskets, own) for own in pairs], baskets.n_size_bins
        ranks = [ranking.rank_of[own] for ranking, own in zip(rankings, pairs, strict=True)]
        items, counts = [ranking.items for ranking in rankings], baskets.item_counts

        def count(block: Baskets) -> list[ListedSums]:
            within, sums = baskets_within(block, classes), []
            for number, own in enumerate(ranks):
                inside, codes = within(number)
                census, ranking = (
                    Census(inside.rows, inside.n_items, 1),
                    Ranking.in_order(counts, items[number]),
                )
                units = LocalCounter(inside, census, ranking, NO_CONTROL, 1, codes).units
                sums.append(ListedSums.of(units, own, n_strata))
            return sums

        totals = baskets.total(count, lambda one, other: list(map(ListedSums.plus, one, other)))
        return [sums.test(ranks[n], len(items[n]), log_threshold) for n, sums in enumerate(totals)]


def _ranking_of(baskets: SparkBaskets, pairs: Ids) -> Ranking:
    return Ranking.of(baskets.item_counts, np.isin(np.arange(baskets.n_items), pairs))
