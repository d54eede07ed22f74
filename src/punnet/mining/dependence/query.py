"""The options of `dependencies`, checked once."""

import math
from dataclasses import dataclass

from punnet.errors import PunnetError
from punnet.kernels.dependence.verdicts import CellSupport
from punnet.model.labels import as_list
from punnet.model.query import ControlledQuery, check_choice, check_number, check_whole, least_passing

_DEFAULT_CELL_FRACTION = 0.26
_CLASSIC_CELL_SHARE = 0.01
_COLUMNS_OF_TABLE_TESTS = (
    "items chi2 degrees_of_freedom cramers_v log_p p_adjusted major_present major_count major_expected major_interest"
)
_COLUMNS = (
    "items direction count expected lift raw_expected raw_lift log_p p_adjusted chi2 major_present major_absent "
    "major_interest major_count major_expected cells extra_value n_customers inherited_from same_class"
)
_COLUMNS_OF_TARGETS = "target condition_count rate base_rate"


@dataclass(frozen=True, kw_only=True)
class DependenceQuery(ControlledQuery):
    alpha: float = 0.05
    method: str = "exact"
    cell_count: int | None = None
    cell_fraction: float | None = None
    correction: str = "fwer"
    direction: str | None = None
    min_lift: float | None = None
    min_customers: int | None = None
    target: str | None = None
    of: str = "items"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("alpha", self.alpha, 0, 0.5, "it is the chance of a false finding: 0.05 for 95% confidence")
        if not self.alpha:
            raise PunnetError("`alpha` must be above 0: it is the chance of a false finding, such as 0.05.")
        check_choice("method", self.method, ("exact", "classic"))
        check_choice("correction", self.correction, ("fwer", "fdr"))
        check_choice("direction", self.direction, ("positive", "negative"))
        check_choice("of", self.of, ("items", "columns"))
        check_whole("cell_count", self.cell_count, least=0)
        check_whole("min_customers", self.min_customers, least=0)
        check_whole("max_size", self.max_size, least=2)
        check_number("cell_fraction", self.cell_fraction, 0, 1)
        check_number("min_lift", self.min_lift, 0)
        check_choice("sort", self.sort, self._possible_columns().split())
        self._check_combination()

    def _possible_columns(self) -> str:
        """Those that the result may have, so that a misspelt `sort` need not cost a search."""
        if self.of == "columns":
            return _COLUMNS_OF_TABLE_TESTS
        return _COLUMNS if self.target is None else f"{_COLUMNS} {_COLUMNS_OF_TARGETS}"

    def _check_combination(self) -> None:
        if self.classic and self.cell_fraction is not None and self.cell_fraction <= 0.25:
            raise PunnetError('With `method="classic"`, `cell_fraction` must be above 0.25, such as 0.26.')
        if not self.classic and self.cell_fraction is not None and self.cell_count is None:
            raise PunnetError("`cell_fraction` is the share of cells that must hold `cell_count` baskets: give both.")
        if self.classic and {str(name).lower() for name in as_list(self.control)} - {"auto", "none"}:
            raise PunnetError('The 1998 algorithm has no control: leave out `control` or `method="classic"`.')
        modes = {
            '`method="classic"`': self.classic,
            '`correction="fdr"`': self.correction == "fdr",
            "`target`": self.target is not None,
            '`of="columns"`': self.of == "columns",
        }
        chosen = [mode for mode, is_chosen in modes.items() if is_chosen]
        if len(chosen) > 1:
            raise PunnetError(f"{chosen[0]} does not go with {chosen[1]}: leave one of them out.")
        if self.size_limit is not None and max(self.min_size or 0, self.max_size or 0) > self.size_limit:
            raise PunnetError(
                f"{chosen[0]} tests sets of at most {self.size_limit}: "
                "lower `max_size` and `min_size`, or leave them out."
            )

    @property
    def classic(self) -> bool:
        return self.method == "classic"

    @property
    def reports_a_selection(self) -> bool:
        selections = (
            self.containing,
            self.direction,
            self.min_size,
            self.min_lift,
            self.top,
            self.min_customers,
        )
        return any(selections) or self.correction == "fdr"

    @property
    def size_limit(self) -> int | None:
        """The largest sets for which the kind of search is defined."""
        if self.correction == "fdr" or self.of == "columns":
            return 2
        return None if self.target is None else 3

    @property
    def last_size(self) -> float:
        """The largest sets to test, budget permitting."""
        default = math.inf if self.classic else max(3, self.min_size or 0)
        return self.max_size or self.size_limit or default

    def cell_support(self, size: int, n_baskets: int) -> CellSupport:
        if self.cell_count is None and not self.classic:
            return CellSupport(0.0, 0)
        count = _CLASSIC_CELL_SHARE * n_baskets if self.cell_count is None else self.cell_count
        fraction = _DEFAULT_CELL_FRACTION if self.cell_fraction is None else self.cell_fraction
        return CellSupport(round(float(count), 6), least_passing(fraction, 2**size))

    def log_divisor(self, size: int, n_possible: int) -> float:
        """ln of what divides `alpha` for one set. Pairs get half of it, triples a quarter, and so on."""
        return math.log(2 ** (size - 1) * max(1, n_possible) * self.n_families)
