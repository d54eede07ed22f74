"""`punnet compare`."""

from pathlib import Path
from typing import Annotated

import typer

import punnet
from punnet.cli.options.groups import given, option
from punnet.cli.options.output import Output
from punnet.cli.options.query import Alpha, MinCustomers, Selection
from punnet.cli.options.reading import Reading


def _date(text: str) -> object:
    return option(text, "DATE", panel="State files")


def command(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="A file, a folder or a *.punnet state.")],
    reading: Reading,
    output: Output,
    selection: Selection,
    new: Annotated[
        Path | None, typer.Argument(metavar="NEW", help="Leave out to compare two date ranges of one state.")
    ] = None,
    alpha: Alpha = None,
    control: Annotated[str | None, option("auto (the default), size or none.", "WHAT")] = None,
    direction: Annotated[str | None, option("Keep only positive (closer) or negative changes.", "NAME")] = None,
    min_customers: MinCustomers = None,
    old_since: Annotated[str | None, _date("The first old period.")] = None,
    old_until: Annotated[str | None, _date("The last old period.")] = None,
    new_since: Annotated[str | None, _date("The first new period.")] = None,
    new_until: Annotated[str | None, _date("The last new period.")] = None,
    within: Annotated[str | None, option("Compare inside this class.", "CLASS", panel="State files")] = None,
) -> None:
    """Find the pairs whose association really changed between two inputs."""
    dates = given(old_since=old_since, old_until=old_until, new_since=new_since, new_until=new_until)
    options = given(alpha=alpha, control=control, direction=direction, min_customers=min_customers, within=within)
    options |= dates | selection.given()
    inputs = [reading.open_paths([path]) for path in (old, new) if path is not None]
    output.deliver(punnet.compare(*inputs, **options))
