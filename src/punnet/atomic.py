"""Files that appear whole or not at all."""

import errno
import glob
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from punnet.errors import PunnetError

_DESCRIPTORS = {"/dev/stdout": 1, "/dev/stderr": 2}
_ADVICE = {
    errno.ENOSPC: "Free some space, or write to another disk.",
    errno.EDQUOT: "Free some space, or write to another disk.",
    errno.ENOENT: "Make its folder first.",
}
_LETTERS_IN_DRAFT = 40
_ABANDONED_AFTER_SECONDS = 600
_unfinished: set[Path] = set()


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yields a file that takes the place of `path`, durably, once the block has ended without an error.

    A symbolic link is followed and an old file's permissions are kept. A device or a pipe cannot be
    replaced, so it is written directly. An `OSError` becomes a `PunnetError`, unless it is a closed pipe.
    """
    check_writable(path)
    with write_errors(path), _open_stream(path) if is_stream(path) else _replace(path) as file:
        yield file


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse now, before any work, a path that `atomic_write` could not write."""
    with write_errors(path):
        if is_stream(path):
            return
        target = Path(os.path.realpath(path))
        if target.is_dir() or os.fspath(path).endswith(os.sep):
            raise PunnetError(f"Cannot write {path}: it is a folder. Name a file in it.")
        if not target.parent.is_dir():
            raise FileNotFoundError(errno.ENOENT, f"there is no folder {target.parent}")
        if not all(os.access(place, os.W_OK) for place in (target.parent, target) if place.exists()):
            raise PermissionError(errno.EACCES, "permission denied")


def is_stream(path: str | os.PathLike[str]) -> bool:
    """Whether `path` is a device, a pipe or one of this process's open files."""
    return _descriptor(path) is not None or Path(path).is_char_device() or Path(path).is_fifo()


@contextmanager
def write_errors(name: str | os.PathLike[str]) -> Iterator[None]:
    """Explain the system's refusals to write to `name`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = (error.strerror or str(error)).rstrip(".")
        advice = _ADVICE.get(error.errno or 0, "Choose another place.")
        raise PunnetError(f"Cannot write {name}: {cause[:1].lower()}{cause[1:]}. {advice}") from error


def discard_unfinished() -> None:
    """Remove the drafts of all files being written, for a process that must end without unwinding."""
    for draft in list(_unfinished):
        draft.unlink(missing_ok=True)


def remove_abandoned_drafts(target: Path) -> None:
    """Remove what killed writers of `target` left. The caller is its sole writer."""
    for draft in target.parent.glob(f".{glob.escape(target.name[:_LETTERS_IN_DRAFT])}.{'?' * 12}.part"):
        with suppress(OSError):
            # A name that was cut does not say whose the draft is; its age must.
            if len(target.name) < _LETTERS_IN_DRAFT or time.time() - draft.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                draft.unlink()


def _descriptor(path: str | os.PathLike[str]) -> int | None:
    folder, name = os.path.split(path)
    if folder in ("/dev/fd", "/proc/self/fd") and name.isdecimal():
        return int(name)
    return _DESCRIPTORS.get(os.fspath(path))


def _open_stream(path: str | os.PathLike[str]) -> BinaryIO:
    # Opening /dev/stdout by name would empty a file that the shell is appending to.
    descriptor = _descriptor(path)
    return Path(path).open("wb") if descriptor is None else os.fdopen(descriptor, "wb", closefd=False)


@contextmanager
def _replace(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:_LETTERS_IN_DRAFT]}.{os.urandom(6).hex()}.part")
    _unfinished.add(draft)
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # There is no old file, or this file system has no permissions.
                old = target.stat()
                draft.chmod(stat.S_IMODE(old.st_mode))
                if os.name == "posix":
                    os.chown(draft, -1, old.st_gid)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
        _unfinished.discard(draft)
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    """Make the new name durable too, on the systems that can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
