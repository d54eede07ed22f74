"""Walk a frame in slices, so that writing it takes little memory, shows progress and feels Ctrl-C."""

from collections.abc import Iterator

import polars as pl

from punnet import progress


def slices(frame: pl.DataFrame, n_rows: int = 200_000) -> Iterator[pl.DataFrame]:
    with progress.task("Writing rows", frame.height) as advance:
        for part in frame.iter_slices(n_rows):
            yield part
            advance(part.height)
