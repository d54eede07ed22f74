"""Two kinds of `File` that may still be written to: a fixed start of one on disk, and a live pipe."""

import codecs
import gzip
import io
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from queue import Empty, Queue
from threading import Thread
from typing import Any, BinaryIO

from punnet.errors import PunnetError
from punnet.reading.files import CHUNK_BYTES, FIRST_CHUNK_BYTES, File

_PIECE_BYTES = 1 << 20
_PATIENCE_SECONDS = 0.25


class Prefix(File):
    """The first `size` bytes of an open file, whatever is appended to it or renamed over it meanwhile."""

    def __init__(self, name: str, handle: BinaryIO, size: int, pulse: Callable[[], None]) -> None:
        """`pulse` is called at each read, and may raise to end it."""
        super().__init__(name)
        self.path, self.size = Path(handle.name), size
        self._handle, self._pulse, self._opened = handle, pulse, os.fstat(handle.fileno())

    def check_unchanged(self) -> None:
        self._pulse()
        now, then = os.fstat(self._handle.fileno()), self._opened
        if now.st_size < then.st_size or (now.st_size == then.st_size and now.st_mtime_ns != then.st_mtime_ns):
            raise PunnetError(f"{self.name} was rewritten while it was being read. Wait until it is complete.")

    def _open(self) -> io.BufferedReader:
        return io.BufferedReader(_Window(self._handle, self.size or 0, self.check_unchanged))


class _Window(io.RawIOBase):
    def __init__(self, handle: BinaryIO, size: int, check: Callable[[], None]) -> None:
        self._handle, self._size, self._check, self._position = handle, size, check, 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._check()
        self._handle.seek(self._position)
        n_bytes: int = self._handle.readinto(memoryview(buffer)[: self._size - self._position])  # type: ignore[attr-defined]
        self._position += n_bytes
        return n_bytes


class Feed(File):
    """A pipe that may be slow or endless. First looks see only its opening; the one watched pass sees all."""

    def __init__(self, path: Path | None, carry_on: Callable[[], bool]) -> None:
        """None is standard input. `carry_on` is asked several times a second, whether or not data comes.

        Once it says no, the pipe ends with the last whole line received.
        """
        super().__init__("standard input" if path is None else path.name)
        self.size, self._carry_on = None, carry_on
        self._pieces: Queue[bytes | Exception] = Queue(maxsize=256)
        self._ended = False
        self._rest = b""
        Thread(target=self._receive, args=(path,), daemon=True).start()
        self._opening = b""
        # A header alone says too little about what follows.
        while not self._ended and self._opening.count(b"\n") < 2 and len(self._opening) < CHUNK_BYTES:
            self._opening += self._gather(FIRST_CHUNK_BYTES, 4 * _PATIENCE_SECONDS)

    def chunks(self, watched: bool = False) -> Iterator[bytes]:
        if self._opening:
            yield self._opening
        while watched and not self._ended:
            if chunk := self._gather(CHUNK_BYTES, _PATIENCE_SECONDS):
                yield chunk

    def whole(self) -> bytes:
        return b"".join(self.chunks(watched=True))

    def _gather(self, size: int, seconds: float) -> bytes:
        """What arrives within `seconds`, up to about `size` bytes, in whole lines until the end."""
        stopping = not self._carry_on()
        pieces, deadline = [self._rest], time.monotonic() + seconds
        with self._errors(), suppress(Empty):
            for _ in range(self._pieces.qsize() if stopping else sys.maxsize):
                piece = self._pieces.get(timeout=max(0.0, deadline - time.monotonic()))
                if isinstance(piece, Exception):
                    raise piece
                pieces.append(piece)
                self._ended, size = not piece, size - len(piece)
                if self._ended or (not stopping and (size <= 0 or time.monotonic() > deadline)):
                    break
        chunk = b"".join(pieces)
        # Ctrl-C ends the sender too, perhaps in mid-line.
        end = len(chunk) if self._ended and self._carry_on() else self._end_of_lines(chunk)
        self._rest, self._ended = chunk[end:], self._ended or stopping
        return chunk[:end]

    def _end_of_lines(self, chunk: bytes) -> int:
        padding = b"\0" if (self._opening or chunk).startswith(codecs.BOM_UTF16_LE) else b""
        for ending in (b"\n" + padding, b"\r" + padding):
            if ending in chunk:
                return chunk.rindex(ending) + len(ending)
        return len(chunk) if len(chunk) > CHUNK_BYTES else 0  # The reader refuses a line without end.

    def _receive(self, path: Path | None) -> None:
        try:
            with _standard_input() if path is None else path.open("rb") as source:
                stream = gzip.GzipFile(fileobj=source) if source.peek(2)[:2] == b"\x1f\x8b" else source
                while piece := stream.read1(_PIECE_BYTES):
                    self._pieces.put(piece)
            self._pieces.put(b"")
        except Exception as error:
            self._pieces.put(error)


def _standard_input() -> Any:
    try:
        # A reader of our own: Python aborts at exit if a thread is still waiting on the one in `sys.stdin`.
        return os.fdopen(sys.stdin.fileno(), "rb", closefd=False)
    except io.UnsupportedOperation:
        return nullcontext(io.BufferedReader(sys.stdin.buffer))  # type: ignore[type-var]
