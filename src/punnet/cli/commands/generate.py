"""`punnet generate`."""

from typing import Annotated

import punnet
from punnet.cli.options.groups import given, option
from punnet.cli.options.output import Output


def command(
    output: Output,
    kind: Annotated[str | None, option("shop (the default), a made-up grocer; or quest.", "NAME")] = None,
    baskets: Annotated[int | None, option("How many. Default: 20,000, or 100,000 for quest.", "N")] = None,
    seed: Annotated[int | None, option("The same seed gives the same lines. Default: 0.", "N")] = None,
    items: Annotated[int | None, option("Quest: how many items. Default: 1,000.", "N")] = None,
    basket_size: Annotated[float | None, option("Quest: the mean basket size. Default: 20.", "X")] = None,
    patterns: Annotated[int | None, option("Quest: how many patterns. Default: twice the items.", "N")] = None,
    pattern_size: Annotated[float | None, option("Quest: the mean pattern size. Default: 4.", "X")] = None,
) -> None:
    """Make synthetic order lines, to be read with --basket basket --item item."""
    shape = given(items=items, basket_size=basket_size, patterns=patterns, pattern_size=pattern_size)
    lines = punnet.generate(**given(kind=kind, baskets=baskets, seed=seed), **shape)
    output.deliver_data(lines, f"Made {lines.height:,} synthetic order lines.")
