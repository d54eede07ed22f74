"""Step 8 of the 1998 algorithm: the sets all of whose subsets were kept on the level below."""

from punnet.kernels.compile import inner, kernel
from punnet.kernels.dependence.pairs import Candidates, may_share_a_set
from punnet.model.rows import Counts, Ids


@inner
def _find_subset(kept: Ids, candidate: Ids, dropped: int) -> int:
    """The row of the sorted `kept` that is `candidate` without one column, or -1."""
    low, high = 0, len(kept)
    while low < high:
        middle, order = (low + high) // 2, 0
        for column in range(kept.shape[1]):
            order = kept[middle, column] - candidate[column + (column >= dropped)]
            if order:
                break
        if order == 0:
            return middle
        low, high = (middle + 1, high) if order < 0 else (low, middle)
    return -1


@inner
def _table_from_margins(kept_cells: Counts, subsets: Counts, cells: Counts) -> None:
    """With the all-present cell empty, every other cell follows from the table without one of its absent items."""
    cells[len(cells) - 1] = 0
    for cell in range(len(cells) - 2, -1, -1):
        absent = 0
        while cell >> absent & 1:
            absent += 1
        bit = 1 << absent
        margin_cell = (cell & (bit - 1)) | (cell >> (absent + 1) << absent)
        cells[cell] = kept_cells[subsets[absent], margin_cell] - cells[cell | bit]


@kernel
def join_sets(
    kept: Candidates, siblings: Counts, start: int, stop: int, spans: Ids, subsets: Counts, out: Candidates
) -> int:
    """Join each of the sorted rows [start, stop) of `kept` with its `siblings[row]` elder rows of the same prefix.

    Gives the number of candidates, which come out sorted. `subsets` is room for one row number an item.
    """
    size, n_sets = out.sets.shape[1], 0
    for row in range(start, stop):
        for sibling in range(row - siblings[row], row):
            candidate = out.sets[n_sets]
            for column in range(size - 1):
                candidate[column] = kept.sets[row, column]
            candidate[size - 1] = kept.sets[sibling, size - 2]
            subsets[size - 1], subsets[size - 2] = row, sibling
            complete = may_share_a_set(spans, candidate[size - 2], candidate[size - 1])
            for dropped in range(size - 2):
                if complete:
                    subsets[dropped] = _find_subset(kept.sets, candidate, dropped)
                    complete = subsets[dropped] >= 0
            if complete:
                _table_from_margins(kept.cells, subsets, out.cells[n_sets])
                n_sets += 1
    return n_sets
