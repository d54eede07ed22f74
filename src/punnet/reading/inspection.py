"""A report on how an input is read, what is in it, and what to try next."""

import os
import shlex
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from punnet.model.baskets import Baskets
from punnet.reading.layouts.choice import LayoutNotEvident
from punnet.reading.matrices import is_matrix
from punnet.reading.options import SEPARATOR_NAMES, ReadOptions
from punnet.reading.pipeline import build, read_baskets
from punnet.reading.selection import Selection
from punnet.reading.sources import are_paths, open_table
from punnet.words import counted, quoted

_COMMONEST_SHOWN = 10
_ROWS_SHOWN = 8


class Inspected(NamedTuple):
    lines: list[str]
    baskets: Baskets | None
    dropped: pl.DataFrame


def inspect_source(source: Any, options: ReadOptions) -> Inspected:
    """The report's lines, the baskets if the layout is evident, and each dropped row with its reason."""
    dropped = pl.DataFrame(schema={"row": pl.Int64, "reason": pl.String})
    if isinstance(source, Baskets) or is_matrix(source):
        baskets = read_baskets(source, options)
        lines = list(_dialect(baskets.details))
    else:
        selection = Selection(table := open_table(source, options), options)
        try:
            baskets = build(selection)
        except LayoutNotEvident as doubt:
            lines = [
                *_dialect({"name": table.name, **table.details}),
                _field("Columns", quoted(table.columns, 20)),
            ]
            lines += ["", *doubt.finding.splitlines(), "", "Try one of these:"]
            for more, meaning in doubt.suggestions:
                lines += [f"  if {meaning}", f"    {_command('inspect', source, options.given() | more)}"]
            return Inspected(lines, None, dropped)
        lines = list(_dialect(baskets.details))
        lines += [] if table.is_ragged else [_field("Columns", quoted(table.columns, 20))]
        by_reason = (pl.DataFrame({"row": rows + 1, "reason": reason}) for reason, rows in selection.dropped)
        dropped = pl.concat([dropped, *by_reason], how="vertical_relaxed").sort("row", maintain_order=True)
    lines += [*_contents(baskets), *_section("Notes", baskets.notes), *_dropped_rows(dropped)]
    if baskets.n_items:
        lines += _section("Try next", [_command("dependencies", source, options.given())])
    return Inspected(lines, baskets, dropped)


def _field(heading: str, text: object) -> str:
    return f"{heading:<9}{text}"


def _section(heading: str, lines: Any) -> list[str]:
    indented = [f"  {line}" for line in lines]
    return ["", heading, *indented] if indented else []


def _dialect(details: Mapping[str, Any]) -> Iterator[str]:
    yield _field("Input", details.get("name", "baskets"))
    parts = [details.get("format"), details.get("encoding")]
    if "files" in details:
        parts.insert(0, counted(details["files"], "file"))
    if "sheet" in details:
        parts.append(f"sheet {details['sheet']!r}")
    if separator := details.get("separator"):
        names = {mark: name for name, mark in SEPARATOR_NAMES.items()}
        parts.append(f"separator {names.get(separator, separator)}")
    if "header" in details:
        parts.append("with a header" if details["header"] else "no header")
    yield _field("Format", ", ".join(filter(None, parts)) or "in memory")


def _contents(baskets: Baskets) -> Iterator[str]:
    rows, n_rows = baskets.rows, baskets.details.get("rows")
    yield _field("Layout", baskets.layout)
    yield _field("Baskets", f"{baskets.n_baskets:,}" + (f", from {counted(n_rows, 'row')}" if n_rows else ""))
    yield _field("Items", f"{baskets.n_items:,}")
    if not baskets.n_baskets:
        return
    sizes = np.diff(rows.offsets)
    spread = np.quantile(sizes, [0, 0.25, 0.5, 0.75, 0.99, 1], weights=rows.weights, method="inverted_cdf")
    names = ("least", "25%", "median", "75%", "99%", "most")
    shown = ", ".join(f"{name} {size:,}" for name, size in zip(names, spread, strict=True))
    yield _field("Sizes", f"{shown}; mean {np.average(sizes, weights=rows.weights):,.1f}")
    if baskets.customers is not None:
        yield _field("Buyers", counted(int(baskets.customers.max()) + 1, "customer"))
    if baskets.times is not None and baskets.times.count():
        yield _field("Times", f"{baskets.times.min()!s} to {baskets.times.max()!s}")
    counts = np.bincount(rows.items, np.repeat(rows.weights, sizes), baskets.n_items).astype(np.int64)
    width = len(f"{counts.max(initial=0):,}")
    order = np.argsort(-counts, kind="stable")[:_COMMONEST_SHOWN]
    commonest = (
        f"{count:>{width},}  {count / baskets.n_baskets:>6.1%}  {name}"
        for count, name in zip(counts[order], baskets.labels.names.gather(order), strict=True)
    )
    yield from _section("Commonest items", (line[:100] for line in commonest))


def _dropped_rows(dropped: pl.DataFrame) -> list[str]:
    by_reason = dropped.group_by("reason", maintain_order=True).agg(pl.col("row").head(_ROWS_SHOWN), pl.len())
    lines = [
        f"{reason}: {', '.join(map(str, rows))}" + (f" and {n - len(rows):,} more" if n > len(rows) else "")
        for reason, rows, n in by_reason.iter_rows()
    ]
    return _section("Rows dropped, numbered from the first row of data", lines)


def _command(verb: str, source: Any, options: Mapping[str, Any]) -> str:
    """`verb` on the same input: as a shell command for files, else as Python."""
    paths = source if isinstance(source, list) and source else [source]
    if not are_paths(paths) or isinstance(options.get("stop_words"), list):
        arguments = "data" + "".join(f", {name}={value!r}" for name, value in options.items())
        return f"pn.inspect({arguments})" if verb == "inspect" else f"pn.{verb}(pn.read({arguments}))"
    words = ["punnet", verb, *map(os.fspath, paths)]
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        for argument in _arguments(name, value):
            words += [flag] if argument is True else [flag, {"\t": "tab"}.get(argument, argument)]
    return shlex.join(words)


def _arguments(name: str, value: Any) -> list[Any]:
    """What follows an option's flag, for each time that it is given."""
    if isinstance(value, dict):
        edges = {
            column: cut if isinstance(cut, int) else "".join(f"{e!r}," for e in cut) for column, cut in value.items()
        }
        return [f"{column}={cut}" for column, cut in edges.items()]
    if isinstance(value, list):
        return value if name == "missing" else [",".join(value)]
    return [value if value is True else str(value)]
