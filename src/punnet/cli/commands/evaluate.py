"""`punnet evaluate`."""

from typing import Annotated

from punnet.cli.options.groups import given, option
from punnet.cli.options.output import Output
from punnet.cli.options.query import Threads
from punnet.cli.options.reading import Input
from punnet.cli.options.saved import Saved
from punnet.cli.options.scope import Catalogue


def command(
    saved: Saved,
    source: Input,
    output: Output,
    catalogue: Catalogue,
    since: Annotated[str | None, option("The first period of a state to count.", "DATE")] = None,
    until: Annotated[str | None, option("The last period of a state to count.", "DATE")] = None,
    threads: Threads = None,
) -> None:
    """Recount a saved result on other baskets or a state, and show what held."""
    evaluate = saved.method("evaluate", "itemsets, rules or dependencies")
    options = given(since=since, until=until, threads=threads, taxonomy=catalogue.read_taxonomy())
    output.deliver(evaluate(source.open(), **options))
