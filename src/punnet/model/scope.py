"""Which part of a taxonomy or a stream a verb is asked about."""

from dataclasses import dataclass
from datetime import date
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Scope:
    taxonomy: Any = None
    level: str | None = None
    within: str | None = None
    across: str | None = None
    since: str | date | None = None
    until: str | date | None = None
