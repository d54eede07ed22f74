"""Baskets as plain Python sets, to compare with what a test expects."""

from itertools import pairwise

import numpy as np
import pytest

import punnet as pn


def sets_of(baskets):
    """Each basket's labels, having checked all that kernels rely on."""
    offsets, items, weights = baskets.rows
    names = baskets.labels.names.to_list()
    assert (offsets.dtype, items.dtype, weights.dtype) == (np.int64, np.int32, np.int64)
    assert (offsets[0], offsets[-1], len(offsets)) == (0, len(items), len(weights) + 1)
    assert names == sorted(set(names))
    rows = [items[start:stop].tolist() for start, stop in pairwise(offsets)]
    assert all(row == sorted(set(row)) and min(row, default=0) >= 0 for row in rows)
    return [{names[item] for item in row} for row in rows]


def read_sets(source, **options):
    return sets_of(pn.read(source, **options))


def refusal(source, **options):
    """The message with which reading is refused."""
    with pytest.raises(pn.PunnetError) as caught:
        pn.read(source, **options)
    return str(caught.value)


def notes_of(baskets):
    return " ".join(baskets.notes)
