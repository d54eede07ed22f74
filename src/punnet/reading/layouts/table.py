"""Tables: a basket is a row, and its items are `column=value`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.baskets import Baskets
from punnet.model.labels import Labels
from punnet.model.rows import make_rows
from punnet.reading.bins import DEFAULT_BINS, names_by_edges, names_by_quantile, spelled
from punnet.reading.cells import Cells
from punnet.reading.coding import ABSENT, Coded, casefolded, labelled
from punnet.reading.items import case_notes
from punnet.reading.limits import check_items
from punnet.reading.names import find_column, find_columns, is_id_name, listed, match_column, unnamed
from punnet.reading.numbers import MISSING
from punnet.reading.origin import finished
from punnet.reading.selection import Selection

MISSING_LEVEL = "(missing)"
MOST_UNBINNED = 10
"""Numbers with no more distinct values than this are levels as they stand."""
_FEW_VALUES = 20
"""A column with no more distinct values than this is never left out for being an id or free text."""


class _Column(NamedTuple):
    levels: Coded
    numbers: pl.Series | None
    """Each level as a number, if all are quantities."""


def read_table(selection: Selection) -> Baskets:
    table, options = selection.table, selection.options
    target = _target_column(selection)
    bins = _bins_by_column(selection)
    chosen = find_columns(options.columns, table.columns, "columns")
    others = (selection.customer, selection.time)
    names = chosen or [column for column in table.own_columns if column not in others]
    asked = dict.fromkeys([*chosen, *bins, *filter(None, [target])])
    names = list(dict.fromkeys([*names, *asked]))
    cells = selection.whole_rows(selection.read(names))

    levels: dict[str, Coded] = {}
    left_out: dict[str, list[str]] = defaultdict(list)
    as_read: dict[str, Coded] = {}
    for name in names:
        if name not in asked and cells.frame.schema[name].is_nested():
            left_out["lists or records"].append(name)
            continue
        column = _column(cells, name)
        if name not in asked and (reason := _reason_to_leave_out(name, column, table.details)):
            left_out[reason].append(name)
        else:
            as_read[name], levels[name] = column.levels, _levels(name, column, bins.get(name), options.bins)
    for name, twin in _recodings(as_read, asked):
        left_out[f"a recoding of {twin!r}"].append(name)
        del levels[name]
    if left_out:
        reasons = "; ".join(f"{listed(columns)} ({reason})" for reason, columns in left_out.items())
        selection.notes.append(f"Left out {reasons}. `columns` chooses otherwise.")
    if not levels:
        raise PunnetError(f"No column of {table.name} has values that recur. Choose some with `columns`.")
    items, labels = _items(levels, len(cells))
    selection.notes += case_notes(labels.names)
    rows = make_rows(np.arange(len(cells) + 1) * len(levels), items.ravel())
    return finished("table", selection, cells, rows, labels)


def _target_column(selection: Selection) -> str | None:
    """The column of `target`, which may also be one of its items: `income=>50K`."""
    target, columns = selection.options.target, selection.table.columns
    if target is None:
        return None
    return match_column(target, columns) or find_column(target.partition("=")[0], columns, "target")


def _bins_by_column(selection: Selection) -> dict[str, int | Sequence[float]]:
    bins = selection.options.bins
    named = bins.items() if isinstance(bins, Mapping) else ()
    return {find_column(name, selection.table.columns, "bins"): wanted for name, wanted in named}


def _column(cells: Cells, name: str) -> _Column:
    options = cells.options
    levels = labelled(cells.raw(name), options.missing or sorted(MISSING))
    text = levels.values.cast(pl.String).alias(name)
    # A leading zero marks a code, such as a postcode, and a letter rules a number out at once.
    if len(text) and not text.str.contains(r"^0\d|^\pL{4}|^\pL+$").any():
        is_typed = cells.frame.schema[name].is_numeric()
        numbers = text.cast(pl.Float64) if is_typed else cells.parse_numbers(text)
        if not numbers.has_nulls():
            by_number = levels.recoded(numbers)
            return _Column(by_number, by_number.values)
    return _Column(levels.recoded(casefolded(text) if options.ignore_case else text), None)


def _reason_to_leave_out(name: str, column: _Column, details: Mapping[str, object]) -> str | None:
    levels, numbers = column
    n_values, n_filled = len(levels.values), np.count_nonzero(levels.codes != ABSENT)
    if n_filled == 0 and len(levels.codes):
        return "empty"
    named_id = is_id_name(name) or (name == unnamed(1) and bool(details.get("header")))
    if named_id and n_values > 2 and n_values == n_filled:
        return "id-like"
    if n_values <= _FEW_VALUES:
        return None
    mostly_distinct = 2 * n_values > n_filled
    if numbers is None:
        n_words = levels.values.str.count_matches(r"\S+").to_numpy().mean()
        if mostly_distinct or (n_words > 12 and 10 * n_values > n_filled):
            return "free text" if n_words > 6 else "id-like"
        return "id-like" if named_id and n_values > 100 else None
    values = numbers.to_numpy()
    if (values != np.floor(values)).any():
        return None
    counts_rows = n_values == n_filled and values[-1] - values[0] < 2 * n_values
    return "id-like" if named_id or counts_rows or (mostly_distinct and n_values > 10_000) else None


def _levels(name: str, column: _Column, own_bins: int | Sequence[float] | None, bins: object) -> Coded:
    """The column with its numbers binned and its missing values as a level."""
    levels, numbers = column
    if numbers is None and own_bins is not None and len(levels.values):
        words = levels.values.filter(levels.values.cast(pl.Float64, strict=False).is_null())
        examples = listed((words if len(words) else levels.values).to_list(), 3)
        raise PunnetError(
            f"`bins` needs numbers in {name!r}, which holds {examples}. "
            "If that stands for no value, say so with `missing`."
        )
    if numbers is not None:
        values = numbers.cast(pl.Float64).to_numpy()
        wanted = own_bins or (bins if isinstance(bins, int) else DEFAULT_BINS)
        if not isinstance(wanted, int):
            names = names_by_edges(values, wanted)
        elif len(values) > (wanted if own_bins else max(wanted, MOST_UNBINNED)):
            names = names_by_quantile(values, levels.counts(), wanted)
        else:
            names = [str(value) if isinstance(value, int) else spelled(value) for value in numbers]
        levels = levels.recoded(pl.Series(names))
    if (absent := levels.codes == ABSENT).any():
        codes = np.where(absent, np.int32(len(levels.values)), levels.codes)
        values_and_missing = levels.values.extend_constant(MISSING_LEVEL, 1)
        return Coded(codes, values_and_missing).recoded(values_and_missing)
    return levels


def _recodings(columns: Mapping[str, Coded], asked: Mapping[str, None]) -> list[tuple[str, str]]:
    """Each column that only respells another, one value for one, with that other. Words outrank codes."""
    kept: dict[tuple[int, ...], list[str]] = defaultdict(list)
    found = []
    for name in sorted(
        columns, key=lambda name: (name not in asked, columns[name].values.dtype != pl.String)
    ):
        coded = columns[name]
        n_values = len(coded.values)
        # With few values or few rows, a perfect match may be the very finding that is sought.
        if n_values < 3 or len(coded.codes) < 10 * n_values:
            continue
        alike = kept[tuple(sorted(coded.counts()))]
        twin = next((other for other in alike if _determines(columns[other], coded)), None)
        if twin is None or name in asked:
            alike.append(name)
        else:
            found.append((name, twin))
    return found


def _determines(one: Coded, other: Coded) -> bool:
    partner = np.empty(len(one.values) + 1, np.int32)
    partner[one.codes] = other.codes
    return bool((partner[one.codes] == other.codes).all())


def _items(levels: Mapping[str, Coded], n_rows: int) -> tuple[np.ndarray, Labels]:
    """A matrix of each row's items in ascending order, and their labels."""
    names = pl.concat([f"{name}=" + coded.values.alias("") for name, coded in levels.items()])
    check_items(len(names))
    if len(repeated := names.filter(names.is_duplicated())):
        raise PunnetError(f"Two columns both give the item {repeated[0]!r}. Rename the one with '=' in it.")
    sizes = [len(coded.values) for coded in levels.values()]
    ids = np.split(names.rank("ordinal").to_numpy().astype(np.int32) - 1, np.cumsum(sizes)[:-1])
    columns = sorted(zip(ids, levels.values(), strict=True), key=lambda pair: pair[0][:1].tolist())
    items = np.stack([own[coded.codes] for own, coded in columns], axis=1).reshape(n_rows, len(levels))
    if any("=" in name for name in levels):
        items.sort(axis=1)  # Only then can the labels of two columns interleave.
    owners = pl.Series(list(levels)).gather(np.repeat(np.arange(len(sizes)), sizes))
    order = names.arg_sort()
    return items, Labels(names.gather(order), columns=owners.gather(order))
