"""Add measures to a frame of rules, from its counts."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.kernels.dependence.exact import log_upper_tails
from punnet.model.findings import Findings
from punnet.model.measures import MEASURES, measures_of
from punnet.model.rows import Counts, Floats, as_counts
from punnet.workers import run_pieces

_FISHER = ("fisher_p", "log_fisher_p")
MEASURE_NAMES = (*MEASURES, *_FISHER)
_TESTS_A_PIECE = 1 << 12


def with_measures(frame: pl.DataFrame, n_baskets: Counts | int, names: Iterable[str]) -> pl.DataFrame:
    """`frame` with the named measures that it lacks. `n_baskets` is one number, or one for each rule."""
    missing = [name for name in dict.fromkeys(names) if name not in frame.columns]
    for name in missing:
        if name not in MEASURE_NAMES:
            raise PunnetError(f"There is no measure {name!r}. The measures are {', '.join(MEASURE_NAMES)}.")
    if not missing:
        return frame
    xy, x, y = (frame[name].to_numpy() for name in ("count", "antecedent_count", "consequent_count"))
    n = np.atleast_1d(n_baskets)
    formulas = [name for name in missing if name in MEASURES]
    columns = list(map(pl.Series, formulas, measures_of(formulas, xy, x, y, n)))
    if tests := [name for name in missing if name in _FISHER]:
        log_p = _log_fisher(xy, x, y, np.broadcast_to(n, xy.shape))
        columns += [pl.Series(name, np.exp(log_p) if name == "fisher_p" else log_p) for name in tests]
    return frame.with_columns(sorted(columns, key=lambda column: missing.index(column.name)))


def measured(findings: Findings, names: Iterable[str]) -> pl.DataFrame:
    """A result's frame with further measures. A stream's rules are each out of their group's baskets."""
    frame, groups = findings.frame, findings.tables.get("groups")
    if groups is None:
        return with_measures(frame, findings.n_baskets, names)
    totals = frame.select("group").join(groups, on="group", how="left", maintain_order="left")
    return with_measures(frame, totals["n_baskets"].to_numpy(), names)


def _log_fisher(*counts: Counts) -> Floats:
    log_p = np.empty(len(counts[0]))

    def test(start: int) -> None:
        piece = slice(start, start + _TESTS_A_PIECE)
        xy, x, y, n = (as_counts(column[piece]) for column in counts)
        log_upper_tails(xy, x, y, n, log_p[piece])

    run_pieces(test, range(0, len(log_p), _TESTS_A_PIECE), None, "Testing rules")
    return log_p
