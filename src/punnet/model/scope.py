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

    def given(self, *options: str) -> list[str]:
        """Those of `options` that have a value."""
        return [option for option in options if getattr(self, option) is not None]

    def parameters(self) -> dict[str, Any]:
        """The options to remember with a result, in JSON's types."""
        options = self.given("level", "within", "across", "since", "until")
        values = {option: getattr(self, option) for option in options}
        return {option: list(v) if isinstance(v, list | tuple) else str(v) for option, v in values.items()}
