"""The `punnet` process. It imports next to nothing until Ctrl-C is taken care of."""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from punnet.cli.interrupts import prompt_interrupts


def main() -> NoReturn:
    with prompt_interrupts():
        status = run(sys.argv[1:])
        for stream in filter(None, (sys.stdout, sys.stderr)):
            try:
                stream.flush()
            except OSError:
                # Or Python would try the closed pipe or full disk again on its way out, and complain.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Carry out one command line, and return its exit status."""
    from punnet.cli.program import exit_status

    return exit_status(arguments)
