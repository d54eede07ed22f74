"""`punnet rules`."""

from typing import Annotated

import punnet
from punnet.cli.options.groups import fraction, given, option
from punnet.cli.options.output import Output
from punnet.cli.options.query import MinLift, Search
from punnet.cli.options.reading import Input
from punnet.cli.options.scope import Scope


def command(
    source: Input,
    output: Output,
    search: Search,
    scope: Scope,
    min_confidence: Annotated[
        float | None, option("The least confidence: 0.8 or 80%. Default: 50%.", "SHARE", parser=fraction)
    ] = None,
    min_lift: MinLift = None,
    antecedent: Annotated[list[str] | None, option("An item allowed on the left. Repeatable.", "ITEM")] = None,
    consequent: Annotated[list[str] | None, option("An item allowed on the right. Repeatable.", "ITEM")] = None,
    keep: Annotated[str | None, option("all (the default), essential, productive or significant.", "NAME")] = None,
    max_consequent_size: Annotated[
        int | None,
        option("The most items on the right; 0 for any. Default: 1, or any for essential rules.", "N"),
    ] = None,
) -> None:
    """Find association rules.

    INPUT may also be itemsets saved as Parquet. With no support threshold, this gives a first look.
    """
    options = given(
        min_confidence=min_confidence,
        min_lift=min_lift,
        antecedent=antecedent,
        consequent=consequent,
        keep=keep,
        max_consequent_size=max_consequent_size,
    )
    options |= search.given() | scope.keywords()
    output.deliver(punnet.rules(source.open(saved=["itemsets"]), **options))
