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
from punnet.model.labels import Items
from punnet.model.query import MAX_RESULTS
from punnet.model.scope import Scope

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
    if old is new and _share_a_period(old, old_scope, new_scope):
        raise PunnetError(
            "The two date ranges of a state must share no period: give `old_until` and a later `new_since`."
        )
    before = dict(old.groups(old_scope))
    after = {name: baskets for name, baskets in new.groups(new_scope) if name in before}
    if not after:
        raise PunnetError("The two states track no group in common, so there is nothing to compare.")

    def search(name: str, baskets: Baskets, own_query: ChangeQuery) -> Findings:
        return find_changes(before[name], baskets, own_query)

    findings = mine_groups(after, new.taxonomy, new_scope, query, search)
    name = next(iter(after))
    said = _introduce("Old", before[name].notes) + _introduce("New", after[name].notes)
    return replace(findings, summary=(*said, *findings.summary))


def _share_a_period(stream: "Stream", first: Scope, second: Scope) -> bool:
    with stream.viewing() as view:
        return bool({*view.periods[view.range_of(first)]} & {*view.periods[view.range_of(second)]})


def _introduce(side: str, sentences: tuple[str, ...]) -> list[str]:
    return [f"{side}: {sentence}" for sentence in sentences]
