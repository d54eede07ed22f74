"""One writer for each state file. The system holds the lock, so it never outlives the process."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from punnet.atomic import check_writable, write_errors
from punnet.errors import PunnetError


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """The lock is on an empty file beside `path`, since each save puts a new file in the place of `path`."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    lock = target.with_name(f".{target.name}.lock")
    with write_errors(path):
        descriptor = _acquire(lock, path)
    try:
        yield
    finally:
        with suppress(OSError):  # Removed while still held, so that nobody can be left holding a stale one.
            lock.unlink()
        os.close(descriptor)


def _acquire(lock: Path, path: Path) -> int:
    while True:
        descriptor = os.open(lock, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            _lock(descriptor)
            if os.path.samestat(os.fstat(descriptor), lock.stat()):
                return descriptor
        except FileNotFoundError:
            pass  # The last writer removed it in between.
        except (BlockingIOError, PermissionError):
            os.close(descriptor)
            raise PunnetError(
                f"Another process is writing {path}. Wait for it, or count into another state and merge them."
            ) from None
        os.close(descriptor)


if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
