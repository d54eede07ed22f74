"""Split each itemset into the rules that pass the thresholds."""

from typing import NamedTuple

from punnet.kernels.bits import lowest_bit
from punnet.kernels.compile import inner, kernel
from punnet.kernels.rules.index import Index, find
from punnet.model.rows import Counts, Flags, Ids

# A rule is four integers: the numbers of three sets, and a bit for each of the first's items in the last.
WHOLE, ANTECEDENT, CONSEQUENT, MOVED = range(4)

_LOOKUPS_A_CALL = 1 << 22


class Terms(NamedTuple):
    """Which rules to propose. Arrays go by item id."""

    n_baskets: int
    min_confidence: float
    min_lift: float
    min_size: int
    max_size: int
    max_consequent_size: int
    all_needs: int
    needs: Counts
    may_lead: Flags
    """Allowed in an antecedent."""
    may_follow: Flags
    """Allowed in a consequent."""


@inner
def is_confident(count: int, antecedent_count: int, min_confidence: float) -> bool:
    return count / antecedent_count >= min_confidence


@kernel
def propose(index: Index, terms: Terms, start: int, stop: int, rules: Ids) -> tuple[int, int]:
    """Write the rules of the sets from `start` on, until `stop`, or until `rules` is full or time is up.

    Returns the first set not done, and the number of rules. Moving an item to the consequent can only lower
    the confidence, so consequents grow depth first, from the last item down, while they stay confident.
    """
    offsets, items, counts, item_keys, keys, slots = index
    needs, may_lead, may_follow = terms.needs, terms.may_lead, terms.may_follow
    n_rules = n_lookups = 0
    for whole in range(start, stop):
        first, size = offsets[whole], offsets[whole + 1] - offsets[whole]
        if not terms.min_size <= size <= terms.max_size:
            continue
        may_move = must_move = met = 0
        for position in range(size):
            may_move |= may_follow[items[first + position]] << position
            must_move |= (not may_lead[items[first + position]]) << position
            met |= needs[items[first + position]]
        if met != terms.all_needs or must_move & ~may_move:
            continue
        n_before, count, key = n_rules, counts[whole], keys[whole]
        spare, moved, position = min(terms.max_consequent_size, size - 1), 0, size - 1
        while position >= 0 or moved:
            if position < 0 or spare == 0 or (must_move & ~moved) >> (position + 1):
                if not moved:
                    break
                position = lowest_bit(moved)
                moved, spare, key = moved & (moved - 1), spare + 1, key + item_keys[items[first + position]]
            elif may_move >> position & 1:
                n_lookups += 1
                antecedent = find(keys, slots, key - item_keys[items[first + position]])
                if is_confident(count, counts[antecedent], terms.min_confidence):
                    moved, spare, key = moved | 1 << position, spare - 1, keys[antecedent]
                    consequent = find(keys, slots, keys[whole] - key)
                    if n_rules == len(rules):
                        return whole, n_before
                    rules[n_rules, WHOLE], rules[n_rules, ANTECEDENT] = whole, antecedent
                    rules[n_rules, CONSEQUENT], rules[n_rules, MOVED] = consequent, moved
                    n_rules += not must_move & ~moved and (
                        terms.min_lift == 0
                        or float(count) * terms.n_baskets / (float(counts[antecedent]) * counts[consequent])
                        >= terms.min_lift
                    )
            position -= 1
        if n_lookups > _LOOKUPS_A_CALL:
            return whole + 1, n_rules
    return stop, n_rules
