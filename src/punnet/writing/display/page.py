"""What a display says, apart from how it is drawn. All its text is plain, and escaped only when drawn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

Row: TypeAlias = Mapping[str, Any]


class Column(NamedTuple):
    title: str
    cell: Callable[[Row], str]
    """Words this column's cell for a row of the result."""
    numeric: bool = True


class Line(NamedTuple):
    row: Row
    remarks: Sequence[str] = ()
    """Sentences under the row."""


@dataclass(frozen=True)
class Section:
    title: str
    columns: Sequence[Column] = ()
    lines: Sequence[Line] = ()

    def cells(self) -> list[list[str]]:
        return [[column.cell(line.row) for column in self.columns] for line in self.lines]


@dataclass(frozen=True)
class Page:
    sections: Sequence[Section]
    legend: Sequence[str] = ()
    """Sentences on how to read it."""
    n_hidden: int = 0
    """The rows of the result that are neither shown nor folded into one that is."""
