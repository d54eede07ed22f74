"""What every result can do: be counted, filtered, shown, converted and written."""

import os
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import polars as pl

from punnet.api.reporting import Reporting
from punnet.errors import PunnetError
from punnet.model.findings import Findings
from punnet.workers import check_threads_alive
from punnet.writing.formats import write_findings

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Result(Reporting):
    """An immutable table of findings that remembers how it was made."""

    kind: ClassVar[str] = ""
    findings: Findings

    @property
    def n_baskets(self) -> int:
        """How many baskets the counts are out of."""
        return self.findings.n_baskets

    @property
    def parameters(self) -> Mapping[str, Any]:
        """The options as they were applied."""
        return deepcopy(dict(self.findings.parameters))

    @property
    def summary(self) -> tuple[str, ...]:
        """Sentences on what was read and tested, and on anything left out."""
        return self.findings.summary

    def __len__(self) -> int:
        return self.findings.frame.height

    def filter(self, *predicates: pl.Expr | pl.Series, **equal_to: Any) -> Self:
        """The rows that pass, as in Polars: `filter(pl.col("lift") > 2)`, `filter(direction="negative")`."""
        check_threads_alive()
        frame = self.findings.frame
        try:
            kept = frame.filter(*predicates, **equal_to)
        except (pl.exceptions.PolarsError, TypeError) as error:
            cause = str(error).partition("\n")[0].partition("; valid columns")[0]
            raise PunnetError(f"Cannot filter: {cause}. The columns are {', '.join(frame.columns)}.") from error
        findings = replace(
            self.findings,
            frame=kept,
            parameters={**self.findings.parameters, "filtered": True},
            summary=(*self.summary, f"A filter kept {kept.height:,} of {frame.height:,} rows."),
        )
        return replace(self, findings=findings)

    def to_polars(self) -> pl.DataFrame:
        """Every row as a Polars frame, without a copy of the data."""
        return self.findings.frame.clone()

    def to_pandas(self) -> "pd.DataFrame":
        """Every row as a pandas frame, with Python lists of items."""
        from punnet.writing.pandas_frame import to_pandas

        check_threads_alive()
        return to_pandas(self.findings.frame)

    def write(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write every row to a file, which appears whole or not at all.

        The extension gives the format unless `format` does: "csv", "jsonl", "parquet" or "xlsx", or "table"
        for the printed best rows. `punnet.load` brings a Parquet file back whole.
        """
        write_findings(self.findings, path, format)

    def __repr__(self) -> str:
        from punnet.writing.display.terminal import to_text

        check_threads_alive()
        return to_text(self.findings)

    def _repr_html_(self) -> str:
        from punnet.writing.display.notebook import to_html

        check_threads_alive()
        return to_html(self.findings)
