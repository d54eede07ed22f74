"""A saved result, for the commands that apply one."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import punnet
from punnet.cli.options.groups import Group
from punnet.errors import PunnetError

if TYPE_CHECKING:
    from punnet.api.result import Result


@dataclass(frozen=True, kw_only=True)
class Saved(Group):
    result: Annotated[Path, typer.Argument(metavar="RESULT", help="A result saved with -o FILE.parquet.")]

    def method(self, name: str, kinds: str) -> Callable[..., "Result"]:
        """The result's method of this name, which only the `kinds` have."""
        result = punnet.load(self.result)
        if not hasattr(result, name):
            raise PunnetError(f"{self.result} holds {result.findings.kind}, but {name} takes {kinds}.")
        method: Callable[..., Result] = getattr(result, name)
        return method
