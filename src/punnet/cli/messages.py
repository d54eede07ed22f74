"""What the command line says on standard error: summaries, notes and errors."""

import ast
import re
import shlex
import sys
import textwrap
from contextlib import suppress
from typing import TYPE_CHECKING

from punnet.atomic import write_errors
from punnet.cli.discovery import option_names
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
    with write_errors("standard output"):
        print(*_lines(report), sep="\n", flush=True)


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
