"""Carry out one command, and turn whatever ends it into an exit status."""

from collections.abc import Sequence
from typing import Annotated

import typer

from punnet.cli.discovery import command_named, command_names
from punnet.cli.messages import say
from punnet.cli.watching import watching
from punnet.errors import PunnetError

DONE, REFUSED, INTERRUPTED = 0, 2, 130


def exit_status(arguments: Sequence[str]) -> int:
    try:
        # Setting up a command takes time, so set up only the one asked for.
        program = typer.main.get_command(application([n for n in arguments[:1] if n in command_names()]))
        with program.make_context("punnet", list(arguments) or ["--help"]) as context, watching():
            program.invoke(context)
    except typer.Exit as end:
        return end.exit_code
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        return DONE
    except KeyboardInterrupt:
        return INTERRUPTED
    except typer.TyperException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", "punnet")
        return _refuse(f"{error.format_message().rstrip('.')}. See '{path} --help'.".replace("?.", "?"))
    except (PunnetError, OSError) as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse("Out of memory. Ask for less: raise `min_support`, or set `max_size` or `top`.")
    return DONE


def _refuse(message: str) -> int:
    say(f"Error: {message}", style="red")
    return REFUSED


def application(names: Sequence[str] = ()) -> typer.Typer:
    """The program with these commands, or with all."""
    program = typer.Typer(add_completion=False, context_settings={"help_option_names": ["-h", "--help"]})
    program.callback()(_program)
    for name in names or command_names():
        program.command(name)(command_named(name))
    return program


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"punnet {version('punnet')}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Find what goes together and what keeps apart in baskets, tables and text.

    Start with 'punnet inspect FILE', then 'punnet dependencies FILE'.
    """
