"""`punnet dependencies`."""

from typing import Annotated

import punnet
from punnet.cli.options.groups import fraction, given, option
from punnet.cli.options.output import Output
from punnet.cli.options.query import Alpha, Control, MinCustomers, MinLift, Search
from punnet.cli.options.reading import Input
from punnet.cli.options.scope import Scope


def command(
    source: Input,
    output: Output,
    search: Search,
    scope: Scope,
    alpha: Alpha = None,
    control: Control = None,
    direction: Annotated[str | None, option("Keep only positive (together) or negative (apart).", "NAME")] = None,
    min_lift: MinLift = None,
    min_customers: MinCustomers = None,
    of: Annotated[str | None, option("Test items (the default), or a table's whole columns.", "NAME")] = None,
    correction: Annotated[str | None, option("fwer (the default), or fdr for pairs only.", "NAME")] = None,
    method: Annotated[str | None, option("exact (the default), or classic as published in 1998.", "NAME")] = None,
    cell_count: Annotated[int | None, option("Keep tables with this many baskets in enough cells.", "N")] = None,
    cell_fraction: Annotated[
        float | None, option("The share of cells that is enough.", "SHARE", parser=fraction)
    ] = None,
) -> None:
    """Find what goes together and what keeps apart, beyond chance."""
    options = given(
        alpha=alpha,
        control=control,
        direction=direction,
        min_lift=min_lift,
        min_customers=min_customers,
        target=source.target,
        of=of,
        correction=correction,
        method=method,
        cell_count=cell_count,
        cell_fraction=cell_fraction,
    )
    options |= search.given() | scope.keywords()
    output.deliver(punnet.dependencies(source.open(asks_target=True), **options))
