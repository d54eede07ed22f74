"""Which pairs go together differently in two sets of baskets."""

import math
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from punnet.errors import PunnetError
from punnet.kernels.dependence.controlled import PairTests
from punnet.kernels.dependence.pairs import Items
from punnet.mining.dependence.choosing import choose_items
from punnet.mining.dependence.climbing import pair_tables
from punnet.mining.dependence.control import Control, control_for
from punnet.mining.dependence.counting import LocalCounter
from punnet.mining.dependence.customers import Customers, left_out_note, with_min_customers
from punnet.mining.dependence.found import Found, search_quota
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
from punnet.model.rows import Counts, Flags, Ids, as_ids
from punnet.words import counted
from punnet.workers import run_pieces


@dataclass(frozen=True, kw_only=True)
class ChangeQuery(DependenceQuery):
    def __post_init__(self) -> None:
        super().__post_init__()
        if other := {str(name).lower() for name in as_list(self.control)} - {"auto", "size", "none"}:
            raise PunnetError(f"When comparing, `control` must be auto, size or none; not {min(other)!r}.")

    def _possible_columns(self) -> str:
        figures = "old_lift new_lift old_count new_count old_expected new_expected"
        return f"items direction {figures} log_p p_adjusted n_customers"


def find_changes(old: Baskets, new: Baskets, query: ChangeQuery) -> Findings:
    both, n_old_rows = join_baskets(old, new), len(old.rows.weights)
    query = with_min_customers(query, both.customers is not None)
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
    log_threshold = math.log(query.alpha) - log_divisor
    pairs, joint, tests = _changed_pairs(counter, items, log_threshold, query)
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
    if both.customers is not None:
        found = Found(pairs, pair_tables(items, pairs, joint), tests.log_p, tests.side > 0, tests.expected)
        customers = Customers(both.customers, counter, query.threads)
        frame = _beyond_single_customers(frame, found, customers, is_new == 1, log_threshold, query)
        notes += [left_out_note(len(pairs) - frame.height, query)] * (frame.height < len(pairs))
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


_OPTIONS = ("alpha", "min_support", "min_count", "min_customers", "containing", "excluding", "direction", "sort", "top")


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


def _beyond_single_customers(
    frame: pl.DataFrame, found: Found, customers: Customers, is_new: Flags, log_threshold: float, query: ChangeQuery
) -> pl.DataFrame:
    """A pair that drew closer is too often together in the new baskets and too often apart in the old."""
    in_new, heaviest_new = customers.behind(found, among=is_new)
    in_old, heaviest_old = customers.behind(found._replace(positive=~found.positive), among=~is_new)
    n_customers = np.minimum(in_new, in_old)
    frame = frame.with_columns(n_customers=n_customers)
    if not query.min_customers or query.min_customers == 1:
        return frame
    beyond_habit = found.log_p <= log_threshold * customers.design_effects(found.sets)
    rows = np.flatnonzero((n_customers >= query.min_customers) & beyond_habit)
    for heaviest in (heaviest_new, heaviest_old):
        rows = rows[customers.survive_in_strata(found.take(rows), heaviest[rows], log_threshold, for_change=True)]
    return frame[rows]


def _control_sentence(control: Control) -> str:
    if control:
        return "Baskets were compared with baskets of the same size, so a shift in sizes does not count as change."
    return control.sentence()
