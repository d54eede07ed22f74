"""Rules as the rows that users see. Each column is written once, a cache-sized block at a time."""

import numpy as np
import polars as pl

from punnet.kernels.rules.index import Index
from punnet.kernels.rules.listing import copy_counts, copy_side, count_entries
from punnet.kernels.rules.proposing import ANTECEDENT, CONSEQUENT, WHOLE
from punnet.model.labels import Labels
from punnet.model.measures import DEFAULT_MEASURES, measures_of
from punnet.model.memory import unset
from punnet.model.rows import Ids, offsets_of
from punnet.workers import run_in_stretches

_SIDES = {"antecedent": ANTECEDENT, "consequent": CONSEQUENT}
_COUNTS = {"count": WHOLE, "antecedent_count": ANTECEDENT, "consequent_count": CONSEQUENT}


def frame_of(index: Index, blocks: list[Ids], labels: Labels, n_baskets: int, threads: int | None) -> pl.DataFrame:
    """One row for each rule of the `blocks`, with the default measures."""
    values, first_rules = labels.stored.take(index.items), offsets_of([len(rules) for rules in blocks])
    n_rules, n = first_rules[-1], np.array([n_baskets])
    first_entries = {
        side: offsets_of([count_entries(index, rules, side) for rules in blocks]) for side in _SIDES.values()
    }
    items = {side: unset(firsts[-1], values.dtype) for side, firsts in first_entries.items()}
    offsets = dict(zip(items, unset(2 * n_rules + 2).reshape(2, -1), strict=True))
    counts = unset(len(_COUNTS) * n_rules).reshape(len(_COUNTS), -1)
    measures = unset(len(DEFAULT_MEASURES) * n_rules, np.float64).reshape(len(DEFAULT_MEASURES), -1)

    def fill(block: int) -> None:
        rules, rows = blocks[block], slice(*first_rules[block : block + 2])
        for side in _SIDES.values():
            first, last = first_entries[side][block : block + 2]
            copy_side(index, values, rules, side, first, offsets[side][1:][rows], items[side][:last])
        for column, side in zip(counts, _COUNTS.values(), strict=True):
            copy_counts(index, rules, side, column[rows])
        xy, x, y = counts[:, rows]
        for column, measure in zip(measures, measures_of(DEFAULT_MEASURES, xy, x, y, n), strict=True):
            column[rows] = measure

    offsets[ANTECEDENT][0] = offsets[CONSEQUENT][0] = 0
    run_in_stretches(fill, len(blocks), threads, "Listing rules")
    lists = {name: labels.lists(offsets[side], items[side]) for name, side in _SIDES.items()}
    return pl.DataFrame(lists | dict(zip([*_COUNTS, *DEFAULT_MEASURES], [*counts, *measures], strict=True)))
