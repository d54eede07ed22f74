"""Small pieces of English that messages share."""

from collections.abc import Sequence
from typing import SupportsIndex


def counted(count: SupportsIndex, noun: str, plural: str | None = None) -> str:
    """ "1 basket", "9,835 baskets"."""
    return f"{int(count):,} {noun if int(count) == 1 else plural or noun + 's'}"


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    """ "a", "a and b", "a, b and c"."""
    return f" {conjunction} ".join([", ".join(words[:-1]), words[-1]] if len(words) > 2 else words)
