"""Rows that are input for other commands, not a result to be loaded again."""

import polars as pl

from punnet.model.findings import Findings

PLAIN_DATA = "data"


def as_plain_data(frame: pl.DataFrame, summary: str) -> Findings:
    """`frame` in the form that every format takes."""
    return Findings(PLAIN_DATA, frame, n_baskets=0, summary=(summary,))
