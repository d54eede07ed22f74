"""`punnet itemsets`."""

from typing import Annotated

import punnet
from punnet.cli.options.groups import given, option
from punnet.cli.options.output import Output
from punnet.cli.options.query import Search
from punnet.cli.options.reading import Input
from punnet.cli.options.scope import Scope


def command(
    source: Input,
    output: Output,
    search: Search,
    scope: Scope,
    kind: Annotated[str | None, option("all (the default), closed or maximal.", "NAME")] = None,
) -> None:
    """Find frequent, closed or maximal itemsets.

    With no support threshold, this gives a first look: the 1,000 best supported.
    """
    options = given(kind=kind) | search.given() | scope.keywords()
    output.deliver(punnet.itemsets(source.open(), **options))
