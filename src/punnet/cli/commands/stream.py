"""`punnet stream`."""

from pathlib import Path
from typing import Annotated

import typer

import punnet
from punnet.cli.messages import say
from punnet.cli.options.groups import option
from punnet.cli.options.reading import Reading
from punnet.cli.options.scope import Catalogue
from punnet.cli.options.state import StateFile


def command(
    state: StateFile,
    reading: Reading,
    catalogue: Catalogue,
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[INPUT...]", help="Files, a folder, or - for standard input."),
    ] = None,
    track: Annotated[
        list[str] | None,
        option(
            "Count within a class, a level's classes, or 'a + b + c'. Repeatable. Default: all that fit.",
            "GROUP",
        ),
    ] = None,
    untrack: Annotated[
        list[str] | None, option("Stop counting a group, keeping its counts. Repeatable.", "GROUP")
    ] = None,
    period: Annotated[str | None, option("Count by hour, day, week, month, quarter or year of --time.", "NAME")] = None,
    keep_periods: Annotated[int | None, option("Keep only so many of the latest periods.", "N")] = None,
    memory_mb: Annotated[int | None, option("The budget for counts. Default: 256.", "N")] = None,
    threads: Annotated[int | None, option("How many threads count. Default: one for each core.", "N")] = None,
) -> None:
    """Count baskets in one pass into a state file, which is made if absent.

    Each file counts exactly once, however often it is given. Later runs use the stored options.
    With no INPUT, this says what the state holds.
    """
    options = {"track": track, "period": period, "keep_periods": keep_periods, "memory_mb": memory_mb}
    options |= reading.read_options()
    taxonomy = catalogue.read_taxonomy()
    if not (inputs or untrack or taxonomy or any(value is not None for value in options.values())):
        stream = punnet.Stream.load(state.path)
    else:
        with punnet.Stream.open(state.path, taxonomy, threads=threads, **options) as stream:
            if untrack:
                stream.untrack(*untrack)
            if inputs:
                stream.update(inputs)
    for sentence in (*stream.notes, *stream.summary):
        say(sentence)
