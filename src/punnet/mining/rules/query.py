"""The options of `rules`, and their defaults."""

from dataclasses import dataclass, replace

from punnet.errors import PunnetError
from punnet.mining.rules.measuring import MEASURE_NAMES
from punnet.model.labels import Items
from punnet.model.query import Query, check_choice, check_number, check_whole

_KEEPS = ("all", "essential", "productive", "significant")
_COLUMNS = ("antecedent", "consequent", "count", "antecedent_count", "consequent_count")
_USUAL_CONFIDENCE = 0.5
_FIRST_LOOK_SIZE = 3


@dataclass(frozen=True, kw_only=True)
class RuleQuery(Query):
    min_confidence: float | None = None
    min_lift: float | None = None
    keep: str | None = None
    antecedent: Items | None = None
    consequent: Items | None = None
    max_consequent_size: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("min_confidence", self.min_confidence, 0, 1, "a fraction: 0.5 for 50%")
        check_number("min_lift", self.min_lift, 0)
        check_choice("keep", self.keep, _KEEPS)
        check_choice("sort", self.sort, (*_COLUMNS, *MEASURE_NAMES))
        check_whole("max_consequent_size", self.max_consequent_size, least=0)
        if self.max_size == 1:
            raise PunnetError("`max_size` counts both sides of a rule, so it must be at least 2.")
        if self.keep == "significant" and self.max_consequent_size not in (None, 1):
            raise PunnetError('`keep="significant"` tests one-item consequents: leave out `max_consequent_size`.')
        self.keep_as_lists("antecedent", "consequent")

    def with_defaults(self, first_look: bool) -> "RuleQuery":
        """The same query with a value for each option whose default depends on the others."""
        keep = self.keep or ("significant" if first_look and self.max_consequent_size in (None, 1) else "all")
        confidence = 0.0 if first_look and keep == "significant" else _USUAL_CONFIDENCE
        consequent_size = 0 if keep == "essential" else 1
        fewest = max(self.min_size or 0, len(self.containing) if isinstance(self.containing, list) else 0)
        return replace(
            self,
            keep=keep,
            min_confidence=confidence if self.min_confidence is None else self.min_confidence,
            max_consequent_size=consequent_size if self.max_consequent_size is None else self.max_consequent_size,
            max_size=self.max_size or (max(_FIRST_LOOK_SIZE, fewest) if first_look else None),
        )
