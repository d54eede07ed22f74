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
    keys, slots, counts = index.keys, index.slots, index.counts
    n_rules = n_lookups = 0
    for whole in range(start, stop):
        items = index.items[index.offsets[whole] : index.offsets[whole + 1]]
        if not terms.min_size <= len(items) <= terms.max_size:
            continue
        may_move = must_move = met = 0
        for position in range(len(items)):
            may_move |= terms.may_follow[items[position]] << position
            must_move |= (not terms.may_lead[items[position]]) << position
            met |= terms.needs[items[position]]
        if met != terms.all_needs or must_move & ~may_move:
            continue
        n_before, count, key = n_rules, counts[whole], keys[whole]
        spare, moved, position = min(terms.max_consequent_size, len(items) - 1), 0, len(items) - 1
        while position >= 0 or moved:
            if position < 0 or spare == 0 or (must_move & ~moved) >> (position + 1):
                if not moved:
                    break
                position = lowest_bit(moved)
                moved, spare, key = moved & (moved - 1), spare + 1, key + index.item_keys[items[position]]
            elif may_move >> position & 1:
                n_lookups += 1
                antecedent = find(keys, slots, key - index.item_keys[items[position]])
                if is_confident(count, counts[antecedent], terms.min_confidence):
                    moved, spare, key = moved | 1 << position, spare - 1, keys[antecedent]
                    consequent = find(keys, slots, keys[whole] - key)
                    if n_rules == len(rules):
                        return whole, n_before
                    rule = rules[n_rules]
                    rule[WHOLE], rule[ANTECEDENT] = whole, antecedent
                    rule[CONSEQUENT], rule[MOVED] = consequent, moved
                    n_rules += not must_move & ~moved and (
                        terms.min_lift == 0
                        or float(count) * terms.n_baskets / (float(counts[antecedent]) * counts[consequent])
                        >= terms.min_lift
                    )
            position -= 1
        if n_lookups > _LOOKUPS_A_CALL:
            return whole + 1, n_rules
    return stop, n_rules
