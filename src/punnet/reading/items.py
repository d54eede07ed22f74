"""From a column of items to their labels: letter case, and readable names for codes."""

import numpy as np
import polars as pl

from punnet.model.labels import Labels
from punnet.model.rows import Ids
from punnet.reading.coding import ABSENT, Coded, casefolded, labelled, renumbered
from punnet.reading.limits import check_items
from punnet.reading.options import ReadOptions
from punnet.words import counted, quoted


def coded_items(column: pl.Series, options: ReadOptions) -> Coded:
    items = labelled(column, options.missing)
    check_items(len(items.values))
    if options.ignore_case and items.values.dtype == pl.String:
        folded, missing = casefolded(items.values), casefolded(pl.Series(options.missing, dtype=pl.String))
        return items.recoded(folded.set(folded.is_in(missing.implode()), None))
    return items


def case_notes(labels: pl.Series) -> list[str]:
    """A note if some labels differ only in letter case."""
    if labels.dtype != pl.String or not (alike := (folded := casefolded(labels)).is_duplicated()).any():
        return []
    example = labels.filter(folded == folded.filter(alike)[0]).to_list()
    return [
        f"{int(alike.sum()):,} labels differ from another only in case, such as {quoted(example, 3)}. "
        "They are separate items; `ignore_case` joins them."
    ]


def in_use(items: Coded) -> Coded:
    """Without the values that no row holds."""
    used = items.counts() > 0
    return items if used.all() else Coded(renumbered(items.codes, used.cumsum() - 1), items.values.filter(used))


def named_items(items: Coded, names: Coded, notes: list[str], lines: pl.Series | None = None) -> tuple[Ids, Labels]:
    """Each row's item, and labels in which a code is shown by the commonest of the names on its rows.

    A row stands for one order line, or for as many as `lines` says.
    """
    pairs = pl.DataFrame({"item": items.codes, "name": names.codes}).with_columns(len=1 if lines is None else lines)
    tallies = pairs.filter(pl.col("name") != ABSENT).group_by("item", "name").sum()
    tallies = tallies.sort("len", "name", descending=[True, False])
    commonest = tallies.unique("item", keep="first")
    chosen = np.full(len(items.values), ABSENT, np.int32)
    chosen[commonest["item"].to_numpy()] = commonest["name"].to_numpy()
    codes = items.values.cast(pl.String)
    shown = Coded(chosen, names.values.cast(pl.String)).spread().fill_null(codes)
    n_shared = int(shown.is_duplicated().sum())
    while (shared := shown.is_duplicated()).any():
        shown = (shown + " (" + codes + ")").zip_with(shared, shown)
    if n_several := tallies["item"].filter(tallies["item"].is_duplicated()).n_unique():
        notes.append(f"{counted(n_several, 'item')} had several names; the commonest is shown.")
    if n_shared:
        notes.append(f"{n_shared:,} items share a name with another, so their codes are shown too.")
    order = shown.arg_sort()
    renamed = items.recoded(shown)
    return renamed.codes, Labels(renamed.values, codes=items.values.gather(order))
