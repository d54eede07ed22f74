"""Run independent pieces of work on threads, with progress and a prompt Ctrl-C."""

import os
import re
import sys
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar, copy_context
from itertools import pairwise
from pathlib import Path
from threading import Event
from typing import TypeVar

from punnet import progress
from punnet.errors import PunnetError

Piece = TypeVar("Piece")
Outcome = TypeVar("Outcome")

_POLARS_THREAD = re.compile(rb"polars-\d|async-executor|tokio")
_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)


class _Abandoned(Exception):
    """Unwinds a worker whose outcome nobody is waiting for any more."""


class _Forks:
    """Polars starts its threads once. A forked child has none of them, and would wait for them for ever."""

    polars_started = False
    polars_lost = False

    @classmethod
    def before(cls) -> None:
        cls.polars_started = cls.polars_lost or ("polars" in sys.modules and _polars_may_have_threads())

    @classmethod
    def in_child(cls) -> None:
        cls.polars_lost = cls.polars_started


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_Forks.before, after_in_child=_Forks.in_child)


def _polars_may_have_threads() -> bool:
    """Linux names each thread. Elsewhere, assume the worst."""
    names = []
    for path in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # The thread has just ended.
            names.append(path.read_bytes())
    return not names or any(map(_POLARS_THREAD.match, names))


def check_threads_alive() -> None:
    """Refuse to start work that would hang in a forked process."""
    if _Forks.polars_lost:
        raise PunnetError(
            "This process was forked after Polars had started its threads, so it cannot use them. "
            'Start workers with multiprocessing.get_context("spawn"), or use threads.'
        )


def thread_count(threads: int | None) -> int:
    """The threads asked for, or by default one for each core that this process may use."""
    if threads is not None:
        return threads
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checkpoint() -> None:
    """Call between the kernel calls of a long piece: it ends the piece after Ctrl-C or another's error."""
    abandoned = _abandoned.get()
    if abandoned is not None and abandoned.is_set():
        raise _Abandoned


def run_in_stretches(work: Callable[[int], object], n_pieces: int, threads: int | None, description: str) -> None:
    """`work(i)` for pieces that fill new arrays in order, each thread keeping far from the others.

    Threads that touched a new huge page at once would each clear one, which costs more than most kernels do.
    """
    n_threads = max(1, min(thread_count(threads), n_pieces))
    cuts = [n_pieces * part // n_threads for part in range(n_threads + 1)]
    stretches = [deque(range(start, stop)) for start, stop in pairwise(cuts)]

    def work_through(own: deque[int]) -> None:
        # With its own done, a thread helps at the far end of the longest that is left.
        while left := own or max(stretches, key=len):
            try:
                piece = left.popleft() if left is own else left.pop()
            except IndexError:  # Another thread took the last.
                continue
            checkpoint()
            work(piece)

    run_pieces(work_through, stretches, threads, description)


def run_pieces(
    work: Callable[[Piece], Outcome], pieces: Sequence[Piece], threads: int | None, description: str
) -> list[Outcome]:
    """`work(piece)` for every piece, in the order of `pieces` whatever the number of threads.

    Compiled code does not see Ctrl-C, so `work` must return or reach a `checkpoint` several times a second.
    """
    check_threads_alive()
    n_workers = min(thread_count(threads), len(pieces))
    outcomes: dict[int, Outcome] = {}
    # Taking the next index from one shared iterator is atomic, and far cheaper than a future a piece.
    waiting = iter(range(len(pieces)))
    abandoned = Event()

    def drain(advance: progress.Advance) -> None:
        _abandoned.set(abandoned)
        try:
            for index in waiting:
                checkpoint()
                outcomes[index] = work(pieces[index])
                advance(1)
        except _Abandoned:
            pass
        except BaseException:
            abandoned.set()
            raise

    # A pool a call, never a shared one: its threads would not survive a fork.
    with progress.task(description, len(pieces)) as advance, ThreadPoolExecutor(max(1, n_workers)) as pool:
        try:
            helpers = [pool.submit(copy_context().run, drain, advance) for _ in range(n_workers - 1)]
            copy_context().run(drain, advance)
            for helper in helpers:
                helper.result()
        finally:
            abandoned.set()
    return [outcomes[index] for index in range(len(pieces))]
