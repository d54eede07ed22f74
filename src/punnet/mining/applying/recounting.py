"""The new figures of each kind of finding, counted in one set of baskets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.kernels.dependence.exact import exact_tests
from punnet.mining.applying.matching import UNKNOWN, as_id_lists, ids_of
from punnet.mining.dependence.columns import cross_tables, judge_table
from punnet.mining.dependence.control import Control
from punnet.mining.dependence.frame import DIRECTION, describe
from punnet.mining.dependence.listed import Lister, count_listed
from punnet.mining.dependence.target import without_interaction
from punnet.mining.rules.measuring import with_measures
from punnet.model.baskets import Baskets
from punnet.model.labels import Labels, list_column
from punnet.model.rows import Counts, Floats, Ids, as_ids
from punnet.words import listed
from punnet.workers import run_pieces

_TESTS_A_PIECE = 1 << 12


@dataclass(frozen=True)
class Recount:
    """Each method takes rows of a result, and gives as many rows of new figures under the same names."""

    baskets: Baskets
    labels: Labels
    """The result's."""
    ids: Ids
    """For each of the result's items, its id in `baskets`."""
    threads: int | None

    @classmethod
    def of(cls, baskets: Baskets, labels: Labels, ids: Ids, threads: int | None) -> "Recount":
        """Each item that is `UNKNOWN` becomes one more item of the baskets, which never occurs."""
        is_absent = ids == UNKNOWN
        ids = as_ids(np.where(is_absent, baskets.n_items - 1 + np.cumsum(is_absent), ids))
        numbered = Labels(pl.int_range(baskets.n_items + int(is_absent.sum()), eager=True))
        return cls(replace(baskets, labels=numbered), labels, ids, threads)

    def itemsets(self, frame: pl.DataFrame) -> pl.DataFrame:
        counts = count_listed(self.baskets, self._lists(frame["items"]), self.threads)
        return pl.DataFrame({"count": counts, "support": counts / self.baskets.n_baskets})

    def rules(self, frame: pl.DataFrame) -> pl.DataFrame:
        left, right = self._lists(frame["antecedent"]), self._lists(frame["consequent"])
        counts = count_listed(self.baskets, pl.concat([left.list.concat(right), left, right]), self.threads)
        names = "count", "antecedent_count", "consequent_count"
        counted = pl.DataFrame(dict(zip(names, counts.reshape(3, -1), strict=True)))
        return with_measures(counted, self.baskets.n_baskets, ("support", "confidence", "lift"))

    def dependencies(self, frame: pl.DataFrame, control_names: Sequence[str]) -> pl.DataFrame:
        offsets, own = as_id_lists(frame["items"], self.labels)
        control = Control("size" in control_names, tuple(name for name in control_names if name != "size"))
        ids, sizes = self.ids[own], np.diff(offsets)
        try:
            lister = Lister(self.baskets, ids, self.threads, control)
        except PunnetError as error:
            raise PunnetError(
                f"These findings were controlled for {listed(control_names)}, and must be again. {error}"
            ) from None
        targets = self.ids[ids_of(frame["target"], self.labels)] if "target" in frame else None
        parts = []
        for size in np.unique(sizes) if len(sizes) else [2]:
            rows = np.flatnonzero(sizes == size)
            sets = ids[offsets[rows, None] + np.arange(size)]
            tested = self._tested(lister, sets, bool(control), None if targets is None else targets[rows])
            parts.append(tested.with_columns(row=rows))
        return pl.concat(parts).sort("row").drop("row")

    def _tested(self, lister: Lister, sets: Ids, controlled: bool, targets: Ids | None) -> pl.DataFrame:
        """Sets of one size, by the exact test that the search would give them."""
        cells, size = _cells(lister, sets, self.baskets.n_baskets), sets.shape[1]
        count = cells[:, -1]
        if controlled and size == 2:
            _, expected, log_p = lister.test_pairs(sets)
        else:
            log_p, signs = _exact_tests(cells, self.threads)
            on_target = targets is not None and size == 3
            expected = without_interaction(cells) if on_target else describe(cells, False)[0].expected
        excess = pl.Series(count - expected if size == 2 else signs)
        direction = pl.when(excess != 0).then((excess < 0).cast(pl.UInt8)).cat.to(DIRECTION)
        tested = pl.DataFrame({"count": count, "expected": expected, "log_p": log_p}).with_columns(
            direction=direction, lift=pl.col("count") / pl.col("expected")
        )
        if targets is None:
            return tested
        without_target = cells.shape[1] - 1 - (1 << (sets == targets[:, None]).argmax(1))
        return tested.with_columns(
            rate=pl.col("count") / pl.Series(count + cells[np.arange(len(sets)), without_target]),
            base_rate=lister.item_counts[targets] / self.baskets.n_baskets,
        )

    def _lists(self, lists: pl.Series) -> pl.Series:
        offsets, own = as_id_lists(lists, self.labels)
        return list_column(offsets, self.ids[own])


def _cells(lister: Lister, sets: Ids, n_baskets: int) -> Counts:
    """Each set's table, from the counts of its subsets by inclusion and exclusion."""
    size = sets.shape[1]
    cells = np.empty((len(sets), 2**size), np.int64)
    for cell, bits in enumerate(product((False, True), repeat=size)):
        cells[:, cell] = lister.count(sets[:, bits[::-1]]) if cell else n_baskets
    for bit in range(size):
        halves = cells.reshape(len(sets), 2 ** (size - bit - 1), 2, 2**bit)
        halves[:, :, 0] -= halves[:, :, 1]
    return cells


def _exact_tests(cells: Counts, threads: int | None) -> tuple[Floats, Counts]:
    log_p, signs = np.empty(len(cells)), np.empty(len(cells), np.int64)
    pieces = [slice(start, start + _TESTS_A_PIECE) for start in range(0, len(cells), _TESTS_A_PIECE)]
    run_pieces(lambda rows: exact_tests(cells[rows], log_p[rows], signs[rows]), pieces, threads, "Testing")
    return log_p, signs


def recount_columns(frame: pl.DataFrame, baskets: Baskets, threads: int | None) -> pl.DataFrame:
    """Pairs of whole columns, with whatever values they have in `baskets`. An absent column has none."""
    columns = baskets.labels.columns
    if columns is None:
        raise PunnetError('These findings are about the columns of a table: read it with `layout="table"`.')
    values = dict(columns.to_frame("column").with_row_index().group_by("column").agg("index").iter_rows())
    sides = [(values.get(a, []), values.get(b, [])) for a, b in frame["items"].to_list()]
    tables = iter(cross_tables(baskets, [pair for pair in sides if all(pair)], threads))
    rows = [judge_table(next(tables))[0] if all(pair) else {"log_p": 0.0} for pair in sides]
    return pl.DataFrame(rows, dict.fromkeys(("chi2", "cramers_v", "log_p"), pl.Float64))
