"""The options that say how a taxonomy is laid out, checked once, and the reading that follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from punnet.errors import PunnetError
from punnet.model.baskets import Baskets
from punnet.model.labels import as_list
from punnet.model.query import check_whole
from punnet.model.taxonomy import ALL_LEVELS, ITEM_LEVEL, Tree
from punnet.reading.names import find_column
from punnet.reading.numbers import NULLS
from punnet.reading.options import ReadOptions
from punnet.reading.taxonomy import tree_of_levels, tree_of_pairs, tree_of_prefixes
from punnet.reading.taxonomy_tables import all_columns, as_text, joined, open_tables
from punnet.words import quoted


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """See `Taxonomy.read`. Given to a verb as its taxonomy, it is followed on that verb's baskets."""

    item: str | None
    levels: tuple[str, ...]
    child: str | None
    parent: str | None
    prefixes: tuple[int, ...]

    @classmethod
    def checked(cls, item: Any, levels: Any, child: Any, parent: Any, prefixes: Any) -> "Recipe":
        lengths = as_list(prefixes)
        for length in lengths:
            check_whole("prefixes", length, least=1)
        recipe = cls(
            item=None if item is None else str(item),
            levels=tuple(map(str, as_list(levels))),
            child=None if child is None else str(child),
            parent=None if parent is None else str(parent),
            prefixes=tuple(sorted(set(map(int, lengths)))),
        )
        if (child is None) != (parent is None):
            raise PunnetError("Child-parent pairs need both `child` and `parent`.")
        if child is not None and (item is not None or lengths):
            raise PunnetError("`child` and `parent` describe the whole taxonomy: leave out `item` and `prefixes`.")
        if recipe.levels and lengths:
            raise PunnetError("Give `levels` or `prefixes`, not both.")
        if ALL_LEVELS in map(str.casefold, recipe.levels):
            raise PunnetError(f"No level can be called {ALL_LEVELS!r}, which means every level: rename it.")
        return recipe

    def read(self, source: Any, files: dict[str, Any]) -> Tree:
        """From files or frames, which `files` may say how to open."""
        named = [name for name in (self.item, self.child, self.parent) if name is not None]
        tables = open_tables(source, ReadOptions(columns=named + list(self.levels) * (not self.child), **files))
        columns = all_columns(tables)
        if self.child is not None and self.parent is not None:
            pair = [find_column(self.parent, columns, "parent"), find_column(self.child, columns, "child")]
            pairs = joined(tables, _distinct(pair, "`child` and `parent`"))
            return tree_of_pairs(_with_blank_classes(pairs.cells), pairs.row_name, self.levels)
        self._check_classes(f" The columns are {quoted(columns, 20)}.")
        levels = [find_column(level, columns, "levels") for level in self.levels]
        others = [column for column in columns if column not in levels]
        if self.item is None and len(others) != 1:
            raise PunnetError(f"Say which column holds the items with `item`: {quoted(others or columns, 20)}.")
        item = others[0] if self.item is None else find_column(self.item, columns, "item")
        # Many catalogues are described down to the item, and naming it twice can mean nothing else.
        levels = levels[:-1] if levels[1:] and levels[-1] == item else levels
        catalogue = joined(tables, _distinct([*levels, item], "`levels` and `item`"))
        if self.prefixes:
            return tree_of_prefixes(catalogue.cells[item], self.prefixes)
        return tree_of_levels(_with_blank_classes(catalogue.cells), catalogue.row_name)

    def check_fits_baskets(self) -> None:
        if self.child is not None:
            raise PunnetError("`child` and `parent` are columns of a `taxonomy` file: give that file too.")
        self._check_classes()

    def of(self, baskets: Baskets) -> Tree:
        """From the baskets' own codes, or from columns of the order lines that they were read from."""
        self.check_fits_baskets()
        labels = baskets.labels
        codes = (labels.names if labels.codes is None else labels.codes).cast(pl.String)
        if self.prefixes:
            return tree_of_prefixes(codes, self.prefixes)
        if baskets.source is None:
            raise PunnetError("These baskets have no columns for `levels` to name. Give a `taxonomy` file.")
        levels = [find_column(level, baskets.source.columns, "levels") for level in self.levels]
        item = baskets.details.get("options", {}).get("item")
        item = ITEM_LEVEL if item is None else find_column(item, baskets.source.columns, "item")
        _distinct([*levels, item], "`levels` and the baskets' items")
        ids, *classes = baskets.source.by_item(levels).get_columns()
        cells = pl.DataFrame([*map(as_text, classes), codes.gather(ids).alias(item)])
        return tree_of_levels(_with_blank_classes(cells), lambda row: "an order line")

    def _check_classes(self, hint: str = "") -> None:
        if not self.levels and not self.prefixes:
            raise PunnetError(
                "Say where the taxonomy's classes are: `levels` for columns of classes, the widest first; "
                f"`child` and `parent` for pairs; or `prefixes` for the starts of codes.{hint}"
            )


def _with_blank_classes(cells: pl.DataFrame) -> pl.DataFrame:
    """NULL and its like name no class. The last column holds the items."""
    return cells.with_columns(column.replace(NULLS, None) for column in cells.get_columns()[:-1])


def _distinct(columns: Sequence[str], options: str) -> Sequence[str]:
    for at, column in enumerate(columns):
        if column in columns[:at]:
            raise PunnetError(f"{options} name the column {column!r} twice.")
    return columns
