"""Cut a table into batches of whole baskets, so that counting can stop after any batch and resume there.

A position is a number of rows or, where order lines are scattered, a key: baskets are then taken in order of
key. Neither depends on the size of a batch, so a later release can resume what this one began.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import polars as pl

from punnet.errors import PunnetError
from punnet.model.baskets import Baskets
from punnet.reading.batches.keys import RecentKeys, Repeats, keys_of, runs_of, shelf_in, spelled
from punnet.reading.batches.parts import ROW, Parts
from punnet.reading.table import stacked
from punnet.words import shortened

BATCH_ROWS = 1 << 19
MOST_BASKET_ROWS = 10_000_000

_BATCH_BYTES = 1 << 25
_MOST_NEW_KEYS = 1 << 20
_KEY = "\x1fkey"


class Batch(NamedTuple):
    position: int | str | None
    """Where to resume once this batch is counted; None at the end."""
    fresh: Baskets | None
    before: Baskets | None = None
    """Baskets counted from an earlier version of the file, which its new rows have changed."""
    after: Baskets | None = None
    """Those baskets as they are now."""


class _Earlier(NamedTuple):
    """What an earlier, shorter version of a file held. Its last row may have been cut short."""

    n_settled: int
    last_row: pl.DataFrame


def pipe_batches(parts: Parts) -> Iterator[Batch]:
    """Each basket as soon as the next has begun."""
    if not parts.key_columns:
        yield from (Batch(None, parts.baskets(rows)) for rows in parts.blocks())
        return
    recent = RecentKeys()
    for rows, keys in _whole_runs(parts, parts.blocks()):
        if (key := recent.first_repeat(keys)) is not None:
            raise PunnetError(
                f"In {parts.table.name}, the lines of basket {shortened(spelled(key))} are not adjacent, "
                "as a pipe needs. Give the file by name, or sort it by `basket`; if the number was used "
                "again, add a date column to `basket`."
            )
        parts.witness(rows)
        yield Batch(None, parts.baskets(rows))


def file_batches(parts: Parts, older: Parts | None, position: int | str, scratch: Path | None) -> Iterator[Batch]:
    """The batches after `position`, which is 0 at the start. `older` is a version counted in full."""
    earlier = None if older is None else _earlier(older)
    if not parts.key_columns:
        yield from _by_rows(parts, _joined(parts.blocks()), int(position), earlier)
    else:
        survey = _Survey(parts, earlier, scratch)
        if earlier is None and not isinstance(position, str) and (position or survey.contiguous):
            yield from _by_rows(parts, (rows for rows, _ in _whole_runs(parts, survey.blocks())), position, None)
        else:
            yield from _by_keys(parts, survey, str(position or ""), earlier, scratch)
    yield Batch(None, None)


def _earlier(older: Parts) -> _Earlier | None:
    last = None
    for rows in older.blocks():
        last = rows.tail(1) if rows.height else last
    return None if last is None else _Earlier(last[ROW].item(), last)


def _joined(blocks: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The same rows in blocks that are each worth a batch."""
    waiting: list[pl.DataFrame] = []
    n_bytes = 0.0
    for block in blocks:
        for start in range(0, block.height, BATCH_ROWS):
            waiting.append(block.slice(start, BATCH_ROWS))
            n_bytes += waiting[-1].estimated_size()
            if 2 * sum(map(len, waiting)) > BATCH_ROWS or n_bytes > _BATCH_BYTES:
                yield stacked(waiting)
                waiting, n_bytes = [], 0
    if waiting:
        yield stacked(waiting)


def _whole_runs(parts: Parts, blocks: Iterable[pl.DataFrame]) -> Iterator[tuple[pl.DataFrame, pl.Series]]:
    """The same rows, cut only where the key changes, with the key of each run."""
    held = None
    for block in blocks:
        rows = block if held is None else stacked([held, block])
        runs = runs_of(rows, parts.key_columns)
        cut = runs["start"][-1] if runs.height else rows.height
        if cut:
            yield rows[:cut], runs["key"][:-1]
        held = rows[cut:]
        if held.height > MOST_BASKET_ROWS:
            raise PunnetError(
                f"One basket of {parts.table.name} passes the limit of {MOST_BASKET_ROWS:,} rows. "
                "Is `basket` the right column?"
            )
    if held is not None and held.height:
        yield held, runs_of(held, parts.key_columns)["key"]


def _by_rows(parts: Parts, blocks: Iterable[pl.DataFrame], done: int, earlier: _Earlier | None) -> Iterator[Batch]:
    revising = earlier if done == 0 else None
    for rows in blocks:
        first, stop = rows[ROW][0], rows[ROW][-1] + 1
        if revising is not None and stop > revising.n_settled:
            done, now = revising.n_settled + 1, rows.slice(revising.n_settled - first, 1)
            yield Batch(done, None, parts.baskets(revising.last_row, noted=False), parts.baskets(now, noted=False))
            revising = None
        if revising is None and stop > done:
            yield Batch(stop, parts.baskets(rows[max(0, done - first) :]))


class _Survey:
    """What one pass over the keys of some order lines finds."""

    def __init__(self, parts: Parts, earlier: _Earlier | None, scratch: Path | None) -> None:
        self._parts = parts
        self._kept: list[pl.DataFrame] | None = []
        self.new_keys: pl.Series | None = None if earlier is None else pl.Series(dtype=pl.UInt64)
        """The hashes of the keys on rows that `earlier` lacks, unless they are too many to hold."""
        samples, stride, last_key = [pl.Series(dtype=pl.String)], 1 + BATCH_ROWS // 256, None
        with shelf_in(scratch) as shelf:
            repeats = Repeats(shelf)
            for rows in _joined(parts.blocks()):
                parts.witness(rows)
                samples.append(keys_of(rows.gather_every(stride), parts.key_columns).drop_nulls())
                if self._kept is not None:  # A small file is parsed only once.
                    self._kept = [*self._kept, rows] if rows[ROW][-1] < 2 * BATCH_ROWS else None
                if earlier is not None:
                    self._note_new_keys(rows.filter(pl.col(ROW) >= earlier.n_settled))
                elif len(keys := runs_of(rows, parts.key_columns)["key"]):
                    repeats.add(keys[1:] if keys[0] == last_key else keys)
                    last_key = keys[-1]
            self.contiguous = not repeats.found()
        self.bounds = pl.concat(samples).sort().gather_every(max(1, BATCH_ROWS // stride))[1:].unique().sort()
        """Keys that cut the rows into batches of about equal size."""

    def _note_new_keys(self, rows: pl.DataFrame) -> None:
        if self.new_keys is not None and rows.height:
            keys = pl.concat([self.new_keys, runs_of(rows, self._parts.key_columns)["key"].hash()]).unique()
            self.new_keys = keys if len(keys) <= _MOST_NEW_KEYS else None

    def blocks(self) -> Iterable[pl.DataFrame]:
        return _joined(self._parts.blocks()) if self._kept is None else self._kept


def _by_keys(
    parts: Parts, survey: _Survey, done: str, earlier: _Earlier | None, scratch: Path | None
) -> Iterator[Batch]:
    """Bring each basket's rows together by filing all rows under ranges of keys."""
    # The earlier version's last row travels with the others, marked by the row number -1.
    cut_short = [] if earlier is None else [earlier.last_row.with_columns(pl.lit(-1, pl.Int64).alias(ROW))]
    wanted = survey.new_keys
    if wanted is not None:
        wanted = pl.concat([wanted, keys_of(cut_short[0], parts.key_columns).hash()]).implode()
    with shelf_in(scratch) as shelf:
        for block in chain(survey.blocks(), cut_short):
            rows = block.with_columns(keys_of(block, parts.key_columns).fill_null("").alias(_KEY))
            rows = rows.filter(pl.col(_KEY) >= done, True if wanted is None else pl.col(_KEY).hash().is_in(wanted))
            shelf.put(rows, survey.bounds.search_sorted(rows[_KEY], side="right"))
        for number in shelf.numbers():
            rows = shelf.get(number)
            position = survey.bounds[number] if number < len(survey.bounds) else None
            if earlier is None:
                yield Batch(position, parts.baskets(rows.drop(_KEY)))
            else:
                yield _revised(parts, rows, earlier.n_settled, position)


def _revised(parts: Parts, rows: pl.DataFrame, n_settled: int, position: str | None) -> Batch:
    row = pl.col(ROW)
    is_old, is_present = row < n_settled, row >= 0
    rows = rows.filter((~is_old | ~is_present).any().over(_KEY))
    was_counted = is_old.any().over(_KEY)
    fresh, before, after = (rows.filter(kept).drop(_KEY) for kept in (~was_counted, is_old, was_counted & is_present))
    return Batch(position, parts.baskets(fresh), parts.baskets(before, noted=False), parts.baskets(after, noted=False))
