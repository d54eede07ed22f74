"""Markdown tables that appear a row at a time, and the machine that they describe."""

import os
import platform
import re
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path

from benchmarks.trials import MEMORY_BYTES
from punnet.workers import thread_count

_NAMED_PACKAGES = {
    *("punnet", "numba", "numpy", "polars"),
    *("duckdb", "kingfisher-bnb", "mlxtend", "pyfim", "pyspark", "rusket", "scipy"),
}


class Table:
    """Prints nothing until it has a row."""

    def __init__(self, title: str, columns: Sequence[str], caption: str = "") -> None:
        head = f"{_line(columns)}\n{_line(['---', *['--:'] * (len(columns) - 1)])}"
        self._opening = "\n\n".join(part for part in (f"\n### {title}", caption, head) if part) + "\n"

    def row(self, *cells: str) -> None:
        print(self._opening + _line(cells), flush=True)
        self._opening = ""

    def close(self, notes: Sequence[str]) -> None:
        if notes:
            print("", *(f"- {note}" for note in notes), sep="\n", flush=True)


def _line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def describe_machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    target = f", compiling for {os.environ['NUMBA_CPU_NAME']}" if "NUMBA_CPU_NAME" in os.environ else ""
    installed = {package.name.lower().replace("_", "-"): package.version for package in distributions()}
    versions = ", ".join(f"{name} {installed[name]}" for name in sorted(_NAMED_PACKAGES & set(installed)))
    return (
        f"{model[1] if model else platform.machine()}{target}, {thread_count(None)} cores, "
        f"{MEMORY_BYTES / 2**30:.0f} GiB, {platform.system()}, Python {platform.python_version()}; "
        f"{versions}."
    )
