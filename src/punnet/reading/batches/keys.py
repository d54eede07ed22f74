"""The keys of order lines: whether each basket's lines are adjacent, in memory that does not grow."""

import io
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile, gettempdir

import numpy as np
import polars as pl
from numpy.typing import NDArray

from punnet.atomic import write_errors
from punnet.reading.coding import tidied
from punnet.reading.numbers import NULLS
from punnet.reading.table import stacked

RECENT_KEYS = 1_000_000

_SHELF_MEMORY = 1 << 25
_MOST_HASHES = 1 << 20
_BUCKETS = 256
_JOINER = "\x1f"


def keys_of(rows: pl.DataFrame, columns: Sequence[str]) -> pl.Series:
    """Each row's key as one text, tidied as the reader would; null where any part is missing."""
    parts = [tidied(rows.get_column(column)).cast(pl.String).replace(NULLS, None) for column in columns]
    return pl.select(pl.concat_str(parts, separator=_JOINER).alias("key")).to_series()


def runs_of(rows: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    """The `start` and the `key` of each run of rows with one key. Rows without a key break no run."""
    own = [rows.get_column(column) for column in columns]
    starts = pl.select(pl.any_horizontal(part.ne_missing(part.shift()) for part in own).arg_true()).to_series()
    keys = keys_of(pl.DataFrame([part.gather(starts) for part in own]), columns)
    runs = pl.DataFrame({"start": starts, "key": keys}).drop_nulls()
    return runs.filter(pl.col("key").ne_missing(pl.col("key").shift()))


def spelled(key: str) -> str:
    return key.replace(_JOINER, ", ")


class Shelf:
    """Frames filed under numbers. Past a few megabytes they go to a file that no crash can leave."""

    def __init__(self, file: "SpooledTemporaryFile[bytes]", place: str) -> None:
        self._file, self._place = file, place
        self._extents: defaultdict[int, array[int]] = defaultdict(lambda: array("q"))

    def put(self, frame: pl.DataFrame, numbers: pl.Series) -> None:
        """File row r under `numbers[r]`."""
        numbered = frame.with_columns(numbers.alias(_JOINER))
        for (number,), rows in numbered.partition_by(_JOINER, as_dict=True, include_key=False).items():
            content = rows.write_ipc(None).getvalue()
            with write_errors(self._place):
                self._extents[number].extend([self._file.seek(0, io.SEEK_END), len(content)])
                self._file.write(content)
                self._file.flush()

    def numbers(self) -> list[int]:
        return sorted(self._extents)

    def get(self, number: int) -> pl.DataFrame:
        """The rows filed under one of `numbers`, in the order that they came."""
        extents, frames = self._extents[number], []
        for start, length in zip(extents[::2], extents[1::2], strict=True):
            self._file.seek(start)
            frames.append(pl.read_ipc(self._file.read(length)))
        return stacked(frames)


@contextmanager
def shelf_in(folder: Path | None) -> Iterator[Shelf]:
    file = SpooledTemporaryFile(_SHELF_MEMORY, dir=None if folder is None else str(folder))  # noqa: SIM115
    try:
        yield Shelf(file, f"a temporary file in {folder or gettempdir()}")
    finally:
        with suppress(OSError):  # On a full disk, it would fail once more to write what is no longer needed.
            file.close()


class Repeats:
    """Whether any key starts two runs. A chance match of hashes only costs the slower way of reading."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf, self._found = shelf, False
        self._hashes = [np.zeros(0, np.uint64)]

    def add(self, keys: pl.Series) -> None:
        if not self._found:
            self._hashes.append(keys.hash().to_numpy())
            if sum(map(len, self._hashes)) > _MOST_HASHES:
                self._put_away()

    def found(self) -> bool:
        self._found |= _has_repeats(np.concatenate(self._hashes))
        if self._found or not self._shelf.numbers():
            return self._found
        self._put_away()
        return any(_has_repeats(self._shelf.get(number).to_series().to_numpy()) for number in self._shelf.numbers())

    def _put_away(self) -> None:
        hashes, self._hashes = np.concatenate(self._hashes), [np.zeros(0, np.uint64)]
        self._found |= _has_repeats(hashes)
        self._shelf.put(pl.DataFrame({"hash": hashes}), pl.Series(hashes % _BUCKETS))


def _has_repeats(hashes: NDArray[np.uint64]) -> bool:
    ascending = np.sort(hashes)
    return bool((ascending[1:] == ascending[:-1]).any())


class RecentKeys:
    """The hashes of the latest keys of a pipe."""

    def __init__(self) -> None:
        self._hashes = np.zeros(0, np.uint64)

    def first_repeat(self, keys: pl.Series) -> str | None:
        """Remember `keys`, and return the first that came before, if any did."""
        hashes = keys.hash()
        earlier = pl.Series(self._hashes)
        again = earlier.filter(earlier.is_in(hashes.implode()))
        repeats = keys.filter(hashes.is_in(again.implode()) | ~hashes.is_first_distinct())
        self._hashes = np.concatenate([self._hashes, hashes.to_numpy()])[-RECENT_KEYS:]
        return repeats[0] if len(repeats) else None
