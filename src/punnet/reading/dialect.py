"""How a text file is written: its separator, the lines above its data, its header, and its shape."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from punnet.errors import PunnetError
from punnet.reading import shapes
from punnet.reading.limits import MAX_LINE_BYTES, check_columns
from punnet.reading.names import folded, unnamed, usable_names
from punnet.reading.options import ReadOptions
from punnet.reading.table import HEAD_ROWS
from punnet.words import shortened

LINES_SUFFIXES = (".dat", ".txt", ".basket")
SPACE = " "

_COMMON = 0.3
"""The share of lines that a mark must split to be more than a part of some names."""
_SEPARATOR_LINE = re.compile(r'"?sep=([ -~\t])"?[,;\t]*\r?\n', re.IGNORECASE)
_SPMF_METADATA = re.compile(r"(?:@(?:CONVERTED_FROM|ITEM=)[^\n]*\n)+")


@dataclass(frozen=True)
class Dialect:
    separator: str
    """`SPACE` stands for any run of spaces."""
    skip_lines: int
    """The lines above the first row of data."""
    titles: Sequence[str] = ()
    """The rows among them that were neither empty nor the header."""
    columns: Sequence[str] | None = None
    """None for lines of items."""
    header: Sequence[str] | None = None
    width: int = 0
    """The fields that a row may have: the columns, and any empty ones that pad every row."""
    spaced_quotes: bool = False
    """A space comes between a separator and an opening quote."""
    header_as_basket: bool = False
    """Lines were asked for, though the first looks like a header."""
    line_ids: bool = False
    """Each line of items starts with its number or id."""
    spmf: bool = False
    """Lines are sequences, in which -1 ends a step and -2 the line."""


def find_dialect(sample: str, name: str, suffix: str, options: ReadOptions, ragged: bool | None) -> Dialect:
    """The dialect of a file that starts with `sample`. `ragged` says if it is lines of items, if known."""
    declared = _SEPARATOR_LINE.match(sample)
    preamble = declared or _SPMF_METADATA.match(sample)
    skip_lines = preamble[0].count("\n") if preamble else 0
    sample = sample[preamble.end() :] if preamble else sample
    separator = options.separator or (declared[1] if declared else _find_separator(sample, suffix))
    rows, ends = _first_rows(sample, separator)
    if not rows:
        raise EmptyFile(f"{name} is empty.")
    spaced_quotes = separator != SPACE and bool(re.search(f'{re.escape(separator)} +"[^"]', sample[: 2**14]))
    if ragged is None:
        ragged = _is_ragged(rows, separator, suffix, options)
    if ragged:
        first = shapes.titles_above_lines(rows, ends)
        return Dialect(
            separator,
            skip_lines + [0, *ends][first],
            titles=[" ".join(filter(None, row)) for row in rows[:first]],
            spaced_quotes=spaced_quotes,
            header_as_basket=not first and options.layout == "lines" and shapes.has_evident_header(rows),
            line_ids=shapes.start_with_ids(rows[first:]) or shapes.heads_row_names(rows[0], rows[1:]),
            spmf=separator == SPACE and all(row[-1] == "-2" for row in rows),
        )
    check_columns(max(map(len, rows)), name)
    first, has_header = _find_start(rows, options)
    titles = [" ".join(filter(None, row)) for row in rows[:first]]
    data = rows[first + has_header :]
    columns = _column_names(rows[first] if has_header else None, data, name, options)
    width = max(len(columns), shapes.commonest([len(row) for row in data])[0])
    skip_lines += [0, *ends][first + has_header]
    header = rows[first] if has_header else None
    return Dialect(separator, skip_lines, titles, columns, header, width, spaced_quotes)


class EmptyFile(PunnetError):
    """An error in a file read alone; among several, it is passed over."""


def csv_lines(text: str, separator: str) -> list[str]:
    lines = io.StringIO(text, newline="").readlines()
    return [line.replace("\t", SPACE).strip() + "\n" for line in lines] if separator == SPACE else lines


def csv_rows(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    """A reader of rows from the standard library, which takes stray quotes as people mean them."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_LINE_BYTES))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _first_rows(sample: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows that are not empty, with trimmed cells, and the line on which each ends."""
    reader = csv_rows(csv_lines(sample, separator), separator)
    filled = ((cells, reader.line_num) for row in reader if any(cells := [cell.strip() for cell in row]))
    found = list(islice(filled, HEAD_ROWS))
    return [row for row, _ in found], [end for _, end in found]


class _Split(NamedTuple):
    """What a mark makes of the first rows."""

    share: float
    """Of the rows, those that it splits."""
    is_even: bool
    splits_first: bool
    n_values: int


def _find_separator(sample: str, suffix: str) -> str:
    """The mark that splits the most rows; of those that split about as many, the most even."""
    lines, splits = csv_lines(sample, ","), {}
    for mark in (mark for mark in "\t;,|" if mark in sample):
        rows = list(islice(filter(None, csv_rows(lines, mark)), 200))
        lengths = list(map(len, rows))
        share = sum(n > 1 for n in lengths) / len(lengths)
        if share > (_COMMON if mark == "|" else 0):
            n_values = len({cell.strip() for row in rows for cell in row})
            splits[mark] = _Split(share, shapes.commonest(lengths)[1] >= 0.9, lengths[0] > 1, n_values)
    common = {mark: split for mark, split in splits.items() if split.share > _COMMON}
    if len(lines) >= 20 and len(common) > 1 and not any(split.is_even for split in common.values()):
        # Lines of items whose names hold another mark. The wrong one leaves pieces that seldom recur.
        return min(common, key=lambda mark: common[mark].n_values)
    if splits:
        most = max(split.share for split in splits.values())
        return max((m for m in splits if splits[m].share >= 0.8 * most), key=lambda mark: splits[mark][1:3])
    # In a CSV file with one item a line, a space belongs to the item's name.
    is_csv = suffix in (".csv", ".tsv") and not re.fullmatch(r"[-\d\s]*\d \d[-\d\s]*", sample[:2000])
    return "," if is_csv else SPACE


def _is_ragged(rows: Sequence[shapes.Row], separator: str, suffix: str, options: ReadOptions) -> bool:
    if options.named_columns() or options.names or options.layout not in (None, "lines"):
        return False
    if options.layout == "lines":
        return True
    if shapes.are_marks(rows[1:]) or (options.target and not shapes.are_lines(rows)):
        return False
    if separator == SPACE:
        return True
    # Spreadsheets save tables as .txt too.
    return not shapes.has_evident_header(rows) if suffix in LINES_SUFFIXES else shapes.are_lines(rows)


def _find_start(rows: Sequence[shapes.Row], options: ReadOptions) -> shapes.Start:
    if not options.names:
        return shapes.find_start(rows, options.named_columns())
    titles, _ = shapes.find_start(rows, options.names)
    header, below = rows[titles], rows[titles + 1 :]
    repeats_names = list(map(folded, header[: len(options.names)])) == list(map(folded, options.names))
    if repeats_names or (len(below) > 1 and shapes.names_figures(header, below)):
        return shapes.Start(titles, has_header=True)
    return shapes.Start(next((i for i in range(titles) if sum(map(bool, rows[i])) > 1), titles), False)


def _column_names(header: shapes.Row | None, data: Sequence[shapes.Row], name: str, options: ReadOptions) -> list[str]:
    usual, _ = shapes.commonest([shapes.length(row) for row in data])
    padded, _ = shapes.commonest([len(row) for row in data])
    if options.names:
        if data and not usual <= len(options.names) <= max(map(len, data)):
            raise PunnetError(
                f"`names` has {len(options.names)} names, but the rows of {name} have {usual} fields, "
                f"as in {shortened(', '.join(data[0]))}."
            )
        return usable_names(options.names)
    if header is None:
        return [unnamed(at + 1) for at in range(min(padded, max(map(shapes.length, data))))]
    if len(data) > 1 and usual == len(header) + 1 and len({row[0] for row in data}) == len(data):
        return usable_names(["", *header])  # R writes row names with no heading above them.
    return usable_names(header[: max(shapes.length(header), usual)])
