"""The decorators that turn Python functions into machine code, and the cache of that code."""

import hashlib
import inspect
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.serialize import dumps
from numba.extending import register_jitable

from punnet import progress
from punnet.atomic import atomic_write
from punnet.errors import PunnetError

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parents[1]
_IMPORTED = re.compile(r"^from punnet\.((?:kernels|model)\.[\w.]+) import", re.MULTILINE)
_CHECKSUM_BYTES = hashlib.sha256().digest_size

# Division by zero gives inf or nan, as in NumPy: checking for it would keep loops from being vectorised.
# Without Numba's runtime, code cannot allocate. In exchange it counts no references, which makes it quicker to
# compile and to load, and keeps threads from fighting over the counters of the arrays that they share.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """An entry point for Python: compiled on first use, cached on disk, run without the GIL.

    It may neither allocate nor return an array. Nothing checks its indices, so validate its arguments.
    """
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    try:
        dispatcher._cache = _KernelCache(function)
    except RuntimeError:  # No folder is writable.
        dispatcher._cache = _NoCache()
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """A step of a kernel. Called from Python, it stays a plain function."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A step that is copied into each caller, so that it is vectorised there or fitted to constant arguments."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, made to notice edits to the files that a kernel imports and to survive a bad disk."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _CodeFiles(Path(self.cache_path, self._impl.filename_base))
        # Now, not at the first call: after an upgrade, a running process would file old code as the new.
        self._edition = numba.__version__ + _digest(Path(inspect.getfile(function)))

    def _index_key(self, signature: Any, codegen: Any) -> "_Key":
        variant = [str(argument) for argument in signature], codegen.magic_tuple(), numba.config.BOUNDSCHECK
        return _Key(repr(variant), self._edition)

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # Numba's own method first sets up the whole compiler, which takes longer than a small job.
        compiled = self._load_overload(signature, target_context)
        if compiled is None:
            progress.notice("Compiling for this machine. Later runs start faster.")
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, PunnetError):
            super().save_overload(signature, compiled)


class _NoCache(NullCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, target_context: Any) -> None:
        progress.notice("Compiling for this run only. Set NUMBA_CACHE_DIR to a writable folder to keep the code.")


class _Key(NamedTuple):
    variant: str
    """The argument types and the machine. Each variant has its own file."""
    edition: str
    """The compiler and the source. A new edition replaces the file."""


class _CodeFiles(NamedTuple):
    """A checksummed file for each variant of one kernel.

    Numba's own files are numbered by a shared index, so two first runs can cross them, and it runs whatever
    bytes they hold.
    """

    stem: Path

    def load(self, key: _Key) -> Any:
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        return pickle.loads(code) if checksum == _checksum(key, code) else None

    def save(self, key: _Key, compiled: Any) -> None:
        code = dumps(compiled)
        with atomic_write(self._path(key)) as file:
            file.write(_checksum(key, code) + code)

    def _path(self, key: _Key) -> Path:
        return Path(f"{self.stem}.{hashlib.sha256(key.variant.encode()).hexdigest()[:16]}.nbc")


def _checksum(key: _Key, code: bytes) -> bytes:
    return hashlib.sha256("".join(key).encode() + code).digest()


@cache
def _digest(path: Path) -> str:
    """A hash of the source in `path` and of all that it imports from the kernels and the model."""
    source = path.read_text(encoding="utf-8")
    imported = (_PACKAGE.joinpath(*name.split(".")).with_suffix(".py") for name in _IMPORTED.findall(source))
    return hashlib.sha256((source + "".join(map(_digest, imported))).encode()).hexdigest()
