"""Tables: a basket is a row, and its items are `column=value`."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.baskets import Baskets
from punnet.model.labels import Labels
from punnet.model.rows import Ids, make_rows
from punnet.reading.bins import MOST_UNBINNED, Bins, bin_names
from punnet.reading.cells import Cells
from punnet.reading.coding import ABSENT, Coded, casefolded, is_text, labelled
from punnet.reading.items import case_notes
from punnet.reading.layouts.totals import without_totals
from punnet.reading.limits import check_items
from punnet.reading.names import find_column, find_columns, is_id_name, match_column, unnamed
from punnet.reading.numbers import MISSING, parse_numbers
from punnet.reading.origin import finished
from punnet.reading.selection import Selection
from punnet.words import quoted

MISSING_LEVEL = "(missing)"
_FEW_STRAYS = 3
"""So many words, or 1% of the distinct values, do not stop a column from being numbers."""
_FEW_VALUES = 20
"""A column with no more distinct values than this is never left out for being an id or free text."""


class _Column(NamedTuple):
    levels: Coded
    """As text."""
    numbers: pl.Series | None
    """If the column holds quantities, each level as one: null for a stray word such as "unknown"."""


def read_table(selection: Selection) -> Baskets:
    table, options = selection.table, selection.options
    target = _target_column(selection)
    bins = _bins_by_column(selection)
    chosen = find_columns(options.columns, table.columns, "columns")
    others = (selection.customer, selection.time)
    names = chosen or [column for column in table.own_columns if column not in others]
    asked = dict.fromkeys([*chosen, *bins, *filter(None, [target])])
    names = list(dict.fromkeys([*names, *asked]))
    if not names:
        raise PunnetError(f"There are no columns in {table.name} to make items of.")
    cells = selection.read([*names, *table.columns[:2]])
    cells = selection.whole_rows(without_totals(selection, cells, table.columns[:2]))

    levels: dict[str, Coded] = {}
    left_out: dict[str, list[str]] = defaultdict(list)
    as_read: dict[str, _Column] = {}
    for name in names:
        if name not in asked and cells.frame.schema[name].is_nested():
            left_out["lists or records"].append(name)
            continue
        column = _column(cells, name, table.is_categorical(name), is_binned=name in bins)
        if name not in asked and (reason := _reason_to_leave_out(name, column, table.details)):
            left_out[reason].append(name)
        else:
            as_read[name], levels[name] = column, _levels(selection, name, column, bins.get(name))
    for name, twin in _recodings(as_read, asked):
        left_out[f"a recoding of {twin!r}"].append(name)
        del levels[name]
    if left_out:
        reasons = "; ".join(f"{quoted(columns)} ({reason})" for reason, columns in left_out.items())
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


def _bins_by_column(selection: Selection) -> dict[str, Bins]:
    bins = selection.options.bins
    named = bins.items() if isinstance(bins, Mapping) else ()
    return {find_column(name, selection.table.columns, "bins"): wanted for name, wanted in named}


def _column(cells: Cells, name: str, is_categorical: bool, is_binned: bool) -> _Column:
    options, raw = cells.options, cells.raw(name)
    levels = labelled(raw, options.missing or sorted(MISSING))
    text = levels.values.cast(pl.String)
    levels = levels.recoded(casefolded(text) if options.ignore_case else text)
    text = levels.values.alias(name)
    n_strays = max(_FEW_STRAYS, len(text) // 100) if len(text) > MOST_UNBINNED + _FEW_STRAYS else 0
    as_text = is_categorical and not is_binned and not isinstance(options.bins, int)
    # A leading zero marks a code, such as a postcode, and so do more digits than a quantity has.
    if (
        as_text
        or text.is_empty()
        or text.str.contains(r"^0\d|^\d{19,}$").any()
        or text.str.contains(r"\pL\pL").sum() > n_strays
    ):
        return _Column(levels, None)
    numbers = cells.parse_numbers(text) if is_text(raw.dtype) else parse_numbers(text, ".", False)
    if numbers.dtype.is_float():
        numbers = numbers.set(numbers.is_infinite().fill_null(False), None)
    # Of few values, 250.0 and 250.00, or $10 and €10, are more likely two levels than two spellings.
    n_spellings = text.filter(numbers.is_not_null()).str.strip_suffix(".0").n_unique()
    are_codes = not is_binned and numbers.drop_nulls().n_unique() < n_spellings <= MOST_UNBINNED
    return _Column(levels, numbers if numbers.null_count() <= n_strays and not are_codes else None)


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
    values = numbers.drop_nulls().cast(pl.Float64).to_numpy()
    if (values != np.floor(values)).any():
        return None
    counts_rows = n_values == n_filled and np.ptp(values) < 2 * n_values
    return "id-like" if named_id or counts_rows or (mostly_distinct and n_values > 10_000) else None


def _levels(selection: Selection, name: str, column: _Column, own_bins: Bins | None) -> Coded:
    """The column with its numbers binned and its missing values as a level."""
    levels, numbers = column
    if numbers is not None:
        if numbers.has_nulls():
            strays = quoted(levels.values.filter(numbers.is_null()).to_list(), 3)
            selection.notes.append(f"Among the numbers of {name!r}, {strays} stayed as text; see `missing`.")
        ordered = levels.recoded(numbers)
        names = pl.Series(bin_names(ordered, own_bins, selection.options.bins))
        levels = levels.recoded(numbers.replace_strict(ordered.values, names).fill_null(levels.values))
    elif own_bins is not None and len(levels.values):
        words = levels.values.filter(levels.values.cast(pl.Float64, strict=False).is_null())
        examples = quoted((words if len(words) else levels.values).to_list(), 3)
        raise PunnetError(
            f"`bins` needs numbers in {name!r}, which holds {examples}. "
            "If that stands for no value, say so with `missing`."
        )
    if (absent := levels.codes == ABSENT).any():
        codes = np.where(absent, np.int32(len(levels.values)), levels.codes)
        with_missing = levels.values.extend_constant(MISSING_LEVEL, 1)
        return Coded(codes, with_missing).recoded(with_missing)
    return levels


def _recodings(columns: Mapping[str, _Column], asked: Mapping[str, None]) -> list[tuple[str, str]]:
    """Each column that only respells another, one value for one, with that other. Words outrank codes."""
    kept: dict[tuple[int, ...], list[str]] = defaultdict(list)
    found = []
    for name in sorted(columns, key=lambda name: (name not in asked, columns[name].numbers is not None)):
        coded = columns[name].levels
        n_values = len(coded.values)
        # With few values or few rows, a perfect match may be the very finding that is sought.
        if n_values < 3 or len(coded.codes) < 10 * n_values:
            continue
        alike = kept[tuple(sorted(coded.counts()))]
        twin = next((other for other in alike if _determines(columns[other].levels, coded)), None)
        if twin is None or name in asked:
            alike.append(name)
        else:
            found.append((name, twin))
    return found


def _determines(one: Coded, other: Coded) -> bool:
    partner = np.empty(len(one.values) + 1, np.int32)
    partner[one.codes] = other.codes
    return bool((partner[one.codes] == other.codes).all())


def _items(levels: Mapping[str, Coded], n_rows: int) -> tuple[Ids, Labels]:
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
