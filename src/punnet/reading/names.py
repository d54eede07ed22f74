"""Column names: making a header's names usable, and finding the column that a user means."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence

from punnet.errors import PunnetError
from punnet.words import quoted


def folded(name: str) -> str:
    """The form in which names are compared: letter case, stray spaces and accent encoding set aside."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def unnamed(position: int) -> str:
    """The name of a column that has none. Positions count from 1."""
    return f"column_{position}"


def is_id_name(name: str) -> bool:
    """Whether a column is called as ids are: `id`, `PassengerId`, `order_no`, `Unnamed: 0`."""
    return bool(re.search(r"(?i:(^|[\W_])(id|key|no|nr|uuid|index)$|^unnamed: 0$)|[a-z](Id|ID|No|Key)$", name))


def usable_names(header: Iterable[object]) -> list[str]:
    """A header's cells as distinct, trimmed names. A repeated name gets its position added."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = unicodedata.normalize("NFC", str(cell)).strip() or unnamed(position)
        if name == "*" or (name.startswith("^") and name.endswith("$")):
            name += " "  # Polars would take it for a pattern.
        while name in names:
            name = f"{name}_{position}"
        names[name] = None
    return list(names)


def match_column(wanted: str, columns: Sequence[str]) -> str | None:
    """The column named `wanted`, exactly or else loosely; None if there is none."""
    if wanted in columns:
        return wanted
    loose = folded(wanted)
    matches = [column for column in columns if folded(column) == loose]
    if len(matches) > 1:
        raise PunnetError(f"{wanted!r} could be any of the columns {quoted(matches)}: spell it exactly.")
    return matches[0] if matches else None


def find_column(wanted: str, columns: Sequence[str], option: str) -> str:
    """The column that `option` names, or whose position it gives."""
    if (column := match_column(wanted, columns)) is not None:
        return column
    if wanted.isdecimal() and len(wanted) < 10 and 1 <= int(wanted) <= len(columns):
        return columns[int(wanted) - 1]
    by_folded = {folded(column): column for column in columns}
    close = difflib.get_close_matches(folded(wanted), by_folded, n=1)
    advice = f" Did you mean {by_folded[close[0]]!r}?" if close else ""
    if list(columns[:1]) == [unnamed(1)] and not close:
        advice = " For a file with no header, give `names`, or a position counting from 1."
    raise PunnetError(
        f"`{option}` names {wanted!r}, which is not a column. The columns are {quoted(columns, 20)}.{advice}"
    )


def find_columns(wanted: Iterable[str], columns: Sequence[str], option: str) -> list[str]:
    return list(dict.fromkeys(find_column(name, columns, option) for name in wanted))
