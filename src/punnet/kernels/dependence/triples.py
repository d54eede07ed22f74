"""List only the triples that could be dependent, whatever their joint count turns out to be.

A triple can pass its threshold only if the tables beside its own weigh at least `needed` = 2 / threshold.
The bounds here are ceilings on that weight, so skipping by them loses nothing.
"""

import math
from typing import NamedTuple

import numpy as np

from punnet.kernels.compile import inlined, inner, kernel
from punnet.kernels.dependence.pairs import Candidates, Items
from punnet.model.rows import Counts, Flags, Floats, Ids


class Edges(NamedTuple):
    """Rank r meets the commoner `partners[i]` in `joint[i]` baskets, for i in [offsets[r], offsets[r + 1])."""

    offsets: Counts
    partners: Ids
    joint: Floats


class Scratch(NamedTuple):
    """Each has a place for every rank."""

    tally: Floats
    """The unit's meetings with each rank. Zero before and after."""
    counts: Floats
    """Each rank's baskets. The fields below go by a partner's place among one item's leading edges."""
    with_unit: Floats
    alone: Floats
    possible: Flags
    positions: Ids


@inner
def _may_join(both: int, a: int, b: int, n: int, a_cap: int, b_cap: int, third_cap: int, needed: float) -> bool:
    """Whether a pair could be dependent with a third item of at most `third_cap` baskets.

    The third item meets the pair's items at most `a_cap` and `b_cap` times.
    """
    a_only, b_only, neither = a - both, b - both, n - a - b + both
    a_cap, b_cap, third_cap = min(a_cap, a_only), min(b_cap, b_only), min(third_cap, neither)
    up, down, up_total, down_total = 1.0, 1.0, 1.0, 1.0
    step = 0.0
    while up > up_total * 1e-18 or down > down_total * 1e-18:
        after = step + 1
        shared = (both - step) / (after * after)
        up *= shared * (a_cap - step) * (b_cap - step) * (neither - step)
        up /= (a_only - a_cap + after) * (b_only - b_cap + after)
        down *= shared * (a_only - step) * (b_only - step) * (third_cap - step)
        down /= after * (neither - third_cap + after)
        up_total, down_total, step = up_total + up, down_total + down, after
        if up_total >= needed or down_total >= needed:
            return True
    return False


@kernel
def screen_pairs(items: Items, pairs: Ids, joint: Counts, caps: Counts, needed: float, keep: Flags) -> None:
    """Flag the pairs that could be in a dependent triple.

    `caps`, shape (pairs, 2), comes from `cap_pairs` and limits the third item to rarer ones; with no rows,
    the third item may be any.
    """
    n = items.n_baskets
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        a_cap, b_cap, third_cap = (caps[pair, 0], caps[pair, 1], items.counts[a]) if len(caps) else (n, n, n)
        keep[pair] = _may_join(joint[pair], items.counts[a], items.counts[b], n, a_cap, b_cap, third_cap, needed)


@kernel
def cap_pairs(pairs: Ids, joint: Counts, most: Counts, caps: Counts) -> None:
    """For `pairs` by rising unit, how often each item meets any one item rarer than the unit. `most` starts at 0."""
    for pair in range(len(pairs) - 1, -1, -1):
        unit, partner = pairs[pair, 0], pairs[pair, 1]
        caps[pair, 0], caps[pair, 1] = most[unit], most[partner]
        most[partner] = max(most[partner], joint[pair])


@inlined
def _least_ratio(n_steps: float, log_needed: float) -> float:
    """The least first step that reaches the needed weight in `n_steps`, or a little less: n (needed^(1/n) - 1)."""
    root = 1 + log_needed / (n_steps * 1024)
    for _ in range(10):  # (1 + x / 1024)^1024 is just under e^x, and unlike that it can be vectorised.
        root *= root
    return max(n_steps * (root - 1) - 1e-12 * n_steps, log_needed)


@inlined
def _may_depend(ab: float, ac: float, bc: float, a: float, b: float, c: float, none: float, log_needed: float) -> bool:
    """Whether some joint count would pass. a, b, c and none are the cells as they are with a joint count of 0."""
    low, high = -min(0.0, a, b, c), min(ab, ac, bc, none)
    ratio = _least_ratio(high - low, log_needed)
    rising = (ab - low) * (ac - low) * (bc - low) * (none - low)
    falling = high * (a + high) * (b + high) * (c + high)
    return (high > low) & (
        (rising >= ratio * (low + 1) * (a + low + 1) * (b + low + 1) * (c + low + 1))
        | (falling >= ratio * (ab - high + 1) * (ac - high + 1) * (bc - high + 1) * (none - high + 1))
    )


@inlined
def _screen_thirds(
    leading: Edges, b: int, bc: float, b_rest: float, c_rest: float, neither: float, log_needed: float, scratch: Scratch
) -> int:
    """Put in `scratch.positions` the leading edges (b, a) that may complete the pair (c, b), and count them."""
    first, stop = leading.offsets[b], leading.offsets[b + 1]
    partners, joint = leading.partners[first:stop], leading.joint[first:]
    tally, counts, with_unit, alone, possible, positions = scratch
    for i in range(len(partners)):
        with_unit[i], alone[i] = tally[np.uint32(partners[i])], counts[np.uint32(partners[i])]
    for i in range(len(partners)):  # Apart from the others, and with no branch, so that it is vectorised.
        ab, ac = joint[i], with_unit[i]
        a_only = alone[i] - ab - ac
        possible[i] = _may_depend(ab, ac, bc, a_only, b_rest - ab, c_rest - ac, neither - a_only, log_needed)
    n_possible = 0
    for i in range(len(partners)):
        positions[np.uintp(n_possible)] = first + i
        n_possible += possible[i]
    return n_possible


@kernel
def list_triples(
    items: Items,
    edges: Edges,
    leading: Edges,
    units: Ids,
    start: int,
    stop: int,
    needed: float,
    scratch: Scratch,
    out: Candidates,
) -> int:
    """List the triples (c, b, a) whose pair (c, b) is one of `edges` [start, stop), and give their number.

    (c, a) is among `edges` too, whose `units` are given, and (b, a) among `leading`.
    """
    n_sets, edge, tally, log_needed = 0, start, scratch.tally, math.log(needed)
    while edge < stop:
        c = units[edge]
        for position in range(edges.offsets[c], edges.offsets[c + 1]):
            tally[edges.partners[position]] = edges.joint[position]
        while edge < min(stop, edges.offsets[c + 1]):
            b, bc = edges.partners[edge], edges.joint[edge]
            b_rest, c_rest = items.counts[b] - bc, items.counts[c] - bc
            neither = items.n_baskets - b_rest - c_rest - bc
            for i in range(_screen_thirds(leading, b, bc, b_rest, c_rest, neither, log_needed, scratch)):
                lead = np.uint32(scratch.positions[i])
                a, ab = np.uint32(leading.partners[lead]), leading.joint[lead]
                ac = tally[a]
                a_only = items.counts[a] - ab - ac
                triple, cells = out.sets[np.uintp(n_sets)], out.cells[np.uintp(n_sets)]
                triple[0], triple[1], triple[2] = c, b, a
                cells[0], cells[1], cells[2], cells[3] = neither - a_only, c_rest - ac, b_rest - ab, bc
                cells[4], cells[5], cells[6], cells[7] = a_only, ac, ab, 0
                n_sets += 1
            edge += 1
        for position in range(edges.offsets[c], edges.offsets[c + 1]):
            tally[edges.partners[position]] = 0
    return n_sets
