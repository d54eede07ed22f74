"""Put off Ctrl-C and its like until the counts are whole and saved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def signals_held() -> Iterator[list[int]]:
    """Yields the signals heard so far. The first is raised again at the end, for its usual handler."""
    heard: list[int] = []
    usual = {}
    try:
        if threading.current_thread() is threading.main_thread():  # Handlers run in no other.
            for number in _SIGNALS:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    usual[number] = signal.signal(number, lambda number, frame: heard.append(number))
        yield heard
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
    if heard:
        signal.raise_signal(heard[0])
