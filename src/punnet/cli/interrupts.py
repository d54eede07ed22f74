"""End promptly on Ctrl-C, even while a library call keeps Python from seeing it."""

import os
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread
from typing import NoReturn

from punnet.atomic import discard_unfinished

_SECONDS_TO_UNWIND = 0.4
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_SHOW_CURSOR = b"\x1b[?25h\n"
_received: list[int] = []


@contextmanager
def prompt_interrupts() -> Iterator[None]:
    """Inside, a signal to stop unwinds the main thread, and ends the process if that takes too long.

    A command that needs longer, say to save its state, installs its own handler and is left alone.
    """
    # The interpreter writes each signal's number here at once, whatever the main thread is doing.
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.detach())
    handled = [number for number in _SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    try:
        for number in handled:
            signal.signal(number, _unwind)
        Thread(target=_enforce, args=(heard,), daemon=True).start()
        yield
    finally:
        # Whatever a library made of the KeyboardInterrupt on its way out, the signal is the reason.
        if _received:
            _end(_received[0])
        for number in handled:  # Nothing is left to unwind.
            signal.signal(number, signal.SIG_DFL)


def _unwind(number: int, frame: object) -> NoReturn:
    _received.append(number)
    # In a finaliser or a callback of the compiler, the exception would only be printed.
    sys.unraisablehook = lambda ignored: None
    raise KeyboardInterrupt


def _enforce(heard: socket.socket) -> None:
    while signal.getsignal(number := heard.recv(1)[0]) is not _unwind:
        continue
    time.sleep(_SECONDS_TO_UNWIND)
    _end(number)


def _end(number: int) -> NoReturn:
    with suppress(OSError):
        discard_unfinished()
        if os.isatty(2):  # A progress bar may have hidden it.
            os.write(2, _SHOW_CURSOR)
    os._exit(128 + number)
