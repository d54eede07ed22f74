"""The whole table and every test of one set that the user names, dependent or not."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.kernels.dependence.chi_squared import chi2_log_p
from punnet.kernels.dependence.exact import exact_tests
from punnet.mining.dependence.control import NO_CONTROL, control_for
from punnet.mining.dependence.frame import describe, items_in_cells
from punnet.mining.dependence.listed import Lister
from punnet.mining.ranked import Census
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings
from punnet.model.labels import Labels, as_list
from punnet.model.query import ControlledQuery
from punnet.model.rows import Counts, Ids, as_counts, as_ids

MOST_ITEMS = 16
_TEST_COLUMNS = {
    "test": pl.String,
    "statistic": pl.Float64,
    "degrees_of_freedom": pl.Int64,
    "log_p": pl.Float64,
    "direction": pl.String,
}


@dataclass(frozen=True, kw_only=True)
class ContingencyQuery(ControlledQuery):
    names_one_set = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 2 <= len(as_list(self.containing)) <= MOST_ITEMS:
            raise PunnetError(f"`items` must name from 2 to {MOST_ITEMS} items, not {len(as_list(self.containing))}.")


def find_contingency(baskets: Baskets, query: ContingencyQuery) -> Findings:
    labels, ids = baskets.labels, _ids_of(baskets.labels, as_list(query.containing))
    if baskets.pairs_only and len(ids) > 2:
        raise PunnetError("This group holds only pair counts, so `items` can name only two items.")
    counts = Census(baskets.rows, baskets.n_items, query.threads).counts
    cells = _count_cells(baskets, ids)
    pearson, expected = describe(cells[None], classic=False)
    present, absent = items_in_cells(labels, np.tile(ids, (len(cells), 1)), np.arange(len(cells)))
    possible = pl.when(pl.col("expected") > 0).then("expected")
    frame = pl.DataFrame({"present": present, "absent": absent, "observed": cells, "expected": expected}).with_columns(
        interest=pl.col("observed") / possible, contribution=(pl.col("observed") - possible) ** 2 / possible
    )

    chi2, degrees = float(pearson.chi2[0]), len(cells) - len(ids) - 1
    tests = [_exact_test(cells), ("chi-squared", chi2, degrees, chi2_log_p(chi2, float(degrees)), None)]
    control = control_for(baskets, counts, query.control) if len(ids) == 2 else NO_CONTROL
    parameters: dict[str, Any] = {"items": labels.names.gather(ids).to_list(), "control": control.names}
    tables = {"items": labels.to_frame().with_columns(count=counts)[ids]}
    sentences = ["These p-values are for this one set. If you chose it by looking at many, they are too small."]
    if control:
        joint, mean, log_p = (
            column[0] for column in Lister(baskets, ids, query.threads, control).test_pairs(ids[None])
        )
        name = f"exact, controlled for {' and '.join(control.names)}"
        tests.insert(0, (name, None, None, float(log_p), _direction(joint - mean)))
        parameters["controlled_expected"] = float(mean)
        sentences.append(f"With control for {' and '.join(control.names)}, {mean:,.1f} baskets would hold both.")
    if len(ids) == 2:
        parameters["phi"], tables["confidences"] = _phi(cells), _confidences(cells, parameters["items"])
    tables["tests"] = pl.DataFrame(tests, _TEST_COLUMNS, orient="row")
    return Findings("contingency", frame, baskets.n_baskets, parameters, tuple(sentences), tables)


def _ids_of(labels: Labels, items: list[str | int]) -> Ids:
    ids = []
    for item in items:
        matches = np.flatnonzero(labels.matching(item, "items"))
        if len(matches) > 1:
            examples = " or ".join(repr(name) for name in labels.names.gather(matches[:2]))
            raise PunnetError(f"{item!r} in `items` stands for {len(matches)} items. Name one, such as {examples}.")
        if matches[0] in ids:
            raise PunnetError(f"`items` names {labels.names[int(matches[0])]!r} twice.")
        ids.append(matches[0])
    return as_ids(sorted(ids))


def _count_cells(baskets: Baskets, ids: Ids) -> Counts:
    rows, bit_of = baskets.rows, np.zeros(baskets.n_items, np.int32)
    bit_of[ids] = 1 << np.arange(len(ids))
    bits = bit_of[rows.items]
    entries = np.flatnonzero(bits)
    cell_of_row = np.bincount(np.searchsorted(rows.offsets, entries, "right") - 1, bits[entries], len(rows.weights))
    return as_counts(np.bincount(cell_of_row.astype(np.int64), rows.weights, 2 ** len(ids)))


def _direction(excess: float) -> str | None:
    return "positive" if excess > 0 else "negative" if excess < 0 else None


def _exact_test(cells: Counts) -> tuple[str, float | None, int | None, float, str | None]:
    log_p, sign = np.empty(1), np.empty(1, np.int64)
    exact_tests(cells[None], log_p, sign)
    return (
        "exact",
        None,
        None,
        float(log_p[0]),
        _direction(_cross_difference(cells) if len(cells) == 4 else sign[0]),
    )


def _cross_difference(cells: Counts) -> int:
    neither, a_only, b_only, both = cells.tolist()
    return int(both * neither - a_only * b_only)


def _phi(cells: Counts) -> float | None:
    table = cells.reshape(2, 2).astype(float)
    spread = table.sum(0).prod() * table.sum(1).prod()
    return _cross_difference(cells) / math.sqrt(spread) if spread else None


def _confidences(cells: Counts, names: list[str | int]) -> pl.DataFrame:
    """Each item, present or absent, given the other, present or absent."""
    rows = []
    for given, then_present, given_present in product((0, 1), (1, 0), (1, 0)):
        then = 1 - given
        split = [int(cells[given_present << given | present << then]) for present in (0, 1)]
        words = f"{'no ' * (not given_present)}{names[given]}", f"{'no ' * (not then_present)}{names[then]}"
        rows.append((*words, split[then_present] / sum(split) if sum(split) else None))
    return pl.DataFrame(rows, {"given": pl.String, "then": pl.String, "confidence": pl.Float64}, orient="row")
