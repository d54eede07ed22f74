"""`punnet merge`."""

from pathlib import Path
from typing import Annotated

import typer

import punnet
from punnet.cli.messages import say
from punnet.cli.options.state import StateFile


def command(
    states: Annotated[list[Path], typer.Argument(metavar="STATE...", help="The state files to add up.")],
    state: StateFile,
) -> None:
    """Add state files together, matching items by label.

    They are added to --state if that exists. They must share taxonomy, periods and filters, and no file.
    """
    for sentence in punnet.Stream.merge_files(states, into=state.path).summary:
        say(sentence)
