"""How the library tells whoever is watching that long work is under way."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[float], None]


class Watcher:
    """Hears of work in progress. This one stays silent; the command line installs one that draws."""

    @contextmanager
    def task(self, description: str, total: float | None) -> Iterator[Advance]:
        """Follow one phase. Yields a function to call, from any thread, with each amount done."""
        yield lambda amount: None

    def notice(self, message: str) -> None:
        """Hear a remark about the run itself, such as a first compilation."""


_SILENT = Watcher()
_watcher: ContextVar[Watcher] = ContextVar("watcher", default=_SILENT)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def task(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    return _watcher.get().task(description, total)


def notice(message: str) -> None:
    _watcher.get().notice(message)
