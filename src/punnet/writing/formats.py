"""The formats that a result can be written in."""

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from punnet.atomic import atomic_write
from punnet.errors import PunnetError
from punnet.workers import check_threads_alive

if TYPE_CHECKING:
    from punnet.model.findings import Findings


class Format(NamedTuple):
    writer: str
    """A function of `(findings, file)`, by name: the command line's help reads this table without Polars."""
    extensions: tuple[str, ...]
    binary: bool = False

    def write(self, findings: "Findings", file: BinaryIO) -> None:
        module, _, function = self.writer.rpartition(".")
        getattr(import_module(f"punnet.writing.{module}"), function)(findings, file)


FORMATS = {
    "table": Format("display.terminal.write_table", ()),
    "csv": Format("lines.write_csv", (".csv",)),
    "jsonl": Format("lines.write_jsonl", (".jsonl", ".ndjson")),
    "parquet": Format("parquet.write_parquet", (".parquet", ".pq"), binary=True),
    "xlsx": Format("workbook.write_xlsx", (".xlsx",), binary=True),
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise PunnetError(f"`format` must be one of {', '.join(FORMATS)}; not {name!r}.")
    return FORMATS[name]


def format_of(path: str | os.PathLike[str]) -> str:
    """The name of the format that this file's extension stands for."""
    for name, candidate in FORMATS.items():
        if Path(path).suffix.lower() in candidate.extensions:
            return name
    extensions = ", ".join(each.extensions[0] for each in FORMATS.values() if each.extensions)
    raise PunnetError(f"Cannot tell the format of {path}. End its name in {extensions}, or give `format`.")


def write_findings(findings: "Findings", path: str | os.PathLike[str], name: str | None = None) -> None:
    check_threads_alive()
    chosen = format_named(name or format_of(path))
    with atomic_write(Path(path).expanduser()) as file:
        chosen.write(findings, file)
