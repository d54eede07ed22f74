"""The one way from whatever a verb was given to the baskets that it mines."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from punnet.api.reading import as_baskets
from punnet.api.stream_input import as_stream
from punnet.errors import PunnetError
from punnet.mining.dependence.query import DependenceQuery
from punnet.mining.groups import AnyQuery, mine_groups
from punnet.mining.inheritance import with_classes
from punnet.mining.taxonomy import in_scope
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings
from punnet.model.labels import as_list
from punnet.model.query import ControlledQuery
from punnet.model.scope import Scope
from punnet.model.taxonomy import Tree
from punnet.reading.taxonomy_recipe import Recipe
from punnet.spark.frames import are_on_spark
from punnet.words import counted

if TYPE_CHECKING:
    from punnet.api.stream import Stream

Find = Callable[[Baskets, AnyQuery], Findings]


def mine(data: Any, scope: Scope, query: AnyQuery, find: Find[AnyQuery]) -> Findings:
    """Run the search `find` on the part of `data` that `scope` asks about."""
    stream = as_stream(data)
    findings = _mine_baskets(data, scope, query, find) if stream is None else _mine_stream(stream, scope, query, find)
    return replace(findings, parameters={**findings.parameters, **scope.parameters()})


def _mine_baskets(data: Any, scope: Scope, query: AnyQuery, find: Find[AnyQuery]) -> Findings:
    check_for_baskets(scope)
    read = as_baskets(data, query.target if isinstance(query, DependenceQuery) else None)
    if isinstance(scope.taxonomy, Recipe):
        scope = replace(scope, taxonomy=scope.taxonomy.of(read))
    if are_on_spark(read):
        from punnet.spark.verbs import mine_on_spark

        baskets, findings = mine_on_spark(read, scope, query, find)
    else:
        baskets = read if scope.taxonomy is None else in_scope(read, scope, query.threads)
        if scope.taxonomy is not None and isinstance(query, DependenceQuery):
            find = partial(find, annotate=partial(with_classes, read, baskets, query))  # type: ignore[call-arg]
        findings = find(baskets, query)
    summary = (what_was_read(read), *baskets.notes, *findings.summary)
    parameters = {**findings.parameters, "noun": read.noun, "ignore_case": read.ignores_case}
    return replace(findings, parameters=parameters, summary=summary)


def _mine_stream(stream: "Stream", scope: Scope, query: AnyQuery, find: Find[AnyQuery]) -> Findings:
    controls = as_list(query.control) if isinstance(query, ControlledQuery) else None
    groups = dict(stream.groups(scope, by_month=controls is not None))
    asks_for_month = "month" in [str(name).strip().lower() for name in controls or ()]
    if asks_for_month and all(baskets.times is None and not baskets.pairs_only for baskets in groups.values()):
        raise PunnetError('`control="month"` needs a stream that was started with a `period` of hour, day or month.')

    def search(name: str, baskets: Baskets, own_query: AnyQuery) -> Findings:
        return stream.annotate(find(baskets, own_query), name, scope, own_query)

    findings, first = mine_groups(groups, stream.taxonomy, scope, query, search), next(iter(groups.values()))
    # Every group carries the same notes, which describe the stream.
    parameters = {**findings.parameters, "ignore_case": first.ignores_case}
    return replace(findings, parameters=parameters, summary=(*first.notes, *findings.summary))


def check_for_baskets(scope: Scope) -> None:
    for option in scope.given("since", "until"):
        raise PunnetError(f"`{option}` asks about the periods of a stream. To cut other input by date, use `where`.")
    if scope.taxonomy is None:
        for option in scope.given("level", "within", "across"):
            raise PunnetError(f"`{option}` needs a `taxonomy` that says which class each item is in.")
    elif not isinstance(scope.taxonomy, Tree | Recipe):
        raise PunnetError(
            f"`taxonomy` must be a Taxonomy, not {type(scope.taxonomy).__name__}. Make one with "
            'punnet.Taxonomy.read("products.csv", item="sku", levels=["department", "aisle"]).'
        )


def what_was_read(baskets: Baskets) -> str:
    origin = f" from {name}" if (name := baskets.details.get("name")) else ""
    items = counted(baskets.n_items, "distinct word" if baskets.layout == "text" else "item")
    link = "of" if baskets.noun == "basket" else "with"
    return f"Read {counted(baskets.n_baskets, baskets.noun)} {link} {items}{origin}."
