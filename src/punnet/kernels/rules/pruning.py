"""Which rules are essential or productive. Each kernel sets `kept[i]` for `rules[i]`."""

import numpy as np

from punnet.kernels.bits import lowest_bit, popcount
from punnet.kernels.compile import inner, kernel
from punnet.kernels.rules.index import Index, find, removable
from punnet.kernels.rules.proposing import ANTECEDENT, CONSEQUENT, MOVED, WHOLE, Terms, is_confident
from punnet.model.rows import Counts, Flags, Ids


@kernel
def mark_essential(index: Index, terms: Terms, best_superset: Counts, rules: Ids, kept: Flags) -> None:
    """A rule that is covered at all is covered by one with one more item in its consequent.

    That item comes either from outside the rule or from its antecedent.
    """
    offsets, items, counts, item_keys, keys, slots = index
    for i in range(len(rules)):
        whole, antecedent = rules[i, WHOLE], rules[i, ANTECEDENT]
        kept[i] = True
        if popcount(rules[i, MOVED]) == terms.max_consequent_size:
            continue
        wider = best_superset[whole]
        if wider and is_confident(wider, counts[antecedent], terms.min_confidence):
            kept[i] = False
            continue
        for entry in range(*removable(offsets, antecedent)):
            shorter = find(keys, slots, keys[antecedent] - item_keys[items[entry]])
            if is_confident(counts[whole], counts[shorter], terms.min_confidence):
                kept[i] = False
                break


@inner
def is_above(a: int, b: int, c: int, d: int) -> bool:
    """a / b > c / d, exactly. If the quotients round alike, unsigned products, which wrap, still subtract right."""
    gap = np.int64(np.uint64(a) * np.uint64(d) - np.uint64(c) * np.uint64(b))
    return bool(a / b > c / d or (a / b == c / d and gap > 0))


@kernel
def mark_productive(index: Index, n_baskets: int, rules: Ids, kept: Flags) -> None:
    """Try the antecedents one item shorter first: most rules that fail, fail against one of those."""
    offsets, items, counts, item_keys, keys, slots = index
    for i in range(len(rules)):
        whole, antecedent = rules[i, WHOLE], rules[i, ANTECEDENT]
        first, size = offsets[antecedent], offsets[antecedent + 1] - offsets[antecedent]
        productive = is_above(counts[whole], counts[antecedent], counts[rules[i, CONSEQUENT]], n_baskets)
        step, gone, gone_key = -size, 0, 0
        while productive and size > 1 and step < (1 << size) - 1:
            if step < 0:
                key, is_new = item_keys[items[first + size + step]], True
            else:  # A Gray code goes through the items to leave out, changing one at a time.
                position = lowest_bit(step + 1)
                gone ^= 1 << position
                gone_key += item_keys[items[first + position]] * (1 if gone >> position & 1 else -1)
                key, is_new = gone_key, 1 < popcount(gone) < size
            if is_new:
                both = counts[find(keys, slots, keys[whole] - key)]
                simpler = counts[find(keys, slots, keys[antecedent] - key)]
                productive = is_above(counts[whole], counts[antecedent], both, simpler)
            step += 1
        kept[i] = productive
