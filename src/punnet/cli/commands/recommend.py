"""`punnet recommend`."""

from pathlib import Path
from typing import Annotated

import typer

from punnet.cli.options.groups import given, option
from punnet.cli.options.output import Output
from punnet.cli.options.query import Threads
from punnet.cli.options.reading import Reading
from punnet.cli.options.saved import Saved
from punnet.cli.options.scope import Catalogue
from punnet.errors import PunnetError


def command(
    saved: Saved,
    reading: Reading,
    output: Output,
    catalogue: Catalogue,
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="INPUT", help="The baskets: files, a folder, or - for standard input."),
    ] = None,
    items: Annotated[
        list[str] | None, option("An item of one basket, in place of INPUT. Repeat it for each.", "ITEM")
    ] = None,
    top: Annotated[int | None, option("The most suggestions for a basket. Default: 5.", "N")] = None,
    threads: Threads = None,
) -> None:
    """Suggest what each basket lacks, from saved rules or dependencies."""
    if bool(inputs) == bool(items):
        raise PunnetError("Give either the baskets as INPUT, or one basket with `items`.")
    for name in reading.read_options() if items else ():
        raise PunnetError(f"`{name}` says how to read INPUT. Name each item of one basket with `items`.")
    recommend = saved.method("recommend", "rules or dependencies")
    options = given(top=top, threads=threads, taxonomy=catalogue.read_taxonomy())
    output.deliver(recommend(reading.open_paths(inputs) if inputs else set(items or ()), **options))
