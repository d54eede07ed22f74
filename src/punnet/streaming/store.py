"""A state file on disk: loading it, saving it whole or not at all, and when to checkpoint."""

import os
import time
from contextlib import suppress
from pathlib import Path

from punnet.atomic import atomic_write, remove_abandoned_drafts
from punnet.errors import PunnetError
from punnet.streaming import state_file
from punnet.streaming.state import State
from punnet.streaming.views import View

SUFFIX = ".punnet"
CHECKPOINT_SECONDS = 2.0

# Checkpoints take at most about a tenth of the time, however large the state.
_WORK_PER_SAVE = 10


class Store:
    """One path, and what this process last saw there."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(os.path.expanduser(path))  # noqa: PTH111 - Path's version raises on an unknown user
        self.place = Path(os.path.realpath(self.path))
        self._seen: tuple[int, int, int] | None = None
        self._due = time.monotonic() + CHECKPOINT_SECONDS

    def load(self) -> State:
        try:
            with self.path.open("rb") as file:
                self._seen = _identity(os.fstat(file.fileno()))
                return state_file.read(file, str(self.path))
        except OSError as error:
            raise PunnetError(f"Cannot read {self.path}: {error.strerror}.") from None

    @property
    def checkpoint_is_due(self) -> bool:
        return time.monotonic() >= self._due

    def save(self, state: State) -> None:
        """The caller is the path's sole writer."""
        with suppress(FileNotFoundError):
            if self._seen not in (None, _identity(self.place.stat())):
                raise PunnetError(
                    f"{self.path} was changed by another writer, and saving would undo that. "
                    "Save under another name; or use Stream.open, which keeps other writers out."
                )
        started = time.monotonic()
        remove_abandoned_drafts(self.place)
        with atomic_write(self.place) as file:
            state_file.write(View(state), file)
        self._seen, state.is_saved = _identity(self.place.stat()), True
        self._due = (now := time.monotonic()) + max(CHECKPOINT_SECONDS, _WORK_PER_SAVE * (now - started))


def _identity(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns
