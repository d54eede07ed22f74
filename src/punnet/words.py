"""Small pieces of English that messages share."""

from collections.abc import Sequence
from typing import SupportsIndex


def counted(count: SupportsIndex, noun: str, plural: str | None = None) -> str:
    """ "1 basket", "9,835 baskets"."""
    return f"{int(count):,} {noun if int(count) == 1 else plural or noun + 's'}"


def listed(words: Sequence[object], conjunction: str = "and", most: int | None = None) -> str:
    """ "a", "a, b and c"; or in `most` parts, "a, b and 5 more"."""
    parts = [str(word) for word in words]
    if most is not None and len(parts) > most:
        parts[most - 1 :] = [f"{len(parts) - most + 1:,} more"]
    return f" {conjunction} ".join([", ".join(parts[:-1]), parts[-1]] if len(parts) > 2 else parts)


def quoted(names: Sequence[object], most: int = 8) -> str:
    """Users' names or values for a message: quoted, on one line, and not too many."""
    shown = ", ".join(str(name) if isinstance(name, int) else shortened(name, 120) for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def shortened(value: object, most: int = 60) -> str:
    """One name or value in quotes, cut to `most` letters."""
    text = str(value)
    return repr(text if len(text) <= most else f"{text[:most]}...")
