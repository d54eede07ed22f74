"""`Taxonomy`: the classes that items belong to."""

from collections.abc import Sequence
from typing import Any

from punnet.model.baskets import Baskets
from punnet.model.taxonomy import Tree
from punnet.reading.taxonomy_recipe import Recipe


class Taxonomy(Tree):
    """A hierarchy of classes over items, of any depth and width. Make one with `Taxonomy.read`.

    `levels` names its levels of classes, the widest first. A class is known by its path, such as
    `"dairy > cheese"`; the end of a path will do wherever only one class ends that way.
    """

    @classmethod
    def read(
        cls,
        source: Any = None,
        *,
        item: str | int | None = None,
        levels: str | Sequence[str | int] | None = None,
        child: str | int | None = None,
        parent: str | int | None = None,
        prefixes: int | Sequence[int] | None = None,
        separator: str | None = None,
        encoding: str | None = None,
        names: Sequence[str] | None = None,
        sheet: str | None = None,
    ) -> "Taxonomy | Recipe":
        """Read a taxonomy from columns of classes, from child-parent pairs, or from prefixes of codes.

        Args:
            source: A file or frame; several, which join on the columns they share; or `Baskets`, whose own
                order lines or codes hold the classes. With none, a verb takes them from the baskets it mines.
            item: The column that holds the items, as the baskets spell them or their codes.
            levels: The columns of classes, the widest first. With `child` and `parent`, names for the levels.
            child: The column of children, in a table of child-parent pairs.
            parent: The column of their parents. It is empty, or has no row of its own, at the top.
            prefixes: The lengths of the starts of an item's code that are its classes, such as `[2, 4]`.
            separator: The character between fields. Found from each file by default.
            encoding: The files' encoding. UTF-8, UTF-16 and cp1252 are recognised by default.
            names: Column names for a file that has no header.
            sheet: The sheet of a workbook to read; by default the first.
        """
        recipe = Recipe.checked(item, levels, child, parent, prefixes)
        if source is None:
            recipe.check_fits_baskets()
            return recipe
        files = {"separator": separator, "encoding": encoding, "names": names, "sheet": sheet}
        tree = recipe.of(source) if isinstance(source, Baskets) else recipe.read(source, files)
        return cls(tree.parents, tree.names, tree.is_item, tree.levels, tree.item_level)
