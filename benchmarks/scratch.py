"""Where the benchmarks find the public data sets, and keep the inputs that they derive."""

from collections.abc import Callable
from pathlib import Path

from punnet import progress

_ROOT = Path(__file__).resolve().parents[1]
DATA = _ROOT.parent / "shared" / "data"
SCRATCH = _ROOT / "build" / "benchmarks"


class AbsentData(Exception):
    """A row needs a public data set that is not beside the checkout, and so is skipped."""


def public(name: str) -> Path:
    if not (DATA / name).exists():
        raise AbsentData(f"{name} is absent")
    return DATA / name


def scratch(name: str) -> Path:
    SCRATCH.mkdir(parents=True, exist_ok=True)
    return SCRATCH / name


def kept(name: str, write: Callable[[Path], object]) -> Path:
    """The scratch file `name`, made by `write` if no earlier run left it."""
    path = scratch(name)
    if not path.exists():
        progress.notice(f"Making {name}")
        partial = scratch(f"partial-{name}")
        write(partial)
        partial.replace(path)
    return path
