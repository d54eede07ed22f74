"""Find the commands in `cli.commands`."""

import inspect
import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module

from punnet.cli import commands
from punnet.cli.options.groups import spread


def command_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(commands.__path__)]


def command_named(name: str) -> Callable[..., None]:
    return spread(import_module(f"{commands.__name__}.{name}").command)


@cache
def option_names() -> frozenset[str]:
    """The Python name of every option of every command."""
    signatures = [inspect.signature(command_named(name)) for name in command_names()]
    return frozenset(option for signature in signatures for option in signature.parameters)
