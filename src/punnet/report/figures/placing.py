"""Put a small network on a grid, so that no two names can overlap, with short lines that pass behind none."""

from functools import cache

import numpy as np

from punnet.model.rows import Counts, Floats

_ROW_HEIGHT = 0.5
_CLEARANCE = np.array([0.42, 0.3 * _ROW_HEIGHT])
"""Half the width and height of a name, in columns."""
_COST_OF_HIDING, _COST_OF_CROSSING = 6.0, 1.5
_MOST_SWEEPS = 8


def place(edges: Counts, n_columns: int, n_rows: int) -> Counts:
    """The column and row of each node. `edges` has shape (edges, 2); neighbours have close numbers."""
    n_nodes, slots = int(edges.max()) + 1, np.arange(n_columns * n_rows)
    # The first `n_nodes` entries are the nodes' slots, and the rest are free.
    spread = np.linspace(0, len(slots) - 1, n_nodes).astype(np.int64)
    order = np.concatenate([spread, np.setdiff1d(slots, spread)])
    # Each node in turn moves to the slot, free or taken, that lowers the cost most.
    for _ in range(_MOST_SWEEPS):
        before = order
        for node in range(n_nodes):
            swaps = np.tile(order, (len(slots), 1))
            swaps[slots, node], swaps[slots, slots] = order, order[node]
            costs = _costs(swaps[:, :n_nodes], edges, n_columns, n_rows)
            order = swaps[costs.argmin()] if costs.min() < costs[node] - 1e-9 else order
        if order is before:
            break
    return np.stack([order[:n_nodes] % n_columns, order[:n_nodes] // n_columns], 1)


def _costs(layouts: Counts, edges: Counts, n_columns: int, n_rows: int) -> Floats:
    lengths, hides, sides = _geometry(n_columns, n_rows)
    a, b = layouts[:, edges[:, 0], None], layouts[:, edges[:, 1], None]
    straddles = sides[a, b, a.swapaxes(1, 2)] * sides[a, b, b.swapaxes(1, 2)] < 0
    costs: Floats = (
        lengths[a, b].sum((1, 2))
        + _COST_OF_HIDING * hides[a, b, layouts[:, None, :]].sum((1, 2))
        + _COST_OF_CROSSING * (straddles & straddles.swapaxes(1, 2)).sum((1, 2)) / 2
    )
    return costs


@cache
def _geometry(n_columns: int, n_rows: int) -> tuple[Floats, Floats, Floats]:
    """For the line from slot a to b: its cost, whether it passes behind slot c, and on which side c lies."""
    slots = np.arange(n_columns * n_rows)
    points = np.stack([slots % n_columns, slots // n_columns * _ROW_HEIGHT], 1)
    lines = points[None, :] - points[:, None]
    along, to_third = (lines / _CLEARANCE)[:, :, None], (lines / _CLEARANCE)[:, None, :]
    share = (along * to_third).sum(-1) / np.maximum((along**2).sum(-1), 1e-9)
    distances = np.linalg.norm(to_third - share[..., None] * along, axis=-1)
    hides = (share > 1e-6) & (share < 1 - 1e-6) & (distances < 1.15)
    cross = lines[:, :, None, 0] * lines[:, None, :, 1] - lines[:, :, None, 1] * lines[:, None, :, 0]
    lengths = np.maximum(np.linalg.norm(lines, axis=-1), 0.8) ** 1.5
    return lengths, hides, np.sign(cross).astype(np.int8)
