"""A catalogue's rows to a tree: from level columns, from child-parent pairs, or from prefixes of codes.

Each function takes a frame of text in which blanks are null, and `rows`, which says where a row came from.
"""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.model.rows import Ids, as_ids
from punnet.model.taxonomy import ITEM_LEVEL, ROOT, SEPARATOR, Tree, depths_of, missing_class
from punnet.words import counted, shortened

RowName = Callable[[int], str]

_MOST_ROWS_SHOWN = 6


def tree_of_levels(frame: pl.DataFrame, rows: RowName) -> Tree:
    """From columns of classes, the widest first, and then the column of items."""
    *levels, item_level = frame.columns
    frame = _one_row_each(frame, rows, "class")
    parents, names = [as_ids([-1])], [pl.Series([""])]
    homes = pl.zeros(len(frame), pl.Int32, eager=True)
    for level in levels:
        keys = pl.DataFrame({"parent": homes, "name": frame[level].fill_null(missing_class(level))})
        classes = keys.unique().with_row_index("node", offset=sum(map(len, parents)))
        homes = keys.join(classes, on=keys.columns, maintain_order="left")["node"].cast(pl.Int32)
        parents.append(as_ids(classes["parent"].to_numpy()))
        names.append(classes["name"])
    all_parents = np.concatenate([*parents, homes.to_numpy()])
    is_item = np.arange(len(all_parents)) >= len(all_parents) - len(frame)
    return Tree.arranged(all_parents, pl.concat([*names, frame[item_level]]), is_item, levels, item_level)[0]


def tree_of_prefixes(codes: pl.Series, lengths: Sequence[int]) -> Tree:
    """Each code's first so many characters are its class at a level."""
    classes = [codes.str.head(length).alias(f"prefix{length}") for length in lengths]
    return tree_of_levels(pl.DataFrame([*classes, codes.alias(ITEM_LEVEL)]), str)


def tree_of_pairs(frame: pl.DataFrame, rows: RowName, levels: Sequence[str]) -> Tree:
    """From a column of parents and a column of children. A name with no parent is at the top."""
    parent, child = frame.columns
    pairs = _one_row_each(frame, rows, "parent")
    tops = pairs[parent].drop_nulls().unique(maintain_order=True)
    tops = tops.filter(~tops.is_in(pairs[child].implode()))
    names = pl.concat([pl.Series([""]), pairs[child], tops])
    numbers = pl.int_range(len(names), dtype=pl.Int32, eager=True)
    above = pairs[parent].replace_strict(names, numbers, default=ROOT).to_numpy()
    parents = as_ids(np.concatenate([[-1], above, np.full(len(tops), ROOT)]))
    depths = depths_of(parents)
    if (depths < 0).any():
        raise _cycle(frame, rows, names.gather(_cycle_above(int(depths.argmin()), parents)))
    n_levels = int(depths.max()) - 1
    if levels and len(levels) != n_levels:
        raise PunnetError(
            f"`levels` gives {counted(len(levels), 'name')}, but the pairs make "
            f"{counted(n_levels, 'level')} of classes."
        )
    levels = levels or [f"level{depth}" for depth in range(1, n_levels + 1)]
    return Tree.arranged(parents, names, parents >= 0, levels, ITEM_LEVEL)[0]


def _one_row_each(frame: pl.DataFrame, rows: RowName, above: str) -> pl.DataFrame:
    """One row for each name in the last column. A blank gives way to what another row of that name says."""
    key = frame.columns[-1]
    named = frame.drop_nulls(key)
    if named.is_empty():
        raise PunnetError(f"The taxonomy is empty: no row has a value in {key!r}.")
    if named[key].n_unique() == len(named):
        return named
    by_name = named.group_by(key, maintain_order=True)
    choices = by_name.agg(pl.all().drop_nulls().n_unique())
    clashing = choices.filter(pl.any_horizontal(pl.exclude(key) > 1))[key]
    if clashing.is_empty():
        return by_name.agg(pl.all().drop_nulls().first()).select(frame.columns)
    places = (frame[key] == clashing[0]).arg_true()
    places = places.filter(frame[places].select(pl.struct(pl.all()).is_first_distinct()).to_series())
    others = f" So do {len(clashing) - 1:,} more." if len(clashing) > 1 else ""
    raise PunnetError(
        f"{shortened(clashing[0])} has more than one {above} in the taxonomy: "
        f"{_shown(frame, rows, places.to_list())}.{others} Keep one {above} for each."
    )


def _cycle_above(node: int, parents: Ids) -> list[int]:
    steps: dict[int, int] = {}
    while node not in steps:
        steps[node] = len(steps)
        node = int(parents[node])
    return list(steps)[steps[node] :]


def _cycle(frame: pl.DataFrame, rows: RowName, names: pl.Series) -> PunnetError:
    parent, child = map(pl.col, frame.columns)
    in_cycle = child.is_in(names.implode()) & parent.is_not_null() & pl.struct(pl.all()).is_first_distinct()
    places = frame.select(in_cycle.arg_true()).to_series().to_list()
    return PunnetError(
        f"The taxonomy has a cycle, which puts {shortened(names[0])} under itself: "
        f"{_shown(frame, rows, places)}. Remove one of these rows, or leave its parent empty."
    )


def _shown(frame: pl.DataFrame, rows: RowName, places: list[int]) -> str:
    shown = [
        f"{rows(place)} has {SEPARATOR.join(shortened(cell or '') for cell in frame.row(place))}"
        for place in places[:_MOST_ROWS_SHOWN]
    ]
    more = [f"and {len(places) - len(shown):,} more"] if len(places) > len(shown) else []
    return "; ".join(shown + more)
