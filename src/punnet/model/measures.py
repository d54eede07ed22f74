"""Measures of a rule X -> Y, each from four counts. To add one, add a line to `MEASURES`."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from punnet.model.rows import Counts, Floats


class Table(NamedTuple):
    """The baskets that hold both sides, the antecedent, the consequent, and all the baskets.

    The formulas use NumPy and divide last. Polars divides by a constant through its reciprocal, which
    would give 7 of 100 a support other than 0.07.
    """

    xy: Floats
    x: Floats
    y: Floats
    n: Floats

    @property
    def excess(self) -> Floats:
        """n times the baskets that hold both sides, beyond what independence would give."""
        return self.xy * self.n - self.x * self.y

    @property
    def margins(self) -> Floats:
        return self.x * (self.n - self.x) * self.y * (self.n - self.y)


def _or_zero(excess: Floats, scale: Floats) -> Floats:
    """A side that is in every basket makes a measure of dependence 0/0, and depends on nothing."""
    return np.where(excess == 0, 0.0, excess / scale)


MEASURES: dict[str, Callable[[Table], Floats]] = {
    "support": lambda t: t.xy / t.n,
    "confidence": lambda t: t.xy / t.x,
    "lift": lambda t: t.xy * t.n / (t.x * t.y),
    "leverage": lambda t: t.excess / (t.n * t.n),
    "conviction": lambda t: np.where(t.xy == t.x, np.inf, t.x * (t.n - t.y) / (t.n * (t.x - t.xy))),
    "antecedent_support": lambda t: t.x / t.n,
    "consequent_support": lambda t: t.y / t.n,
    "zhang": lambda t: _or_zero(t.excess, np.maximum(t.xy * (t.n - t.x), t.x * (t.y - t.xy))),
    "jaccard": lambda t: t.xy / (t.x + t.y - t.xy),
    "certainty": lambda t: _or_zero(t.excess, t.x * (t.n - t.y)),
    "kulczynski": lambda t: t.xy * (t.x + t.y) / (2 * t.x * t.y),
    "cosine": lambda t: t.xy / np.sqrt(t.x * t.y),
    "phi": lambda t: _or_zero(t.excess, np.sqrt(t.margins)),
    "odds_ratio": lambda t: t.xy * (t.n - t.x - t.y + t.xy) / ((t.x - t.xy) * (t.y - t.xy)),
    "imbalance": lambda t: np.abs(t.x - t.y) / (t.x + t.y - t.xy),
    "chi2": lambda t: _or_zero(t.n * t.excess**2, t.margins),
}
DEFAULT_MEASURES = ("support", "confidence", "lift", "leverage", "conviction")


def measures_of(names: Iterable[str], xy: Counts, x: Counts, y: Counts, n: Counts) -> list[Floats]:
    """A column for each of the named measures. `n` has one value for all rules, or one for each."""
    table = Table(*(counts.astype(np.float64) for counts in (xy, x, y, n)))
    with np.errstate(divide="ignore", invalid="ignore"):
        return [MEASURES[name](table) for name in names]
