"""What the command line says: summaries, notes and errors on standard error, and reports."""

import ast
import io
import os
import re
import shlex
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, BinaryIO

from punnet.atomic import write_errors
from punnet.cli.discovery import option_names
from punnet.errors import PunnetError
from punnet.writing.display.printable import printable

if TYPE_CHECKING:
    from rich.console import Console

_QUOTED_OPTION = re.compile(r"`([a-z_]+)(?:=([^`]+))?`")


def say(message: str, style: str = "") -> None:
    """Tell the user something, with options spelled as flags. Nobody listening is no reason to stop."""
    lines = _lines(message)
    with suppress(OSError):
        if on_terminal():
            console = error_console()
            console.out("\n".join(_wrapped(line, console.width) for line in lines), style=style)
        elif sys.stderr:
            print(*lines, sep="\n", file=sys.stderr, flush=True)


def show(report: str) -> None:
    """Print a report that is the command's own output."""
    with standard_output() as file:
        file.write("".join(f"{line}\n" for line in _lines(report)).encode())


@contextmanager
def standard_output() -> Iterator[BinaryIO]:
    """Standard output for bytes: all of them get there, or an error says why not."""
    if sys.stdout is None:
        raise PunnetError("Standard output is closed. Leave it open, or name a file with -o.")
    # Under PYTHONUNBUFFERED the stream is raw, and on a full disk would take part of a write in silence.
    if isinstance(sys.stdout.buffer, io.RawIOBase):
        with write_errors("standard output"), os.fdopen(sys.stdout.fileno(), "wb", closefd=False) as file:
            yield file
    else:
        with write_errors("standard output"):
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()


def _lines(message: str) -> list[str]:
    return [printable(line) for line in respell(message).split("\n")]


def on_terminal() -> bool:
    return bool(sys.stderr) and sys.stderr.isatty()


def error_console() -> "Console":
    """The one console that messages and progress bars share, so that neither draws over the other."""
    import rich

    console = rich.get_console()
    if not console.stderr:
        rich.reconfigure(stderr=True, highlight=False)
    return console


def respell(message: str) -> str:
    """`min_count` as --min-count, and `layout="table"` as --layout table."""
    return _QUOTED_OPTION.sub(_as_flag, message)


def _as_flag(quoted: re.Match[str]) -> str:
    name, written = quoted.groups()
    if name not in option_names():
        return quoted[0]
    flag = "--" + name.replace("_", "-")
    if written in (None, "True"):
        return flag
    try:
        value = ast.literal_eval(written)
    except (ValueError, SyntaxError):
        return f"{flag} {written}"
    values = value if isinstance(value, list | tuple) else [value]
    return " ".join(f"{flag} {shlex.quote(str(each))}" for each in values)


def _wrapped(line: str, width: int) -> str:
    # Indented lines are rows of data or commands to copy, which must stay in one piece.
    if line.startswith(" "):
        return line
    return textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)
