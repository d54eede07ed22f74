"""What a pair is worth."""

import numpy as np

from punnet.kernels.dependence.customers import sum_joint_values
from punnet.mining.dependence.units import Units
from punnet.mining.ranked import cut_by_work
from punnet.model.rows import Counts, Floats, Ids
from punnet.workers import run_pieces


def value_per_basket(
    units: Units, values: Floats, counts: Counts, pairs: Ids, joint: Counts, threads: int | None
) -> Floats:
    """The mean spent on a pair's two items in a basket that holds both. `values` go by ranked entry.

    For two items that never meet, it is the sum of what each usually brings.
    """
    spent = np.empty(len(pairs))
    run_pieces(
        lambda piece: sum_joint_values(units.rows, units.holders, values, pairs[slice(*piece)], spent[slice(*piece)]),
        cut_by_work(np.diff(units.holders.offsets)[pairs[:, 0]], 1 << 20),
        threads,
        "Adding up the money",
    )
    weighted = values * np.repeat(units.rows.weights, np.diff(units.rows.offsets))
    usual = np.bincount(units.rows.items, weighted, len(counts)) / counts
    return np.where(joint > 0, spent / np.maximum(1, joint), usual[pairs].sum(1))
