"""The state file that a command writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from punnet.cli.options.groups import Group, option
from punnet.errors import PunnetError


@dataclass(frozen=True, kw_only=True)
class StateFile(Group):
    state: Annotated[Path, option("The state to add to, or to make.", "FILE.punnet")]

    def check(self, other_paths: Sequence[Path]) -> None:
        if self.state.suffix.lower() != ".punnet":
            raise PunnetError(f"`state` must end in .punnet, by which the other commands know it; not {self.state}.")

    @property
    def path(self) -> Path:
        return self.state
