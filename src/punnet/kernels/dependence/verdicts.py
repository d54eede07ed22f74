"""Decide what becomes of each candidate set once its joint count is known.

Candidates arrive with their table as it would be if no basket held all their items (so some cells may be
negative). That much follows from their subsets; `joint` completes it, in place.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from punnet.kernels.compile import inlined, kernel
from punnet.kernels.dependence.chi_squared import expect_independence, log_chi2_tail, pearson
from punnet.kernels.dependence.exact import is_odd, may_reach, two_sided
from punnet.model.rows import Counts, Floats

DISCARDED = 0
"""Too few cells hold enough baskets."""
POSITIVE = 1
NEGATIVE = 2
DEAD_END = 3
"""Not dependent, and with an empty cell, so that no superset can be."""
EXTENDABLE = 4


class CellSupport(NamedTuple):
    """A set is tested only if at least `n_cells` of its cells hold `cell_count` baskets."""

    cell_count: float
    n_cells: int


class Verdicts(NamedTuple):
    codes: NDArray[np.int8]
    log_p: Floats
    """Set where the code is POSITIVE or NEGATIVE."""


@inlined
def _complete(cells: Counts, joint: int, support: CellSupport) -> int:
    """Put the joint count into the table, and give the verdict that holds unless the set is dependent."""
    supported, empty = 0, False
    for cell in range(len(cells)):
        cells[cell] += joint * (1 - 2 * is_odd(cell, len(cells)))
        supported += cells[cell] >= support.cell_count
        empty |= cells[cell] == 0
    if supported < support.n_cells:
        return DISCARDED
    return DEAD_END if empty else EXTENDABLE


@inlined
def _judge_tables(
    cells: Counts, n_cells: int, joint: Counts, support: CellSupport, log_threshold: float, out: Verdicts
) -> None:
    for row in range(len(joint)):
        table = cells[row][:n_cells]
        code = _complete(table, joint[row], support)
        if code != DISCARDED and may_reach(table, log_threshold):
            log_p, sign = two_sided(table)
            if log_p <= log_threshold:
                code, out.log_p[row] = POSITIVE if sign > 0 else NEGATIVE, log_p
        out.codes[row] = code


@kernel
def judge_exact(cells: Counts, joint: Counts, support: CellSupport, log_threshold: float, out: Verdicts) -> None:
    """Pairs and triples get code of their own, with every loop over their cells unrolled."""
    if cells.shape[1] == 4:
        _judge_tables(cells, 4, joint, support, log_threshold, out)
    elif cells.shape[1] == 8:
        _judge_tables(cells, 8, joint, support, log_threshold, out)
    else:
        _judge_tables(cells, cells.shape[1], joint, support, log_threshold, out)


@kernel
def judge_classic(
    cells: Counts, joint: Counts, support: CellSupport, cutoff: float, expected: Floats, out: Verdicts
) -> None:
    """Steps 6 and 7 of the 1998 algorithm. `expected` is room for one table."""
    for table in range(len(joint)):
        code = _complete(cells[table], joint[table], support)
        if code != DISCARDED:
            code = EXTENDABLE
            expect_independence(cells[table], expected)
            chi2, _ = pearson(cells[table], expected, True)
            if chi2 >= cutoff:
                _, sign = two_sided(cells[table]) if len(expected) > 4 else (0.0, 0)
                positive = sign > 0 if sign else joint[table] > expected[len(expected) - 1]
                code, out.log_p[table] = POSITIVE if positive else NEGATIVE, log_chi2_tail(chi2, 1.0)
        out.codes[table] = code
