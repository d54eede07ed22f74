"""The one way from whatever a verb was given to the baskets that it mines."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from punnet.api.reading import as_baskets
from punnet.errors import PunnetError
from punnet.mining.dependence.query import DependenceQuery
from punnet.mining.inheritance import with_classes
from punnet.mining.taxonomy import in_scope
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings
from punnet.model.query import Query
from punnet.model.scope import Scope
from punnet.model.taxonomy import Tree
from punnet.reading.taxonomy_recipe import Recipe

AnyQuery = TypeVar("AnyQuery", bound=Query)


def mine(data: Any, scope: Scope, query: AnyQuery, find: Callable[[Baskets, AnyQuery], Findings]) -> Findings:
    """Run the search `find` on the part of `data` that `scope` asks about."""
    _check_for_baskets(scope)
    read = as_baskets(data)
    if isinstance(scope.taxonomy, Recipe):
        scope = replace(scope, taxonomy=scope.taxonomy.of(read))
    baskets = read if scope.taxonomy is None else in_scope(read, scope, query.threads)
    if scope.taxonomy is not None and isinstance(query, DependenceQuery):
        find = partial(find, annotate=partial(with_classes, read, baskets, query))  # type: ignore[call-arg]
    findings = find(baskets, query)
    return replace(
        findings,
        parameters={**findings.parameters, **scope.parameters()},
        summary=(_what_was_read(read), *baskets.notes, *findings.summary),
    )


def _check_for_baskets(scope: Scope) -> None:
    for option in scope.given("since", "until"):
        raise PunnetError(
            f"`{option}` asks about the periods of a stream. To cut other input by date, use `where`."
        )
    if scope.taxonomy is None:
        for option in scope.given("level", "within", "across"):
            raise PunnetError(f"`{option}` needs a `taxonomy` that says which class each item is in.")
    elif not isinstance(scope.taxonomy, Tree | Recipe):
        raise PunnetError(
            f"`taxonomy` must be a Taxonomy, not {type(scope.taxonomy).__name__}. Make one with "
            'punnet.Taxonomy.read("products.csv", item="sku", levels=["department", "aisle"]).'
        )


def _what_was_read(baskets: Baskets) -> str:
    origin = f" from {name}" if (name := baskets.details.get("name")) else ""
    n, m = baskets.n_baskets, baskets.n_items
    return f"Read {n:,} basket{'s' * (n != 1)} of {m:,} item{'s' * (m != 1)}{origin}."
