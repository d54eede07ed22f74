"""Options that come as a group, so that a command takes them all with one parameter.

    def command(source: Input, output: Output, kind: Annotated[str | None, option("...")] = None) -> None:
        output.deliver(punnet.itemsets(source.open(), **given(kind=kind)))

A parameter whose type is a `Group` is spread into that group's options; any other is Typer's own.
Options default to None and are passed on only when given, so each default is the library's.
"""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import typer


@dataclass(frozen=True, kw_only=True)
class Group:
    def given(self) -> dict[str, Any]:
        """The options of this group that the user gave, by their Python names."""
        return given(**{field.name: getattr(self, field.name) for field in fields(self)})

    def check(self, other_paths: Sequence[Path]) -> None:
        """Refuse what cannot work before the command starts, knowing the paths given outside this group."""


def given(**options: Any) -> dict[str, Any]:
    """Those of `options` that were given on the command line."""
    return {name: value for name, value in options.items() if value is not None and value is not False}


def option(help: str, metavar: str | None = None, *flags: str, panel: str | None = None, **more: Any) -> Any:
    """A Typer option, to go in `Annotated`."""
    return typer.Option(*flags, help=help, metavar=metavar, rich_help_panel=panel, show_default=False, **more)


def fraction(text: str) -> float:
    """A parser for `0.02` and `2%`."""
    number = text.strip()
    try:
        # Moving the point in the text gives the very double that 0.07 is; 7 * 0.01 is another.
        return float(f"{number[:-1].strip()}e-2" if number.endswith("%") else number)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is neither a fraction like 0.02 nor a share like 2%.") from None


def comma_separated(values: list[str] | None) -> list[str] | None:
    """A callback for lists of columns, which may repeat and split on commas. Items only repeat."""
    return [name.strip() for value in values for name in value.split(",")] if values else None


def spread(command: Callable[..., None]) -> Callable[..., None]:
    """`command` as Typer needs it, with a parameter for each option of each of its groups."""
    declared = inspect.signature(command).parameters
    groups = {
        name: parameter.annotation
        for name, parameter in declared.items()
        if isinstance(parameter.annotation, type) and issubclass(parameter.annotation, Group)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [
        member.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in declared.items()
        for member in (members[name].values() if name in groups else [parameter])
    ]

    def run(**values: Any) -> None:
        arguments = {name: values[name] for name in declared if name not in groups}
        for name, group in groups.items():
            arguments[name] = group(**{member: values[member] for member in members[name]})
            arguments[name].check(list(_paths([v for key, v in values.items() if key not in members[name]])))
        command(**arguments)

    run.__doc__ = command.__doc__
    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    return run


def _paths(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, list | tuple):
        for element in value:
            yield from _paths(element)
