"""Stop a search, on every thread, as soon as it has found too much."""

from threading import Lock
from typing import Any


class TooMany(Exception):
    """A search passed the limit that it was given."""


class Quota:
    def __init__(self, limit: int, refusal: Exception | type[Exception] = TooMany) -> None:
        self._limit, self._refusal, self._used, self._lock = limit, refusal, 0, Lock()

    def spend(self, amount: int) -> None:
        with self._lock:
            self._used += amount
            if self._used > self._limit:
                raise self._refusal

    def __reduce__(self) -> tuple[Any, ...]:
        return Quota, (self._limit, self._refusal)  # A lock cannot travel; each process keeps its own count.
