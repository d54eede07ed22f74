"""Files, folders and pipes as chunks of bytes that can be read again, unchanged."""

import copy
import glob
import gzip
import io
import os
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Self

from punnet import progress
from punnet.errors import PunnetError
from punnet.reading.limits import check_expansion

FIRST_CHUNK_BYTES = 2**18
CHUNK_BYTES = 2**23
_GZIP = b"\x1f\x8b"


class File:
    """Bytes with a name. This kind holds them in memory."""

    path: Path | None = None
    _most_bytes = sys.maxsize

    def __init__(self, name: str, content: bytes = b"") -> None:
        self.name = name
        self.size: int | None = len(content)
        self._content = content

    @property
    def suffix(self) -> str:
        """The extension that tells the format: `.csv` for `ORDERS.CSV.gz`."""
        return Path(self.name.lower().removesuffix(".gz")).suffix

    def chunks(self, watched: bool = False) -> Iterator[bytes]:
        """The content, unzipped, cut anywhere. The first chunk is small, for a quick look."""
        with self._errors(), self._open() as packed:
            size, unpacked, done = FIRST_CHUNK_BYTES, 0, 0
            stream = _unzipped(packed)
            with _reading(self, watched) as advance:
                while chunk := stream.read(min(size, self._most_bytes - unpacked)):
                    size, unpacked = CHUNK_BYTES, unpacked + len(chunk)
                    check_expansion(unpacked, packed.tell(), self.name)
                    yield chunk
                    advance(packed.tell() - done)
                    done = packed.tell()
            self.check_unchanged()

    def first(self, n_bytes: int) -> Self:
        """The same file with `chunks` that end after so many bytes."""
        shorter = copy.copy(self)
        shorter._most_bytes = n_bytes
        return shorter

    def start(self) -> bytes:
        return next(self.chunks(), b"")

    def whole(self) -> Path | bytes:
        """For a library that reads a format itself: the path if it can use one, else the content."""
        self.check_unchanged()
        if self.path is None or self.name.lower().endswith(".gz"):
            return b"".join(self.chunks())
        return self.path

    def check_unchanged(self) -> None:
        """Refuse to go on if the content is no longer what it was when first seen."""

    def _open(self) -> io.BufferedReader:
        return io.BufferedReader(io.BytesIO(self._content))

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise PunnetError(f"{self.name} is a damaged or unfinished gzip file. Copy it again.") from None
        except OSError as error:
            raise PunnetError(f"Cannot read {self.name}: {error.strerror or error}.") from None


class DiskFile(File):
    path: Path

    def __init__(self, path: Path, name: str, status: os.stat_result) -> None:
        super().__init__(name)
        self.path = path.absolute()
        self.size = status.st_size
        self._modified = status.st_mtime_ns

    def check_unchanged(self) -> None:
        with self._errors():
            status = self.path.stat()
        if (status.st_size, status.st_mtime_ns) != (self.size, self._modified):
            raise PunnetError(f"{self.name} has changed since it was opened. Read it again.")

    def _open(self) -> io.BufferedReader:
        self.check_unchanged()
        return self.path.open("rb")


class Pipe(File):
    """Bytes that come once. They are kept for later passes."""

    def __init__(self, name: str, source: BinaryIO | Path) -> None:
        super().__init__(name)
        self.size = None

        self._kept: list[bytes] = []
        self._coming = self._arrivals(source)

    def chunks(self, watched: bool = False) -> Iterator[bytes]:
        with _reading(self, watched) as advance:
            yield from tuple(self._kept)
            # Not `yield from`: leaving a first look early must not close the pipe.
            for chunk in self._coming:
                self._kept.append(chunk)
                advance(len(chunk))
                yield chunk

    def _arrivals(self, source: Any) -> Iterator[bytes]:
        with self._errors(), source.open("rb") if isinstance(source, Path) else _borrowed(source) as packed:
            stream = _unzipped(packed)
            size = FIRST_CHUNK_BYTES
            while chunk := stream.read(size):
                size = CHUNK_BYTES
                yield chunk


def list_files(paths: Iterable[str | os.PathLike[str]]) -> list[File]:
    """The files that paths, folders, patterns and `-` stand for, each once, in a repeatable order."""
    files: dict[object, File] = {}
    for given in paths:
        if given == "-":
            if sys.stdin is None:
                raise PunnetError("Standard input is closed. Pipe data in, or give a file.")
            files.setdefault("-", Pipe("standard input", sys.stdin.buffer))
            continue
        for path, name in expanded_paths(os.fspath(given)):
            try:
                status = path.stat()
            except OSError as error:
                raise PunnetError(f"Cannot read {path}: {error.strerror}.") from None
            regular = stat.S_ISREG(status.st_mode)
            file = DiskFile(path, name, status) if regular else Pipe(name, path)
            files.setdefault(path.resolve(), file)
    return list(files.values())


def expanded_paths(given: str) -> list[tuple[Path, str]]:
    """Each path with its short name. Hidden files and the lock files of spreadsheets are no data."""
    expanded = os.path.expanduser(given)  # noqa: PTH111 - Path's version raises on an unknown user
    path = Path(expanded)
    if given and os.path.isdir(path):  # noqa: PTH112 - Path's version raises on a name too long
        inside = (found.relative_to(path) for found in sorted(path.rglob("*")) if found.is_file())
        names = [name for name in inside if not any(part.startswith((".", "~$")) for part in name.parts)]
        names = [name for name in names if name.name not in ("_SUCCESS", "Thumbs.db", "desktop.ini")]
        if not names:
            raise PunnetError(f"The folder {given} holds no files.")
        return [(path / name, name.as_posix()) for name in names]
    if given and os.path.exists(path):  # noqa: PTH110 - as above
        return [(path, path.name)]
    if "\0" not in given and (matches := sorted(glob.glob(expanded))):  # noqa: PTH207 - may be absolute
        return [pair for match in matches if match != expanded for pair in expanded_paths(match)]
    raise PunnetError(f"There is no file or folder {given[:200]!r}. Check its name and the current folder.")


def _unzipped(packed: Any) -> Any:
    return gzip.GzipFile(fileobj=packed) if packed.peek(2)[:2] == _GZIP else packed


@contextmanager
def _borrowed(stream: Any) -> Iterator[Any]:
    """`stream`, able to peek, and left open afterwards."""
    yield stream if hasattr(stream, "peek") else io.BufferedReader(io.BytesIO(stream.read()))


@contextmanager
def _reading(file: File, watched: bool) -> Iterator[progress.Advance]:
    if watched and (file.size is None or file.size > CHUNK_BYTES // 2):
        with progress.task(f"Reading {file.name}", file.size) as advance:
            yield advance
    else:
        yield lambda amount: None
