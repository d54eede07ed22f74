"""Where a result goes, and in which format."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

from punnet.atomic import atomic_write, check_writable, is_stream
from punnet.cli.messages import say, standard_output
from punnet.cli.options.groups import Group, option
from punnet.errors import PunnetError
from punnet.writing.formats import FORMATS, format_named, format_of

if TYPE_CHECKING:
    import polars as pl

    from punnet.api.result import Result
    from punnet.model.findings import Findings

_FORMAT_HELP = f"{', '.join(FORMATS)}. Default: by FILE's extension; else table on a terminal, csv in a pipe."


@dataclass(frozen=True, kw_only=True)
class Output(Group):
    output: Annotated[
        Path | None,
        option("Write every row to this file.", "FILE", "--output", "-o", panel="Output", readable=False),
    ] = None
    format: Annotated[str | None, option(_FORMAT_HELP, "NAME", panel="Output")] = None

    @property
    def path(self) -> Path | None:
        """The file to write, or None for standard output."""
        return None if str(self.output) in ("-", "/dev/stdout") else self.output

    @property
    def format_name(self) -> str:
        if self.format is not None:
            return self.format.lower()
        if self.path is None:
            return "table" if _is_terminal() else "csv"
        return "csv" if is_stream(self.path) and not self.path.suffix else format_of(self.path)

    def check(self, other_paths: Sequence[Path]) -> None:
        if self.path is not None:
            check_writable(self.path)
            refuse_overwriting(self.path, other_paths)
        if format_named(self.format_name).binary and self.path is None and _is_terminal():
            raise PunnetError(f"{self.format_name} is not for a terminal. Name a file with -o.")

    def deliver(self, result: "Result") -> None:
        """The summary to standard error, and the rows, best first, to where they were asked for."""
        from punnet.writing.display.ranking import in_reading_order

        for sentence in result.summary:
            say(sentence)
        # A table picks its own few rows, which spares sorting them all.
        self._write(result.findings if self.format_name == "table" else in_reading_order(result.findings))

    def deliver_data(self, frame: "pl.DataFrame", summary: str) -> None:
        """As `deliver`, for rows that are no result."""
        from punnet.writing.plain import as_plain_data

        say(summary)
        self._write(as_plain_data(frame, summary))

    def _write(self, findings: "Findings") -> None:
        with standard_output() if self.path is None else atomic_write(self.path) as file:
            if self.format_name == "table":
                self._show(findings, file)
            else:
                format_named(self.format_name).write(findings, file)
        if self.path is not None and not is_stream(self.path) and self.format_name != "table":
            n_rows = findings.frame.height
            say(f"Wrote {n_rows:,} {'row' if n_rows == 1 else 'rows'} to {self.path}.")

    def _show(self, findings: "Findings", file: BinaryIO) -> None:
        from punnet.writing.display.terminal import print_table

        top = ", --top N shows N" if "top" in findings.parameters else ""
        print_table(findings, file, every_row=f"-o FILE.csv writes every row{top}")


def refuse_overwriting(output: Path, inputs: Sequence[Path]) -> None:
    """Refuse an output that is one of the inputs under any name, or an old file in an input folder."""
    if not output.is_file():
        return
    from punnet.api.unread import files_named

    old = output.stat()
    for path in inputs:
        with suppress(OSError):  # The reader explains an input that is not there.
            statuses = [os.fstat(0)] if str(path) == "-" else map(Path.stat, files_named(path))
            if path.resolve() in output.resolve().parents or any(os.path.samestat(old, s) for s in statuses):
                raise PunnetError(f"{output} is also an input, and would be overwritten. Write to another file.")


def _is_terminal() -> bool:
    with standard_output() as file:
        return file.isatty()
