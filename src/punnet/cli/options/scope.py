"""A taxonomy, and the part of it or of a state that a verb is asked about."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import punnet
from punnet.cli.options.groups import Group, comma_separated, given, option
from punnet.errors import PunnetError

_taxonomy = partial(option, panel="Taxonomy")
_state = partial(option, panel="State files")
_OPTION_OF_READ = re.compile(r"`(item|levels|child|parent|prefixes)(?=[`=])")


@dataclass(frozen=True, kw_only=True)
class Catalogue(Group):
    taxonomy: Annotated[list[Path] | None, _taxonomy("A catalogue of the items. Repeatable.", "FILE")] = None
    taxonomy_item: Annotated[str | None, _taxonomy("The catalogue's column of items.", "COL")] = None
    taxonomy_levels: Annotated[
        list[str] | None,
        _taxonomy("Its class columns, widest first; with no file, the input's.", "COL,COL", callback=comma_separated),
    ] = None
    taxonomy_child: Annotated[str | None, _taxonomy("For child-parent pairs, the children.", "COL")] = None
    taxonomy_parent: Annotated[str | None, _taxonomy("For child-parent pairs, the parents.", "COL")] = None
    taxonomy_prefixes: Annotated[
        list[str] | None,
        _taxonomy("Classes are code prefixes of these lengths.", "N,N", callback=comma_separated),
    ] = None

    def read_taxonomy(self) -> Any:
        """What a verb or a stream takes as its `taxonomy`, or None if no flag asks for one."""
        options = given(
            item=self.taxonomy_item,
            levels=self.taxonomy_levels,
            child=self.taxonomy_child,
            parent=self.taxonomy_parent,
            # What is no number is passed on for the taxonomy to refuse.
            prefixes=self.taxonomy_prefixes and [int(n) if n.isdecimal() else n for n in self.taxonomy_prefixes],
        )
        if not options and not self.taxonomy:
            return None
        try:
            return punnet.Taxonomy.read(self.taxonomy or None, **options)
        except PunnetError as error:
            raise PunnetError(_OPTION_OF_READ.sub(r"`taxonomy_\1", str(error))) from error


@dataclass(frozen=True, kw_only=True)
class Scope(Catalogue):
    level: Annotated[str | None, _taxonomy("Mine the classes of this level, or all levels.", "NAME|all")] = None
    within: Annotated[str | None, _taxonomy("Mine inside this class.", "CLASS")] = None
    across: Annotated[str | None, _taxonomy("Only items from different classes of this level.", "NAME")] = None
    since: Annotated[str | None, _state("The first period to count.", "DATE")] = None
    until: Annotated[str | None, _state("The last period to count.", "DATE")] = None

    def keywords(self) -> dict[str, Any]:
        """The keywords for a verb."""
        own = {name: value for name, value in self.given().items() if name in Scope.__annotations__}
        return given(taxonomy=self.read_taxonomy(), **own)
