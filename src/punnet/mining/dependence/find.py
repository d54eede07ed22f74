"""The verb `dependencies`, from baskets to findings."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.kernels.dependence.pairs import Items
from punnet.mining.dependence import summary
from punnet.mining.dependence.choosing import choose_items
from punnet.mining.dependence.columns import dependent_columns
from punnet.mining.dependence.control import NO_CONTROL, Control, control_for
from punnet.mining.dependence.counting import LocalCounter
from punnet.mining.dependence.customers import Customers, left_out_note, with_min_customers
from punnet.mining.dependence.found import Found
from punnet.mining.dependence.frame import frame_of, in_order, select_rows
from punnet.mining.dependence.money import value_per_basket
from punnet.mining.dependence.query import DependenceQuery
from punnet.mining.dependence.search import Search
from punnet.mining.dependence.target import TargetSearch, rank_targets_last, rate_columns
from punnet.mining.ranked import Census, Ranking
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings
from punnet.model.labels import Labels, as_list
from punnet.model.rows import Counts, Flags, as_ids

Annotate = Callable[[pl.DataFrame, float], pl.DataFrame]
"""Adds columns to all the dependent sets, with their `ids`, given ln of the pairs' threshold."""


def find_dependencies(baskets: Baskets, query: DependenceQuery, annotate: Annotate | None = None) -> Findings:
    query, limit_notes = fitted_to(baskets, query)
    labels, n_baskets = baskets.labels, baskets.n_baskets
    census = Census(baskets.rows, baskets.n_items, query.threads)
    chosen, notes = choose_items(labels, census.counts, n_baskets, query)
    if query.of == "columns":
        return _of_columns(baskets, census.counts, chosen, query, notes)
    control = NO_CONTROL if query.classic else control_for(baskets, census.counts, query.control)
    is_target = labels.matching(as_list(query.target), "target")
    ranking = rank_targets_last(census.counts, chosen, is_target) if query.target else Ranking.of(census.counts, chosen)
    counter = LocalCounter(baskets, census, ranking, control, query.threads)
    items = Items(ranking.counts, as_ids(baskets.spans[ranking.items]), n_baskets)
    if query.target:
        search: Search = TargetSearch(
            counter, items, bool(control), query, n_conditions=int((chosen & ~is_target).sum())
        )
    else:
        search = Search(counter, items, bool(control), query)
    search.run()

    pairs, *larger = (level.found for level in search.levels)
    found = [pairs, *(own for own in larger if len(own.sets))]
    frames = [_frame_of_level(own, search, counter, ranking, baskets) for own in found]
    if n_dropped := sum(len(own.sets) for own in found) - sum(frame.height for frame in frames):
        notes.append(left_out_note(n_dropped, query))
    notes += limit_notes + ([] if query.classic else summary.suggest_dates(baskets, control))
    frame = pl.concat(frames, how="diagonal")
    if annotate:
        frame = annotate(frame, search.log_threshold(2))
    return findings_of(frame, search, control, labels, census.counts, notes)


def findings_of(
    frame: pl.DataFrame,
    search: Search,
    control: Control,
    labels: Labels,
    item_counts: Counts,
    notes: list[str],
) -> Findings:
    """Select, order and wrap the rows of a finished search."""
    query, n_found = search.query, frame.height
    frame = select_rows(frame, query, labels).drop("ids")
    if frame.height < n_found:
        notes = [*notes, f"Of {n_found:,} findings, {frame.height:,} are of the kind asked for."]
    frame, cut_notes = in_order(frame, query)
    parameters = query.parameters() | {
        "control": control.names,
        "n_items": len(search.items.counts),
        "log_pair_threshold": search.log_threshold(2),
    }
    if not query.classic and query.correction == "fwer":
        parameters["log_divisors"] = {str(lvl.found.size): search.log_divisor(lvl.found.size) for lvl in search.levels}
    sentences = (*summary.what_was_tested(search, control), *notes, *cut_notes)
    tables = {"items": labels.to_frame().with_columns(count=item_counts), "by_size": summary.by_size(search)}
    return Findings("dependencies", frame, search.items.n_baskets, parameters, sentences, tables)


def fitted_to(baskets: Baskets, query: DependenceQuery) -> tuple[DependenceQuery, list[str]]:
    """Refuse what these baskets cannot answer, and fill in the defaults that depend on them."""
    baskets.labels.matching(as_list(query.containing), "containing")  # A misspelt name should not cost a search.
    query = with_min_customers(query, baskets.customers is not None)
    if not baskets.pairs_only or query.last_size == 2:
        return query, []
    if max(query.max_size or 0, query.min_size or 0) > 2:
        raise PunnetError("This group was too wide for subset counts and holds only pair counts: give `max_size=2`.")
    return replace(query, max_size=2), ["Larger sets were not tested: this group holds only pair counts."]


def _frame_of_level(
    found: Found, search: Search, counter: LocalCounter, ranking: Ranking, baskets: Baskets
) -> pl.DataFrame:
    """The rows for one size of set, with all that the baskets can add to them."""
    query = search.query
    frame = frame_of(found, search.log_p_adjusted(found), ranking.items, baskets.labels, query.classic)
    if query.target:
        frame = frame.with_columns(**rate_columns(found, ranking, baskets.labels, baskets.n_baskets))
    if baskets.values is not None and found.size == 2:
        values = baskets.values[ranking.entries(baskets.rows)]
        usual = value_per_basket(counter.units, values, ranking.counts, found.sets, found.cells[:, -1], query.threads)
        frame = frame.with_columns(extra_value=(pl.col("count") - pl.col("expected")) * pl.Series(usual))
    if baskets.customers is not None:
        customers = Customers(baskets.customers, counter, query.threads)
        n_customers, heaviest = customers.behind(found)
        frame = frame.with_columns(n_customers=n_customers)
        if query.min_customers and query.min_customers > 1:
            judge, controlled = search.judge(found.size), search.controlled and found.size == 2
            beyond_habit = found.log_p <= judge.log_threshold * customers.design_effects(found.sets)
            rows = np.flatnonzero((n_customers >= query.min_customers) & beyond_habit)
            frame = frame[rows[customers.survive(found.take(rows), heaviest[rows], judge, controlled)]]
    return frame


def _of_columns(baskets: Baskets, counts: Counts, chosen: Flags, query: DependenceQuery, notes: list[str]) -> Findings:
    frame, n_dependent, n_tested = dependent_columns(baskets, chosen, query)
    frame, cut_notes = in_order(frame, query)
    tested = f"Tested {summary.sets_of(2, n_tested)} of columns. {summary.guarantee(query)}"
    parameters = query.parameters() | {"control": [], "log_divisors": {"2": math.log(max(1, n_tested))}}
    by_size = summary.size_table([(2, n_tested, n_tested, 0, n_dependent)])
    tables = {"items": baskets.labels.to_frame().with_columns(count=counts), "by_size": by_size}
    return Findings("dependencies", frame, baskets.n_baskets, parameters, (tested, *notes, *cut_notes), tables)
