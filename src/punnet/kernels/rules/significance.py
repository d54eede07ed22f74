"""Which rules are significant."""

from punnet.kernels.compile import inner, kernel
from punnet.kernels.dependence.exact import log_upper_tail
from punnet.kernels.rules.index import Index, find, removable
from punnet.kernels.rules.proposing import ANTECEDENT, CONSEQUENT, WHOLE
from punnet.kernels.rules.pruning import is_above
from punnet.model.rows import Flags, Floats, Ids


@inner
def _passes(both: int, a_count: int, b_count: int, n: int, log_threshold: float) -> bool:
    return is_above(both, a_count, b_count, n) and log_upper_tail(both, a_count, b_count, n) <= log_threshold


@kernel
def mark_significant(index: Index, n_baskets: int, log_thresholds: Floats, rules: Ids, kept: Flags) -> None:
    """Test each item of the antecedent against the consequent, among the baskets that hold the other items.

    Then test the whole antecedent. `log_thresholds` goes by the number of items in the rule.
    """
    offsets, items, counts, item_keys, keys, slots = index
    for i in range(len(rules)):
        whole, antecedent = rules[i, WHOLE], rules[i, ANTECEDENT]
        size = offsets[whole + 1] - offsets[whole]
        log_threshold, significant = log_thresholds[size], True
        for entry in range(*removable(offsets, antecedent)):
            both = counts[find(keys, slots, keys[whole] - item_keys[items[entry]])]
            others = counts[find(keys, slots, keys[antecedent] - item_keys[items[entry]])]
            significant = significant and _passes(counts[whole], counts[antecedent], both, others, log_threshold)
        kept[i] = significant and _passes(
            counts[whole], counts[antecedent], counts[rules[i, CONSEQUENT]], n_baskets, log_threshold
        )
