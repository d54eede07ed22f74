"""The verb `compare` and its result."""

from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Any

import polars as pl

from punnet.api.reading import as_baskets
from punnet.api.result import Result
from punnet.api.scoped import what_was_read
from punnet.api.stream_input import as_stream
from punnet.errors import PunnetError
from punnet.mining.dependence.change import ChangeQuery, find_changes
from punnet.mining.groups import mine_groups
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings
from punnet.model.labels import Items, Labels, as_list
from punnet.model.query import MAX_RESULTS
from punnet.model.scope import Scope
from punnet.streaming.periods import UNDATED, span
from punnet.words import counted, quoted

if TYPE_CHECKING:
    from punnet.api.stream import Stream


class Changes(Result):
    """The pairs that go together more (`direction` positive) or less (negative) than they did, surest first."""

    kind = "changes"

    @property
    def new_items(self) -> pl.DataFrame:
        """The items that occur only in the new baskets, commonest first."""
        return self.findings.tables["new_items"].clone()

    @property
    def delisted_items(self) -> pl.DataFrame:
        """The items that occur only in the old baskets, commonest first."""
        return self.findings.tables["delisted_items"].clone()


def compare(
    old: Any,
    new: Any = None,
    *,
    old_since: str | date | None = None,
    old_until: str | date | None = None,
    new_since: str | date | None = None,
    new_until: str | date | None = None,
    within: str | None = None,
    alpha: float = 0.05,
    control: str = "auto",
    min_support: float | None = None,
    min_count: int | None = None,
    min_customers: int | None = None,
    excluding: Items | None = None,
    containing: Items | None = None,
    direction: str | None = None,
    sort: str | None = None,
    top: int | None = None,
    threads: int | None = None,
    max_results: int = MAX_RESULTS,
) -> Changes:
    """Find the pairs whose association really changed. A shift in popularity or in basket sizes is no change.

    Args:
        old: `Baskets`, a `Stream`, or anything that `read` takes with no options.
        new: The same kind of input. Leave it out to compare two date ranges of the stream `old`.
        old_since: For streams, the first period of the old baskets. Likewise the other three dates.
        within: For streams, compare only inside this class.
        control: "auto", "size" or "none". It and the other options are as in `dependencies`.
    """
    query = ChangeQuery(
        alpha=alpha,
        control=control,
        min_support=min_support,
        min_count=min_count,
        min_customers=min_customers,
        excluding=excluding,
        containing=containing,
        direction=direction,
        sort=sort,
        top=top,
        threads=threads,
        max_results=max_results,
    )
    old_scope = Scope(within=within, since=old_since, until=old_until)
    new_scope = Scope(within=within, since=new_since, until=new_until)
    old_stream = as_stream(old)
    new_stream = old_stream if new is None else as_stream(new)
    if old_stream is not None and new_stream is not None:
        return Changes(_compare_streams(old_stream, old_scope, new_stream, new_scope, query))
    if new is None or old_stream is not None or new_stream is not None:
        raise PunnetError("Give two sets of baskets, two states, or one state with two date ranges.")
    if old_scope.parameters() or new_scope.parameters():
        raise PunnetError("Date ranges and `within` ask about states. To cut other input, use `where`.")
    before, after = as_baskets(old), as_baskets(new)
    findings = find_changes(before, after, query)
    said = _introduce("Old", (what_was_read(before), *before.notes)) + _introduce(
        "New", (what_was_read(after), *after.notes)
    )
    return Changes(replace(findings, summary=(*said, *findings.summary)))


def _compare_streams(old: "Stream", old_scope: Scope, new: "Stream", new_scope: Scope, query: ChangeQuery) -> Findings:
    _check_apart(old, old_scope, new, new_scope)
    if (old.taxonomy is None) != (new.taxonomy is None):
        raise PunnetError("Only one of these states has a `taxonomy`, so their groups do not match. Count both alike.")
    olds, news = _groups_of(old, old_scope, "old"), _groups_of(new, new_scope, "new")
    one_sided = sorted(name for group, (name, _) in (olds | news).items() if group not in olds or group not in news)
    before = {name: olds[group][1] for group, (name, _) in news.items() if group in olds}
    if not (after := {name: baskets for name, baskets in news.values() if name in before}):
        raise PunnetError("The two states track no group in common, so there is nothing to compare.")

    def search(name: str, baskets: Baskets, own_query: ChangeQuery) -> Findings:
        found = find_changes(before[name], baskets, _for_group(own_query, baskets.labels))
        return replace(
            found, parameters={**found.parameters, "containing": query.containing, "excluding": query.excluding}
        )

    findings = mine_groups(after, new.taxonomy, new_scope, query, search)
    name = next(iter(after))
    said = _introduce("Old", before[name].notes) + _introduce("New", after[name].notes)
    if one_sided:
        said.append(f"Left out {counted(len(one_sided), 'group')} counted on one side only: {quoted(one_sided, 3)}.")
    return replace(findings, summary=(*said, *findings.summary))


def _groups_of(stream: "Stream", scope: Scope, side: str) -> dict[frozenset[str], tuple[str, Baskets]]:
    groups = stream.groups(scope)
    if not any(baskets.n_baskets for _, baskets in groups):
        raise PunnetError(
            f"There are no {side} baskets to compare. Count some, or widen `{side}_since` and `{side}_until`."
        )
    with stream.viewing() as view:
        return {view.identity(view.find(name)): (name, baskets) for name, baskets in groups}


def _for_group(query: ChangeQuery, labels: Labels) -> ChangeQuery:
    """With this group's own names for items, since the query may name those of other groups, or classes above."""
    wanted = [labels.matching(item, "containing") for item in as_list(query.containing)]
    return replace(
        query,
        containing=[labels.names.filter(meant)[0] for meant in wanted if not meant.all()],
        excluding=labels.names.filter(labels.matching(as_list(query.excluding), "excluding")).to_list(),
    )


def _check_apart(old: "Stream", old_scope: Scope, new: "Stream", new_scope: Scope) -> None:
    """Refuse two sides that hold some of the same baskets."""
    with old.viewing() as view:
        old_state, old_periods = view.state, {*view.periods[view.range_of(old_scope)].tolist()}
    with new.viewing() as view:
        shared = sorted(old_periods & {*view.periods[view.range_of(new_scope)].tolist()})
        overlap, period = view.state.overlap_with(old_state), view.state.settings.period
    if old is not new and overlap and (shared or period != old_state.settings.period):
        raise PunnetError(f"Cannot compare these states: {overlap}. Give date ranges that share no period.")
    if old is new and shared:
        which = ""
        if period is not None and UNDATED not in shared:
            which = f" It counts by whole {period}s, and both hold {span(shared[0], shared[-1], period)}."
        raise PunnetError(
            f"The two date ranges of a state must share no period.{which} Give `old_until` and a later `new_since`."
        )


def _introduce(side: str, sentences: tuple[str, ...]) -> list[str]:
    return [f"{side}: {sentence}" for sentence in sentences]
