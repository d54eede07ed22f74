"""The options that the three verbs share, checked once."""

import math
from collections.abc import Collection
from dataclasses import asdict, dataclass
from numbers import Integral, Real
from typing import Any, ClassVar

from punnet.errors import PunnetError
from punnet.model.labels import Items, as_list

MAX_RESULTS = 50_000_000


@dataclass(frozen=True, kw_only=True)
class Query:
    min_support: float | None = None
    min_count: int | None = None
    min_size: int | None = None
    max_size: int | None = None
    containing: Items | None = None
    excluding: Items | None = None
    sort: str | None = None
    top: int | None = None
    threads: int | None = None
    max_results: int = MAX_RESULTS
    n_families: int = 1
    """How many searches share the chance of a false finding: one for each group of a stream."""
    names_one_set: ClassVar[bool] = False
    """Whether `containing` is the very set that is asked about, which users give as `items`."""

    def __post_init__(self) -> None:
        if self.min_support is not None and self.min_count is not None:
            raise PunnetError("Give `min_support` or `min_count`, not both.")
        check_number("min_support", self.min_support, 0, 1, "a fraction: 0.02 for 2%; `min_count` takes a count")
        for option in ("min_count", "min_size", "max_size", "top", "threads", "max_results"):
            check_whole(option, getattr(self, option), least=1)
        if self.min_size is not None and self.max_size is not None and self.min_size > self.max_size:
            raise PunnetError(f"`min_size` ({self.min_size}) is above `max_size` ({self.max_size}).")
        self.keep_as_lists("containing", "excluding")

    def keep_as_lists(self, *options: str) -> None:
        """Read options that take one value or several, perhaps from an iterator, once and for all."""
        for option in options:
            values = [int(v) if isinstance(v, Integral) else str(v) for v in as_list(getattr(self, option))]
            object.__setattr__(self, option, values or None)

    def least_count(self, n_baskets: int) -> int | None:
        """The support threshold as a count, if there is one."""
        if self.min_support is None:
            return self.min_count
        return max(1, least_passing(self.min_support, n_baskets))

    def parameters(self) -> dict[str, Any]:
        """The options to remember with a result. `threads` never changes one, so it is not among them."""
        options = {name: value for name, value in asdict(self).items() if name not in ("threads", "n_families")}
        return {name: value.item() if hasattr(value, "item") else value for name, value in options.items()}


@dataclass(frozen=True, kw_only=True)
class ControlledQuery(Query):
    """A question whose tests allow for nuisances, such as basket size."""

    control: Items | None = "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.keep_as_lists("control")


def least_passing(fraction: float, total: int) -> int:
    """The least count for which `count / total >= fraction` holds as one double-precision division."""
    count = max(0, math.ceil(fraction * total) - 2)
    while total and count / total < fraction:
        count += 1
    return count


def check_whole(option: str, value: object, least: int) -> None:
    if value is not None and (isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least):
        raise PunnetError(f"`{option}` must be a whole number of at least {least}, not {value!r}.")


def check_number(option: str, value: object, low: float, high: float = math.inf, hint: str = "") -> None:
    if value is not None and not (isinstance(value, Real) and low <= float(value) <= high):
        bounds = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise PunnetError(f"`{option}` must be a number {bounds}, not {value!r}{hint and f' ({hint})'}.")


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    if value is not None and (not isinstance(value, str) or value not in choices):
        raise PunnetError(f"`{option}` must be one of {', '.join(choices)}; not {value!r}.")


def too_many_results(max_results: int, advice: str) -> PunnetError:
    return PunnetError(f"The result would pass `max_results` ({max_results:,} rows). {advice}")
