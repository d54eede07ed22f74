"""What every source becomes: named columns that can be read in blocks, as often as needed."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import polars as pl
from numpy.typing import NDArray

from punnet.errors import PunnetError
from punnet.reading.coding import is_text, own_categories
from punnet.reading.limits import check_columns, check_rows
from punnet.words import counted

ITEMS = "item"
"""The one column, of lists, in a table of ragged lines."""
HEAD_ROWS = 1000
_CELLS_A_BLOCK = 2**23


class Table(ABC):
    """Columns from a text file are text, as written; those of other sources keep their types."""

    def __init__(self, name: str, columns: Sequence[str], **details: Any) -> None:
        check_columns(len(columns), name)
        self.name = name
        self.columns = list(columns)
        self.details = details
        """The format and dialect, in JSON's types."""
        self.added: list[str] = []
        """Those of `columns` that the source did not hold, such as each row's file. They are never items."""
        self.remarks: list[str] = []
        """What opening found that the user should hear."""
        self.skipped: Counter[str] = Counter()
        """How many rows of each kind, such as "empty row", the latest pass left out."""

    @abstractmethod
    def blocks(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """All rows in order, with these columns only. There is always a block, though it may be empty."""

    @abstractmethod
    def first_rows(self) -> pl.DataFrame:
        """Some rows from the start, with every column, without using up a pipe."""

    def stored_cells(self, column: str) -> tuple[NDArray[Any], pl.Series] | None:
        """For a sparse column, the rows that it stores and their values. The rest are zero."""
        return None

    def follow(self, model: "Table") -> None:
        """Take over what a larger file of the same input shows, and this one may be too short to."""
        return

    def is_categorical(self, column: str) -> bool:
        """Whether the source itself says that the column's values are levels, whatever they look like."""
        return isinstance(self.head.schema[column], pl.Categorical | pl.Enum)

    @cached_property
    def head(self) -> pl.DataFrame:
        return self.first_rows().head(HEAD_ROWS)

    @property
    def own_columns(self) -> list[str]:
        return [column for column in self.columns if column not in self.added]

    @property
    def is_ragged(self) -> bool:
        """Whether this is lines of items and nothing else."""
        return self.own_columns == [ITEMS] and self.head.schema[ITEMS] == pl.List

    def part(self, block: pl.DataFrame) -> "Table":
        """One of this table's blocks as a table of its own, read by the same conventions."""
        part = FrameTable(self.name, block, **self.details)
        part.added = [column for column in self.added if column in block.columns]
        return part

    def notes(self) -> list[str]:
        """Sentences on what was skipped. Complete after a pass."""
        skipped = [counted(count, kind) for kind, count in self.skipped.items() if count]
        return [*self.remarks, *([f"Skipped {' and '.join(skipped)}."] if skipped else [])]

    def read(self, columns: Sequence[str], prose: str | None = None) -> pl.DataFrame:
        """These columns whole. Text, but for the column `prose`, is categorical: four bytes a cell."""
        columns = list(dict.fromkeys(columns))
        types = {column: own_categories() for column in columns if column != prose}
        blocks, n_rows = [], 0
        for block in self.blocks(columns):
            check_rows(n_rows := n_rows + block.height)
            schema = block.schema
            casts = {
                column: pl.List(dtype) if schema[column] == pl.List else dtype
                for column, dtype in types.items()
                if schema[column] in (pl.String, pl.List(pl.String))
            }
            blocks.append(block.cast(casts) if casts else block)  # type: ignore[arg-type]
        return stacked(blocks)


class FrameTable(Table):
    """A Polars frame."""

    def __init__(self, name: str, frame: pl.DataFrame, **details: Any) -> None:
        super().__init__(name, frame.columns, **details)
        self._frame = frame.clone()

    def blocks(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        frame = selected(self._frame, columns)
        step = rows_a_block(len(columns))
        for start in range(0, max(1, frame.height), step):
            yield frame.slice(start, step)

    def first_rows(self) -> pl.DataFrame:
        return self._frame


def rows_a_block(n_columns: int) -> int:
    """Few enough that a block is soon done, and enough that a wide one is not all overhead."""
    return max(2**13, _CELLS_A_BLOCK // max(2, n_columns))


def selected(frame: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    """These columns, taking no name for a pattern, and keeping the height even if there are none."""
    return pl.DataFrame([frame.get_column(column) for column in columns] or None, height=frame.height)


def stacked(blocks: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Blocks as one frame. A column that is text in some and numbers in others becomes text."""
    if len(blocks) == 1:
        return blocks[0]
    if not blocks[0].width:
        return pl.DataFrame(height=sum(block.height for block in blocks))
    if any(block.schema != blocks[0].schema for block in blocks[1:]):
        blocks = [pl.DataFrame(list(map(_uncoded, block.get_columns()))) for block in blocks]
    try:
        return pl.concat(blocks, how="vertical_relaxed")
    except pl.exceptions.PolarsError as error:
        reason = str(error).partition("\n")[0][:200]
        raise PunnetError(f"A column changes its type along the input ({reason}). Give it one type.") from None


def _uncoded(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.List) and isinstance(column.dtype.inner, pl.Categorical | pl.Enum):
        return column.cast(pl.List(pl.String))
    return column.cast(pl.String) if is_text(column.dtype) else column
