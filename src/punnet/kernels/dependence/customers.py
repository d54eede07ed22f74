"""Who, and how much money, stands behind a finding. Sets are descending ranks, as in `Candidates`."""

from punnet.kernels.bits import lowest_bit
from punnet.kernels.compile import inner, kernel
from punnet.kernels.dependence.exact import is_odd
from punnet.kernels.dependence.margins import entry_of
from punnet.kernels.ranking import Holders
from punnet.model.rows import Counts, Flags, Floats, Ids, Rows


@inner
def _cell_of(rows: Rows, row: int, ranks: Ids) -> int:
    """The cell of the set's table in which a row falls."""
    cell = 0
    if rows.offsets[row] < rows.offsets[row + 1]:
        for bit in range(len(ranks)):
            cell |= (rows.items[entry_of(rows, row, ranks[bit])] == ranks[bit]) << bit
    return cell


@kernel
def find_witnesses(
    rows: Rows,
    holders: Holders,
    customers: Ids,
    sets: Ids,
    positive: Flags,
    tally: Counts,
    seen: Ids,
    n_customers: Counts,
    heaviest: Counts,
) -> None:
    """A finding says that certain cells are too full: for a pair, "both", or else "only a" and "only b".

    For each set, find the customers in the thinnest of those cells, and the customer with the greatest
    share of any of them. `tally`, one for each customer, is zero before and after.
    """
    n_cells = 1 << sets.shape[1]
    for index in range(len(sets)):
        n_customers[index], heaviest[index], greatest_share = len(tally), 0, 0.0
        for cell in range(1, n_cells):
            if is_odd(cell, n_cells) == positive[index]:
                continue
            rarest, n_seen, total = sets[index, lowest_bit(cell)], 0, 0
            for position in range(holders.offsets[rarest], holders.offsets[rarest + 1]):
                row = holders.rows[position]
                if rows.weights[row] and _cell_of(rows, row, sets[index]) == cell:
                    seen[n_seen] = customers[row]
                    n_seen += tally[customers[row]] == 0
                    tally[customers[row]] += rows.weights[row]
                    total += rows.weights[row]
            n_customers[index] = min(n_customers[index], n_seen)
            for position in range(n_seen):
                share, tally[seen[position]] = tally[seen[position]] / total, 0
                if share > greatest_share or (share == greatest_share and seen[position] < heaviest[index]):
                    heaviest[index], greatest_share = seen[position], share


@kernel
def take_out_customers(rows: Rows, by_customer: Holders, sets: Ids, customers: Counts, cells: Counts) -> None:
    """Take all the baskets of one customer out of each set's table."""
    for index in range(len(sets)):
        for position in range(by_customer.offsets[customers[index]], by_customer.offsets[customers[index] + 1]):
            row = by_customer.rows[position]
            cells[index, _cell_of(rows, row, sets[index])] -= rows.weights[row]


@kernel
def sum_joint_values(rows: Rows, holders: Holders, values: Floats, pairs: Ids, out: Floats) -> None:
    """The money spent on each pair's two items in the baskets that hold both. `values` go by entry."""
    for index in range(len(pairs)):
        unit, partner, total = pairs[index, 0], pairs[index, 1], 0.0
        for position in range(holders.offsets[unit], holders.offsets[unit + 1]):
            row = holders.rows[position]
            entry = entry_of(rows, row, partner)
            if rows.items[entry] == partner:
                total += rows.weights[row] * (values[entry] + values[entry_of(rows, row, unit)])
        out[index] = total
