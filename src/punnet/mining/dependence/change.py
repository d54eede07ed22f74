"""Which pairs go together differently in two sets of baskets."""

import math
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.kernels.dependence.controlled import PairTests
from punnet.kernels.dependence.pairs import Items
from punnet.mining.dependence.choosing import choose_items
from punnet.mining.dependence.control import Control, control_for
from punnet.mining.dependence.counting import LocalCounter
from punnet.mining.dependence.found import search_quota
from punnet.mining.dependence.frame import DIRECTION, in_order, select_rows
from punnet.mining.dependence.listed import Lister
from punnet.mining.dependence.pairs import PairLister
from punnet.mining.dependence.query import DependenceQuery
from punnet.mining.dependence.summary import guarantee
from punnet.mining.joined_baskets import join_baskets
from punnet.mining.ranked import Census, Ranking
from punnet.model.baskets import Baskets
from punnet.model.findings import Findings
from punnet.model.labels import as_list, list_column
from punnet.model.rows import Counts, Ids, as_ids
from punnet.words import counted
from punnet.workers import run_pieces


@dataclass(frozen=True, kw_only=True)
class ChangeQuery(DependenceQuery):
    def __post_init__(self) -> None:
        super().__post_init__()
        if other := {str(name).lower() for name in as_list(self.control)} - {"auto", "size", "none"}:
            raise PunnetError(f"When comparing, `control` must be auto, size or none; not {min(other)!r}.")

    def _possible_columns(self) -> str:
        return "items direction old_lift new_lift old_count new_count old_expected new_expected log_p p_adjusted"


def find_changes(old: Baskets, new: Baskets, query: ChangeQuery) -> Findings:
    both, n_old_rows = join_baskets(old, new), len(old.rows.weights)
    is_new = as_ids(np.arange(len(both.rows.weights)) >= n_old_rows)
    later = replace(both, rows=both.rows._replace(weights=both.rows.weights * is_new))
    census, new_counts = (
        Census(both.rows, both.n_items, query.threads),
        Census(later.rows, both.n_items, query.threads).counts,
    )
    old_counts = census.counts - new_counts
    chosen, notes = choose_items(both.labels, census.counts, both.n_baskets, query)
    ranking = Ranking.of(census.counts, chosen & (old_counts > 0) & (new_counts > 0))
    control = control_for(both, census.counts, query.control)
    n_pairs = math.comb(len(ranking), 2)
    log_divisor = math.log(max(1, n_pairs) * query.n_families)

    counter = LocalCounter(both, census, ranking, control, query.threads, periods=is_new)
    items = Items(ranking.counts, as_ids(both.spans[ranking.items]), both.n_baskets)
    pairs, joint, tests = _changed_pairs(counter, items, math.log(query.alpha) - log_divisor, query)
    ids = np.sort(ranking.items[pairs], axis=1)
    new_joint, offsets = Lister(later, ids.ravel(), query.threads).count(ids), np.arange(len(ids) + 1) * 2
    old_expected = tests.expected - tests.expected_later
    frame = pl.DataFrame(
        {
            "items": both.labels.lists(offsets, both.labels.stored[ids.ravel()]),
            "direction": pl.Series((tests.side < 0).view(np.uint8)).cat.to(DIRECTION),
            "old_lift": (joint - new_joint) / old_expected,
            "new_lift": new_joint / tests.expected_later,
            "old_count": joint - new_joint,
            "new_count": new_joint,
            "old_expected": old_expected,
            "new_expected": tests.expected_later,
            "log_p": tests.log_p,
            "p_adjusted": np.exp(np.minimum(0, tests.log_p + log_divisor)),
            "ids": list_column(offsets, ids.ravel()),
        }
    )
    frame, cut_notes = in_order(select_rows(frame, query, both.labels).drop("ids"), query)

    counts = both.labels.to_frame().with_columns(count=census.counts, old_count=old_counts, new_count=new_counts)
    sold = counts.filter(pl.col("count") > 0).sort("count", descending=True, maintain_order=True)
    tables = {
        "items": counts,
        "new_items": sold.filter(old_count=0),
        "delisted_items": sold.filter(new_count=0),
    }
    parameters = {name: query.parameters()[name] for name in _OPTIONS} | {
        "control": control.names,
        "log_divisors": {"2": log_divisor},
        "n_old": old.n_baskets,
        "n_new": new.n_baskets,
    }
    tested = f"Tested {counted(n_pairs, 'pair')} for change, among {counted(len(ranking), 'item')} found in both."
    summary = (f"{tested} {guarantee(query)}", _control_sentence(control), *notes, *cut_notes)
    return Findings("changes", frame, both.n_baskets, parameters, summary, tables)


_OPTIONS = ("alpha", "min_support", "min_count", "containing", "excluding", "direction", "sort", "top")


def _changed_pairs(
    counter: LocalCounter, items: Items, log_threshold: float, query: ChangeQuery
) -> tuple[Ids, Counts, PairTests]:
    """A pair that never meets shows no change, so only those that do are listed."""
    units, margins, quota = counter.units, counter.margins, search_quota(query)
    lister = PairLister(units, items, np.zeros(len(items.counts), np.int64), least_joint=1)

    def scan(piece: tuple[int, int]) -> list[np.ndarray]:
        pairs, joint = lister.list(piece)
        tests = units.test_controlled(margins, pairs.sets, joint, log_threshold, for_change=True)
        changed = np.flatnonzero(tests.log_p <= log_threshold)
        quota.spend(len(changed))
        return [column[changed] for column in (pairs.sets, joint, *tests)]

    parts = run_pieces(scan, lister.pieces or [(0, 0)], query.threads, "Comparing pairs")
    pairs, joint, *tests = (np.concatenate(column) for column in zip(*parts, strict=True))
    return pairs, joint, PairTests(*tests)


def _control_sentence(control: Control) -> str:
    if control:
        return "Baskets were compared with baskets of the same size, so a shift in sizes does not count as change."
    return control.sentence()
