"""Sum a unit's baskets by partner and strata: all that the tests of its pairs need of them."""

from punnet.kernels.compile import kernel
from punnet.kernels.dependence.margins import Strata, entry_of
from punnet.kernels.ranking import Holders
from punnet.model.rows import Counts, Ids, Rows

KEYS = ("unit", "partner", "home", "with_unit", "with_partner")


@kernel
def sum_pairs(
    rows: Rows,
    holders: Holders,
    strata: Strata,
    start: int,
    stop: int,
    latest: Counts,
    keys: Ids,
    sums: Counts,
) -> int:
    """List sums for units [start, stop), with a row of `keys` for each of `KEYS`, and give their number.

    A basket joins its partner's `latest` sum if the strata agree, so rows sorted by stratum give few sums.
    `latest` has a place for each rank, and starts at -1.
    """
    n_sums = 0
    for unit in range(start, stop):
        first = n_sums
        for position in range(holders.offsets[unit], holders.offsets[unit + 1]):
            row = holders.rows[position]
            own = entry_of(rows, row, unit)
            home, with_unit = strata.home[row], strata.moved[own]
            for entry in range(rows.offsets[row], own):
                partner, with_partner = rows.items[entry], strata.moved[entry]
                at = latest[partner]
                if at < first or keys[2, at] != home or keys[3, at] != with_unit or keys[4, at] != with_partner:
                    at = latest[partner] = n_sums
                    keys[0, at], keys[1, at], keys[2, at] = unit, partner, home
                    keys[3, at], keys[4, at], sums[at] = with_unit, with_partner, 0
                    n_sums += 1
                sums[at] += rows.weights[row]
    return n_sums
