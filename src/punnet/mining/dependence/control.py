"""Which nuisances to control for, and the strata that they make."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from punnet.errors import PunnetError
from punnet.kernels.dependence.margins import Strata
from punnet.mining.ranked import Ranking
from punnet.model.baskets import Baskets
from punnet.model.labels import Items, as_list
from punnet.model.rows import Counts, Ids, Rows, as_ids
from punnet.words import counted, listed

_FEWEST_LEAVES = 17


@dataclass(frozen=True)
class Control:
    by_size: bool = False
    factors: tuple[str, ...] = ()
    """"month", or columns and SQL expressions of whole baskets."""
    reason: str = ""
    """Why size was left out, where that was not the user's choice."""

    @property
    def names(self) -> list[str]:
        return ["size"] * self.by_size + list(self.factors)

    def __bool__(self) -> bool:
        return bool(self.names)

    def sentence(self) -> str:
        words = {"size": "basket size", "month": "the month"}
        if not self:
            return f"Nothing was controlled for{self.reason and ', not even basket size: '}{self.reason}."
        allowed = listed([words.get(name, name) for name in self.names])
        if self.reason:
            return f"Pairs were controlled for {allowed}, but not for basket size: {self.reason}."
        return f"Pairs were controlled for {allowed}{', as large baskets hold more of everything' * self.by_size}."


NO_CONTROL = Control()


def choose_control(asked: Items | None, size_is_harmless: str, has_times: bool) -> Control:
    """Resolve `control`. `size_is_harmless` is the reason, if any, for which "auto" leaves size alone."""
    keywords = ("auto", "none", "size", "month")
    given = [str(name).strip() for name in as_list(asked)] or ["auto"]
    names = [name.lower() if name.lower() in keywords else name for name in given]
    if "none" in names:
        if len(set(names)) > 1:
            raise PunnetError('`control="none"` cannot be crossed with another control: leave one of them out.')
        return NO_CONTROL
    auto = "auto" in names
    by_size = "size" in names or (auto and not size_is_harmless)
    factors = ["month"] * (auto and has_times) + [name for name in names if name not in ("auto", "size")]
    return Control(by_size, tuple(dict.fromkeys(factors)), size_is_harmless if auto and not by_size else "")


def why_size_is_harmless(layout: str, n_leaves: int, baskets_by_size: Counts) -> str:
    """Where size is no nuisance, controlling for it would erase real findings. Empty where it is one."""
    if layout == "table":
        return "every row of a table has one value a column"
    if n_leaves < _FEWEST_LEAVES:
        return f"with only {counted(n_leaves, 'item')}, size is part of the pattern"
    if 2 * baskets_by_size[np.flatnonzero(baskets_by_size)[-1]] >= baskets_by_size.sum():
        return "at least half of the baskets have the largest size"
    return ""


def control_for(baskets: Baskets, item_counts: Counts, asked: Items | None) -> Control:
    if baskets.pairs_only:
        if [str(name).lower() for name in as_list(asked)] != ["none"]:
            raise PunnetError(
                "This group was too wide for subset counts and holds only pair counts, which cannot be controlled "
                'for basket size. Give `control="none"` to test its pairs without control.'
            )
        return NO_CONTROL
    if baskets.layout == "table" and "size" in [str(name).strip().lower() for name in as_list(asked)]:
        raise PunnetError(
            "Every row of a table has the same size, so `control` cannot be size. Name a column, or none."
        )
    n_leaves = baskets.hierarchy.n_leaves if baskets.hierarchy else np.count_nonzero(item_counts)
    by_size = np.bincount(baskets.sizes, baskets.rows.weights).astype(np.int64)
    harmless = why_size_is_harmless(baskets.layout, int(n_leaves), by_size) if baskets.n_baskets else ""
    return choose_control(asked, harmless, baskets.times is not None)


def size_bins(sizes: NDArray[np.integer]) -> Ids:
    """Sizes up to 15 stand alone; above that, each doubling is cut into eight bins."""
    sizes_seen = np.arange(sizes.max(initial=0) + 1)
    shift = np.maximum(0, np.frexp(sizes_seen)[1] - 4)
    return as_ids((sizes_seen >> shift) + 8 * shift).take(sizes)


def factor_codes(baskets: Baskets, factors: Sequence[str]) -> Ids:
    """For each row, the number of its combination of the factors' values. A missing value is a value."""
    if not factors:
        return np.zeros(len(baskets.rows.weights), np.int32)
    return numbered(factor_values(baskets, factors))


def factor_values(baskets: Baskets, factors: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame({str(index): _factor(baskets, factor) for index, factor in enumerate(factors)})


def numbered(values: pl.DataFrame) -> Ids:
    return as_ids(values.select(pl.struct(pl.all()).rank("dense") - 1).to_series().to_numpy())


def _factor(baskets: Baskets, factor: str) -> pl.Series:
    if factor == "month" and baskets.times is not None:
        return baskets.times.dt.truncate("1mo")
    columns = [column.strip().lower() for column in baskets.source.columns] if baskets.source else []
    if factor == "month" and "month" not in columns:
        raise PunnetError('`control="month"` needs dates: name their column with `time` when reading.')
    if baskets.source is None:
        raise PunnetError(f"`control` names {factor!r}, but these baskets have no columns. It can be size or none.")
    return baskets.source.by_basket(factor)


def stratify(
    baskets: Baskets, codes: Ids, by_size: bool, ranking: Ranking, ranked: Rows, n_bins: int | None = None
) -> Strata:
    """Cross each row's code with its size, numbering only the strata that occur.

    Given `n_bins` of size, it numbers them all, and so alike for every part of the baskets.
    """
    lengths = np.diff(ranked.offsets)
    if not by_size:
        return Strata(codes, np.repeat(codes, lengths))
    home_bins = size_bins(baskets.sizes)
    first_stratum = codes * np.int64(n_bins or home_bins.max(initial=0) + 1)
    repeats: int | Counts
    if baskets.hierarchy:
        others = np.repeat(baskets.sizes, lengths) - baskets.hierarchy.leaf_counts[ranking.entries(baskets.rows)]
        moved, repeats = np.repeat(first_stratum, lengths) + size_bins(others), 1
    else:
        moved, repeats = first_stratum + size_bins(np.maximum(0, baskets.sizes - 1)), lengths
    home = first_stratum + home_bins
    if n_bins:
        return Strata(as_ids(home), as_ids(np.repeat(moved, repeats)))
    occurs = np.zeros(home.max(initial=0) + 1, np.bool_)
    occurs[home] = occurs[moved] = True
    numbers = np.cumsum(occurs, dtype=np.int32) - 1
    return Strata(numbers[home], np.repeat(numbers[moved], repeats))
