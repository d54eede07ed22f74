"""Progress bars for work that lasts, and the library's notices."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from threading import Event, Lock, Thread
from time import monotonic
from typing import TYPE_CHECKING

from punnet.cli.messages import error_console, on_terminal, say
from punnet.progress import Advance, Watcher, watched_by
from punnet.writing.display.printable import printable

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

SECONDS_BEFORE_BAR = 0.5
_SECONDS_BETWEEN_FRAMES = 0.1


def watching() -> AbstractContextManager[None]:
    """Report the library's work on standard error: with bars on a terminal, else only its notices."""
    return watched_by(_Bars() if on_terminal() else _Notices())


class _Notices(Watcher):
    def __init__(self) -> None:
        self._said: set[str] = set()
        self._lock = Lock()

    def notice(self, message: str) -> None:
        with self._lock:
            if message not in self._said:
                self._said.add(message)
                say(message, style="dim")


@dataclass(eq=False)
class _Phase:
    description: str
    total: float | None
    done: float = 0
    started: float = field(default_factory=monotonic)
    bar: "TaskID | None" = None


class _Bars(_Notices):
    """Workers only add to numbers; one thread draws them, and only for phases that have lasted."""

    def __init__(self) -> None:
        super().__init__()
        self._phases: list[_Phase] = []
        self._progress: Progress | None = None

    @contextmanager
    def task(self, description: str, total: float | None) -> Iterator[Advance]:
        phase, ended = _Phase(printable(description), total), Event()

        def advance(amount: float) -> None:
            with self._lock:
                phase.done += amount

        with self._lock:
            self._phases.append(phase)
            if len(self._phases) == 1:
                Thread(target=self._animate, args=(ended,), daemon=True).start()
        try:
            yield advance
        finally:
            ended.set()
            self._remove(phase)

    def _animate(self, ended: Event) -> None:
        while not ended.wait(_SECONDS_BETWEEN_FRAMES):
            with self._lock:
                self._draw([phase for phase in self._phases if monotonic() - phase.started >= SECONDS_BEFORE_BAR])

    def _draw(self, lasting: list[_Phase]) -> None:
        if not lasting:
            return
        self._progress = self._progress or _started_progress()
        for phase in lasting:
            if phase.bar is None:
                phase.bar = self._progress.add_task(phase.description, total=phase.total)
            self._progress.update(phase.bar, completed=phase.done)
        self._progress.refresh()

    def _remove(self, phase: _Phase) -> None:
        with self._lock:
            self._phases.remove(phase)
            if self._progress and phase.bar is not None:
                self._progress.remove_task(phase.bar)
                if not self._progress.tasks:
                    self._progress.stop()
                    self._progress = None


def _started_progress() -> "Progress":
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    progress = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=error_console(),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    progress.start()
    return progress
