"""The three verbs on a cluster: the local searches, given its counts."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import polars as pl

from punnet.errors import PunnetError
from punnet.kernels.dependence.pairs import Items
from punnet.mining.dependence import summary
from punnet.mining.dependence.choosing import choose_items
from punnet.mining.dependence.control import NO_CONTROL
from punnet.mining.dependence.find import Annotate, find_dependencies, findings_of, fitted_to
from punnet.mining.dependence.frame import frame_of
from punnet.mining.dependence.query import DependenceQuery
from punnet.mining.dependence.search import Search
from punnet.mining.inheritance import with_classes
from punnet.mining.itemsets.find import find_itemsets
from punnet.mining.ranked import Ranking
from punnet.mining.rules.find import find_rules
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings
from punnet.model.rows import as_ids
from punnet.model.scope import Scope
from punnet.spark.baskets import SparkBaskets, refuse
from punnet.spark.counter import SparkCounter, control_on_spark
from punnet.spark.inheritance import SparkTracer
from punnet.spark.miner import SparkMiner, marked_miner


def mine_on_spark(given: Baskets, scope: Scope, query: Any, find: Callable[..., Findings]) -> tuple[Baskets, Findings]:
    """The baskets in `scope`, and what the local search `find` would find in them."""
    if find not in (find_itemsets, find_rules, find_dependencies):
        refuse()
    read = cast(SparkBaskets, given)
    baskets = read if scope.taxonomy is None else read.in_scope(scope)
    if find is find_dependencies:
        annotate = partial(with_classes, read, baskets, query, tracer=SparkTracer(query))
        return baskets, _dependencies(baskets, query, None if scope.taxonomy is None else annotate)
    return baskets, find(baskets, query, SparkMiner if find is find_itemsets else marked_miner)


def _dependencies(baskets: SparkBaskets, query: DependenceQuery, annotate: Annotate | None) -> Findings:
    if query.target is not None or query.of == "columns":
        option = "`target`" if query.target else '`of="columns"`'
        raise PunnetError(f"{option} does not apply on Spark. For the sets of one item, use `containing`.")
    query, _ = fitted_to(baskets, query)
    labels, counts = baskets.labels, baskets.item_counts
    chosen, notes = choose_items(labels, counts, baskets.n_baskets, query)
    control = NO_CONTROL if query.classic else control_on_spark(baskets, query.control)
    ranking = Ranking.of(counts, chosen)
    items = Items(ranking.counts, as_ids(baskets.spans[ranking.items]), baskets.n_baskets)
    search = Search(SparkCounter(baskets, ranking, control, query.threads), items, bool(control), query)
    search.run()
    frame = pl.concat(
        frame_of(found, search.log_p_adjusted(found), ranking.items, labels, query.classic)
        for found, *_ in search.levels
    )
    notes += [] if query.classic else summary.suggest_dates(baskets, control)
    frame = annotate(frame, search.log_threshold(2)) if annotate else frame
    return findings_of(frame, search, control, labels, counts, notes)
