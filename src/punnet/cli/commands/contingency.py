"""`punnet contingency`."""

from typing import Annotated

import punnet
from punnet.cli.options.groups import given, option
from punnet.cli.options.output import Output
from punnet.cli.options.query import Control, Threads
from punnet.cli.options.reading import Input
from punnet.cli.options.scope import Scope


def command(
    source: Input,
    output: Output,
    scope: Scope,
    items: Annotated[list[str], option("An item of the set. Repeat it for each.", "ITEM")],
    control: Control = None,
    threads: Threads = None,
) -> None:
    """Show the whole table and the tests of one set of items, dependent or not."""
    options = given(control=control, threads=threads) | scope.keywords()
    output.deliver(punnet.contingency(source.open(), items, **options))
