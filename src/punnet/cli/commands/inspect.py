"""`punnet inspect`."""

import punnet
from punnet.cli.messages import show
from punnet.cli.options.reading import Input, as_source


def command(source: Input) -> None:
    """Say how the input is read, what is in it, and which command to try next."""
    show(str(punnet.inspect(as_source(source.inputs), **source.read_options())))
