"""The columns of a catalogue, from one table or from several that join on the columns they share."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from punnet.errors import PunnetError
from punnet.reading.coding import distinct, tidied
from punnet.reading.files import list_files
from punnet.reading.formats import open_file
from punnet.reading.names import folded
from punnet.reading.options import ReadOptions
from punnet.reading.sources import open_table
from punnet.reading.table import Table
from punnet.words import quoted


class Catalogue(NamedTuple):
    cells: pl.DataFrame
    """Text, with blanks as null."""
    origins: pl.DataFrame
    """For each row, and each table by name, the row of that table that it came from, or null."""

    def row_name(self, row: int) -> str:
        origins = self.origins.row(row, named=True).items()
        return " with ".join(f"row {at + 1:,} of {name}" for name, at in origins if at is not None)


def open_tables(source: Any, options: ReadOptions) -> list[Table]:
    """One table for each file or frame of `source`."""
    several = isinstance(source, list | tuple) and source and not isinstance(source[0], Mapping | list | tuple)
    tables = []
    for one in source if several else [source]:
        if isinstance(one, str | os.PathLike):
            tables += [open_file(file, options, False) for file in list_files([one])]
        else:
            tables.append(open_table(one, options))
    return tables


def all_columns(tables: Iterable[Table]) -> list[str]:
    """Every column once, as the first table that has it spells it."""
    spellings: dict[str, str] = {}
    for table in tables:
        earlier = dict(spellings)
        for column in table.columns:
            if folded(column) not in earlier:
                spellings[column if folded(column) in spellings else folded(column)] = column
    return list(spellings.values())


def as_text(column: pl.Series) -> pl.Series:
    """Labels as the basket reader makes them, so that the two match."""
    coded = distinct(column)
    return coded.spread(tidied(coded.values).cast(pl.String)).alias(column.name)


def joined(tables: Sequence[Table], wanted: Sequence[str]) -> Catalogue:
    """The columns `wanted`, of which the last holds the items. Tables of the same columns go end to end."""
    columns = all_columns(tables)
    # Columns go by their numbers, which Polars cannot take for patterns.
    keys = {folded(name): str(at) for at, name in enumerate(columns)}
    keys |= {name: str(at) for at, name in enumerate(columns)}
    by_shape: dict[frozenset[str], list[tuple[str, Table, dict[str, str]]]] = {}
    names: list[str] = []
    for table in tables:
        names.append(f"{table.name} ({len(names) + 1})" if table.name in names else table.name)
        own = {column: keys.get(column) or keys[folded(column)] for column in table.columns}
        by_shape.setdefault(frozenset(own.values()), []).append((f"row {len(names) - 1}", table, own))
    needed = {keys[name] for name in wanted}
    needed |= {key for key in keys.values() if sum(key in shape for shape in by_shape) > 1}
    parts = [
        (alike[0][1].name, pl.concat([_read(*one, needed) for one in alike], how="diagonal"))
        for alike in by_shape.values()
    ]
    parts.sort(key=lambda part: keys[wanted[-1]] not in part[1].columns)
    frame = _join(parts, columns)
    return Catalogue(
        pl.DataFrame([frame[keys[name]].alias(name) for name in wanted]),
        pl.DataFrame([frame[f"row {at}"].alias(name) for at, name in enumerate(names)]),
    )


def _read(index: str, table: Table, keys: Mapping[str, str], needed: set[str]) -> pl.DataFrame:
    columns = [column for column, key in keys.items() if key in needed]
    cells = table.read(columns)
    return pl.DataFrame({keys[column]: as_text(cells[column]) for column in columns}).with_row_index(index)


def _join(parts: list[tuple[str, pl.DataFrame]], columns: Sequence[str]) -> pl.DataFrame:
    (first, frame), *waiting = parts
    while waiting:
        waiting.sort(key=lambda part: set(part[1].columns).isdisjoint(frame.columns))
        name, other = waiting.pop(0)
        shared = [key for key in other.columns if key in frame.columns]
        if not shared:
            raise PunnetError(
                f"{name} shares no column with {first}, so the two cannot be joined. "
                "Give the column that links them the same name in both."
            )
        if other.join(frame, on=shared, how="semi").is_empty():
            links = quoted([columns[int(key)] for key in shared])
            raise PunnetError(
                f"No row of {name} matches one of {first} in {links}. "
                "Files join on all the columns they share: rename any that does not link them."
            )
        # Without its repeats, a file of order lines cannot multiply the rows.
        cells = [key for key in other.columns if key.isdecimal()]
        other = other.unique(cells, keep="first", maintain_order=True)
        frame = frame.join(other, on=shared, how="full", coalesce=True, maintain_order="left_right")
    return frame
