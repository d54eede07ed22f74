"""The input, and the options of `read`."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import punnet
from punnet.cli.options.groups import Group, comma_separated, fraction, option
from punnet.errors import PunnetError

_any = partial(option, panel="Reading")
_orders = partial(option, panel="Reading order lines")
_table = partial(option, panel="Reading tables")
_text = partial(option, panel="Reading text")


@dataclass(frozen=True, kw_only=True)
class Reading(Group):
    layout: Annotated[str | None, _any("orders, lines, onehot, table or text. Found if evident.", "NAME")] = None
    where: Annotated[str | None, _any("Keep the rows that pass: 'Quantity > 0'.", "SQL")] = None
    having: Annotated[str | None, _any("Keep the baskets that pass: 'sum(price) >= 50'.", "SQL")] = None
    separator: Annotated[str | None, _any("What stands between fields.", "CHAR")] = None
    encoding: Annotated[str | None, _any("The text encoding, such as cp1252.", "NAME")] = None
    names: Annotated[
        list[str] | None,
        _any("Column names, for a file with no header.", "COL,COL", callback=comma_separated),
    ] = None
    sheet: Annotated[str | None, _any("The sheet of a workbook. Default: the first.", "NAME")] = None
    decimal: Annotated[str | None, _any("The decimal mark: a point or a comma.", "CHAR")] = None
    date_format: Annotated[str | None, _any("How dates are written: %d/%m/%Y.", "FORMAT")] = None
    ignore_case: Annotated[bool, _any("Merge labels that differ only in case.", None, "--ignore-case")] = False

    basket: Annotated[
        list[str] | None, _orders("The columns that identify a basket.", "COL,COL", callback=comma_separated)
    ] = None
    item: Annotated[str | None, _orders("The column that names the item.", "COL")] = None
    label: Annotated[str | None, _orders("The column of names to show for coded items.", "COL")] = None
    customer: Annotated[str | None, _orders("The column that identifies the customer.", "COL")] = None
    time: Annotated[str | None, _orders("The column of dates or times.", "COL")] = None
    value: Annotated[str | None, _orders("A line's worth: 'Quantity * UnitPrice'.", "SQL")] = None

    columns: Annotated[list[str] | None, _table("The columns to use.", "COL,COL", callback=comma_separated)] = None
    target: Annotated[str | None, _table("The column of interest.", "COL")] = None
    bins: Annotated[
        list[str] | None, _table("Bins for numbers: 5, age=5, or edges as age=18,40,65. Repeatable.", "BINS")
    ] = None
    missing: Annotated[list[str] | None, _table("Text that means a missing value. Repeatable.", "TEXT")] = None

    text: Annotated[str | None, _text("The column that holds the documents.", "COL")] = None
    unit: Annotated[str | None, _text("What a basket is: document, paragraph or sentence.", "NAME")] = None
    min_words: Annotated[int | None, _text("Leave out documents with fewer words.", "N")] = None
    min_document_share: Annotated[
        float | None, _text("Leave out words in fewer documents: 10%.", "SHARE", parser=fraction)
    ] = None
    max_document_share: Annotated[
        float | None, _text("Leave out words in more documents: 90%.", "SHARE", parser=fraction)
    ] = None
    stop_words: Annotated[Path | None, _text("A file of words to leave out.", "FILE")] = None

    def read_options(self) -> dict[str, Any]:
        """The keywords for `read`."""
        options = {name: value for name, value in self.given().items() if name in Reading.__annotations__}
        if self.bins:
            options["bins"] = _bins(self.bins)
        return options

    def open_paths(self, paths: list[Path], saved: Collection[str] = (), asks_target: bool = False) -> Any:
        """What to hand a verb: unread data, the path of a state, or a saved result of a kind in `saved`.

        With `asks_target`, `target` is part of the verb's question too, and so applies to a state.
        """
        from punnet.api.unread import read_later
        from punnet.writing.parquet import is_saved_result

        for path in paths:
            if path.suffix.lower() == ".punnet":
                reading = replace(self, target=None) if asks_target else self
                reading._check_alone(paths, f"{path} is a state", "Add states together with 'punnet merge'.")
                return path
            if is_saved_result(path):
                self._check_alone(paths, f"{path} is a saved result", "Give one at a time.")
                result = punnet.load(path)
                if result.findings.kind not in saved:
                    raise PunnetError(f"{path} holds saved {result.findings.kind}, not baskets. Give the data.")
                return result
        return read_later(as_source(paths), self.read_options())

    def _check_alone(self, paths: list[Path], what: str, advice: str) -> None:
        if len(paths) > 1:
            raise PunnetError(f"{what}, which must be the only input. {advice}")
        for name in self.read_options():
            raise PunnetError(f"{what}, so `{name}` cannot apply. Leave it out, or give the data itself.")


@dataclass(frozen=True, kw_only=True)
class Input(Reading):
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT", help="Files, a folder, - for standard input, or a *.punnet state."),
    ]

    def open(self, saved: Collection[str] = (), asks_target: bool = False) -> Any:
        return self.open_paths(self.inputs, saved, asks_target)


def as_source(paths: list[Path]) -> str | list[Path]:
    """Paths as `read` takes them."""
    return str(paths[0]) if len(paths) == 1 else paths


def _bins(specifications: list[str]) -> int | dict[str, int | list[float]]:
    try:
        if len(specifications) == 1 and "=" not in specifications[0]:
            return int(specifications[0])
        by_column = dict(specification.rsplit("=", 1) for specification in specifications)
        return {
            column: [float(edge) for edge in cut.split(",") if edge.strip()] if "," in cut else int(cut)
            for column, cut in by_column.items()
        }
    except ValueError:
        raise PunnetError(
            "`bins` takes one number for all columns (5), or for each column a number (age=5) or its edges "
            f"(age=18,40,65, or age=18, for one edge); not {' '.join(specifications)!r}."
        ) from None
