"""Measure one tool on one job, in a process of its own and under a time limit."""

import gc
import multiprocessing
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median
from typing import Any, Literal, NamedTuple, TypeAlias

from benchmarks.scratch import AbsentData
from punnet import progress

PUNNET = Path(sys.executable).with_name("punnet")
MEMORY_BYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")

_SLOW_SECONDS = 3
"""A peer's first run that takes longer is its only one."""
_UNTIMED_LIMIT = 600
_WATCH_SECONDS = 0.25
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Answer(NamedTuple):
    """What a tool found, reduced to something that can be compared."""

    size: int
    digest: Any = None


def _peak_of(process: int | None) -> int:
    """A process's peak resident bytes on Linux. Elsewhere, or once it has ended, 0."""
    with suppress(OSError, IndexError):
        return 1024 * int(Path(f"/proc/{process}/status").read_text().split("VmHWM:")[1].split()[0])
    return 0


def own_peak(result: Any = None) -> int:
    # On Linux, ru_maxrss starts from the parent's peak.
    return _peak_of(os.getpid()) or _MAXRSS_UNIT * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


class Trial(NamedTuple):
    """A job ready to start, its imports done and its input in memory. Only `run` is timed."""

    run: Callable[[], Any]
    answer: Callable[[Any], Answer]
    peak_bytes: Callable[[Any], int] = own_peak


Tool: TypeAlias = "partial[Trial]"
"""A module-level function that sets up a `Trial`, with plain values for its arguments."""


def command(
    arguments: Sequence[object],
    answer: Callable[[], Answer],
    environment: Callable[[], Mapping[str, str]] = dict,
) -> Trial:
    """A whole process as a trial, with that process's own peak memory."""

    def run() -> int:
        with tempfile.TemporaryFile("w+") as log:
            words, variables = [str(word) for word in arguments], {**os.environ, **environment()}
            process = subprocess.Popen(words, env=variables, stdout=subprocess.DEVNULL, stderr=log)
            _, process.returncode, usage = os.wait4(process.pid, 0)
            if process.returncode:
                log.seek(0)
                raise RuntimeError(log.read().strip().rpartition("\n")[2])
        return _MAXRSS_UNIT * usage.ru_maxrss

    return Trial(run, lambda peak: answer(), lambda peak: peak)


@dataclass
class Measurement:
    status: Literal["done", "disagrees", "timeout", "failed", "skipped"]
    times: list[float] = field(default_factory=list)
    """For a time-out, the limit."""
    peak_bytes: int = 0
    answer: Answer | None = None
    reason: str = ""

    @property
    def seconds(self) -> float:
        return median(self.times)


class Terms(NamedTuple):
    repeats: int
    limit: float
    is_peer: bool
    gc_off: bool = False


def measure(tool: Tool, terms: Terms) -> Measurement:
    # Compiling or making an input swells a process's memory, so after either a new process is measured.
    return _supervise(tool, terms, give_up_if_cold=True) or _supervise(tool, terms, give_up_if_cold=False)


def _supervise(tool: Tool, terms: Terms, give_up_if_cold: bool) -> Any:
    """Start `_work`, which announces the time allowed for each of its steps and ends with its outcome."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    worker = context.Process(target=_work, args=(sender, tool, terms, give_up_if_cold))
    worker.start()
    sender.close()
    try:
        message: Any = _UNTIMED_LIMIT
        while isinstance(message, int | float):
            deadline = time.monotonic() + message
            while not receiver.poll(min(_WATCH_SECONDS, max(0, deadline - time.monotonic()))):
                if _peak_of(worker.pid) > MEMORY_BYTES // 2:  # Some would take the whole machine down.
                    return Measurement("failed", reason="it took over half of the machine's memory")
                if time.monotonic() < deadline:
                    continue
                if message == terms.limit:
                    return Measurement("timeout", [terms.limit])
                return Measurement("failed", reason="an untimed step never ended")
            message = receiver.recv()
        return message
    except EOFError:
        return Measurement("failed", reason="the process died")
    finally:
        with suppress(ProcessLookupError):
            os.killpg(worker.pid, signal.SIGKILL)
        worker.kill()
        worker.join()


class _ColdWatcher(progress.Watcher):
    cold = False

    def notice(self, message: str) -> None:
        self.cold = True


def _work(parent: Connection, tool: Tool, terms: Terms, give_up_if_cold: bool) -> None:
    os.setpgrp()  # So that a time-out ends the commands that a trial started, too.
    repeats, limit, is_peer, gc_off = terms
    if gc_off:
        gc.disable()
    try:
        with progress.watched_by(watcher := _ColdWatcher()):
            trial = tool()
            parent.send(limit if is_peer else _UNTIMED_LIMIT)
            seconds, result = _time(trial)
        if watcher.cold and give_up_if_cold:
            parent.send(None)
            return
        times = [seconds] if is_peer and seconds > _SLOW_SECONDS else []
        for _ in range(0 if times else repeats):
            del result
            parent.send(limit)
            seconds, result = _time(trial)
            times.append(seconds)
        parent.send(_UNTIMED_LIMIT)
        peak_bytes = trial.peak_bytes(result)
        parent.send(Measurement("done", times, peak_bytes, trial.answer(result)))
    except AbsentData as absent:
        parent.send(Measurement("skipped", reason=str(absent)))
    except Exception as error:
        parent.send(Measurement("failed", reason=f"{type(error).__name__}: {' '.join(str(error).split())}"))


def _time(trial: Trial) -> tuple[float, Any]:
    gc.collect()
    start = time.perf_counter()
    result = trial.run()
    return time.perf_counter() - start, result
