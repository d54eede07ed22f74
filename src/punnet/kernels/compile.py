"""The two decorators that turn Python functions into machine code, and the cache of that code."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

from punnet import progress

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parents[1]
_IMPORTED = re.compile(r"^from punnet\.((?:kernels|model)\.[\w.]+) import", re.MULTILINE)

# Division by zero gives inf or nan, as in NumPy: checking for it would keep loops from being vectorised.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """An entry point for Python: compiled on first use, cached on disk, run without the GIL.

    It may allocate. Nothing checks its indices, so its arguments must have been validated.
    """
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder is writable: compile anew in each process.
        dispatcher._cache = _KernelCache(function)
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """A step of a kernel. Called from Python, it stays a plain function.

    It may neither allocate nor return an array. In exchange it counts no references, which makes it
    quicker to compile and keeps threads from fighting over the counters of the arrays that they share.
    """
    return cast(Function, register_jitable(_nrt=False, **_OPTIONS)(function))


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, made to notice edits to the files that a kernel imports and to survive a bad disk."""

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        module = self._py_func.__module__.removeprefix("punnet.")
        return super()._index_key(signature, codegen), _digest(module), numba.config.BOUNDSCHECK

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        compiled = super().load_overload(signature, target_context)
        if compiled is None:
            progress.notice("Compiling for this machine. Later runs start faster.")
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


@cache
def _digest(module: str) -> str:
    """A hash of the source of `module` and of all that it imports from the kernels and the model."""
    source = _PACKAGE.joinpath(*module.split(".")).with_suffix(".py").read_text(encoding="utf-8")
    imported = "".join(_digest(name) for name in _IMPORTED.findall(source))
    return hashlib.sha256((source + imported).encode()).hexdigest()
