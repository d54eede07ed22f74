"""One search run on each of a stream's groups."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np
import polars as pl

from punnet import progress
from punnet.errors import PunnetError
from punnet.mining.dependence.control import control_for
from punnet.mining.dependence.query import DependenceQuery
from punnet.mining.group_findings import joined
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings
from punnet.model.labels import as_list
from punnet.model.members import Members
from punnet.model.query import Query, too_many_results
from punnet.model.scope import Scope
from punnet.model.taxonomy import Tree
from punnet.words import quoted

AnyQuery = TypeVar("AnyQuery", bound=Query)
GroupSearch = Callable[[str, Baskets, AnyQuery], Findings]
"""Given a group's name, its baskets and the query for it."""

_WORTH_THREADS = 1 << 14
"""Most of a taxonomy's groups have fewer entries, and are searched in less time than threads take to start."""
_TWO_MEMBERS = (
    "In a group of two, a basket's size already says whether they are together, so the controlled test can find "
    'nothing. Use `control="none"`, or `track` them with more items.'
)


def mine_groups(
    groups: Mapping[str, Baskets],
    tree: Tree | None,
    scope: Scope,
    query: AnyQuery,
    search: GroupSearch[AnyQuery],
) -> Findings:
    """The findings of every group, each out of its own baskets.

    A column names the group, unless one was asked for alone or the stream is a single group of items.
    """
    members = Members({name: baskets.labels for name, baskets in groups.items()}, tree)
    relevant, refusals = _relevant(members, query), _refusals(groups, query)
    if len(groups) == 1 and (scope.within is not None or tree is None):
        return _search_one(relevant[0], groups[relevant[0]], members, query, search)
    if query.names_one_set:
        for item in as_list(query.containing):
            if tree is not None and len(tree.named(item)) > 1:
                tree.find(item, "items")  # Refuses it: the choice of a group must not settle what it means.
        name = max(relevant, key=lambda name: (_fits(groups[name], query), groups[name].n_baskets))
        findings = _search_one(name, groups[name], Members({name: groups[name].labels}, tree), query, search)
        return replace(findings, summary=(f"Counted in the group {name!r}.", *findings.summary))
    # With nothing else to test, a group that is refused gives its error below.
    names = [name for name in relevant if name not in refusals] or relevant
    # One row more than is wanted lets the last cut tell whether it splits a tie.
    own_query = replace(
        query,
        top=query.top and query.top + 1,
        max_results=query.max_results + bool(query.top),
        n_families=max(1, len(groups) - len(refusals)),
    )
    found: dict[str, Findings] = {}
    n_rows = 0
    with progress.task("Mining groups", len(names)) as advance:
        for name in names:
            try:
                found[name] = _search_one(name, groups[name], members, own_query, search)
            except PunnetError as error:
                raise PunnetError(f"In the group {name!r}: {error}") from None
            n_rows += found[name].frame.height
            if min(n_rows, query.top or n_rows) > query.max_results:
                raise too_many_results(query.max_results, "Give `top`, or name one group with `within`.")
            advance(1)
    findings = joined(found, query)
    refused = [name for name in relevant if name in refusals]
    notes = [f"Left out {quoted(refused)}. {refusals[refused[0]]}"] if refused else []
    return replace(findings, summary=(*findings.summary, *notes))


def _search_one(
    name: str, baskets: Baskets, members: Members, query: AnyQuery, search: GroupSearch[AnyQuery]
) -> Findings:
    if len(members.groups) > 1 and len(baskets.rows.items) < _WORTH_THREADS:
        query = replace(query, threads=1)
    findings = search(name, replace(baskets, labels=members.labels_of(name)), query)
    if len(baskets.labels) == 2 and "size" in as_list(findings.parameters.get("control")):
        findings = replace(findings, summary=(*findings.summary, _TWO_MEMBERS))
    if members.tree is None or findings.kind != "dependencies":
        return findings
    # Children of one class inherit nothing from it, and a stream counts no pairs above hand-picked nodes.
    nothing = pl.lit(None, findings.frame.schema["items"])
    frame = findings.frame.with_columns(same_class=members.is_class(name), inherited_from=nothing)
    return replace(findings, frame=frame)


def _relevant(members: Members, query: Query) -> list[str]:
    """The groups that have every item of `containing`, and an item for each side that is named."""
    named = {
        option: as_list(getattr(query, option, None))
        for option in ("containing", "antecedent", "consequent", "target", "excluding")
    }
    spelt = {"containing": "items"} if query.names_one_set else {}
    holders = {
        option: [members.holders(item, spelt.get(option, option)) for item in items] for option, items in named.items()
    }
    del named["excluding"], holders["excluding"]
    needs = holders.pop("containing") + [set().union(*each) for each in holders.values() if each]
    relevant = [name for name in members.groups if all(name in need for need in needs)]
    if not relevant:
        raise PunnetError(
            f"No tracked group has {quoted([item for items in named.values() for item in items])} together. "
            "A stream counts only inside its groups: `track` these as one, for the baskets to come."
        )
    return relevant


def _fits(baskets: Baskets, query: Query) -> bool:
    """Whether a group has counts of the set itself, and not merely of what lies under its classes."""
    try:
        baskets.labels.matching(as_list(query.containing), "items")
    except PunnetError:
        return False
    return not baskets.pairs_only or len(as_list(query.containing)) == 2


def _refusals(groups: Mapping[str, Baskets], query: Query) -> dict[str, str]:
    """The groups that cannot have the control asked for, and why. They need not stop the others."""
    refusals = {}
    for name, baskets in groups.items():
        if baskets.pairs_only and isinstance(query, DependenceQuery) and not query.classic:
            try:
                control_for(baskets, np.zeros(0, np.int64), query.control)
            except PunnetError as error:
                refusals[name] = str(error)
    return refusals
