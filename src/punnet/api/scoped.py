"""The one way from whatever a verb was given to the baskets that it mines."""

from collections.abc import Callable
from typing import Any, TypeVar

from punnet.api.reading import as_baskets
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings
from punnet.model.query import Query
from punnet.model.scope import Scope

AnyQuery = TypeVar("AnyQuery", bound=Query)


def mine(data: Any, scope: Scope, query: AnyQuery, find: Callable[[Baskets, AnyQuery], Findings]) -> Findings:
    """Run the search `find` on `data`."""
    return find(as_baskets(data), query)
