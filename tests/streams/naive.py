"""Jotwani's Figure 2 as printed, and ways to read a stream's counts back for comparing."""

from collections import Counter
from itertools import combinations

import polars as pl

from punnet import Taxonomy
from punnet.model.scope import Scope

ROOT = "(root)"


def figure_2(baskets, members):
    """For each set of `members`, the baskets that touch all of it. A member is a name with its items."""
    names, counts = list(members), Counter()
    for basket in baskets:
        bitmap = sum(1 << bit for bit, name in enumerate(names) if members[name] & set(basket))
        subset = bitmap
        while subset:
            counts[frozenset(name for bit, name in enumerate(names) if subset >> bit & 1)] += 1
            subset = (subset - 1) & bitmap
    return counts


def patterns(baskets):
    """A group's rows as sets of names, with their weights."""
    names, (offsets, items, weights) = baskets.labels.names.to_list(), baskets.rows
    found = Counter()
    for row, weight in enumerate(weights.tolist()):
        found[frozenset(names[item] for item in items[offsets[row] : offsets[row + 1]])] += weight
    return dict(found)


def subset_counts(baskets):
    counts = Counter()
    for pattern, weight in patterns(baskets).items():
        for size in range(1, len(pattern) + 1):
            for subset in combinations(pattern, size):
                counts[frozenset(subset)] += weight
    return {subset: count for subset, count in counts.items() if count}


def contents(stream, **scope):
    """Everything that a stream has counted, in a form that compares equal when the counts do."""
    return {name: patterns(baskets) for name, baskets in stream.groups(Scope(**scope))}


def group(stream, name, **scope):
    return stream.groups(Scope(within=name, **scope))[0][1]


def shop(widths=(3, 20, 2)):
    """A taxonomy with a department of each width, two items an aisle; and the members of each class."""
    rows = [(f"d{d}", f"a{d}.{a}", f"i{d}.{a}.{i}") for d, n in enumerate(widths) for a in range(n) for i in "xy"]
    classes = {}
    for department, aisle, item in rows:
        for parent, child in ((ROOT, department), (department, aisle), (aisle, item)):
            classes.setdefault(parent, {}).setdefault(child, set()).add(item)
    frame = pl.DataFrame(rows, ["department", "aisle", "sku"], orient="row")
    return Taxonomy.read(frame, item="sku", levels=["department", "aisle"]), classes


def random_baskets(random, items, n_baskets, most=6):
    return [random.sample(items, random.randint(0, most)) for _ in range(n_baskets)]


def order_lines(random, items, n_baskets, first=0):
    """Lines of text "order,day,sku,price", each order's adjacent, with keys in no order."""
    keys = random.sample(range(first, first + 3 * n_baskets), n_baskets)
    return [
        f"{key},2024-01-{1 + key % 28:02},{item},{random.randint(1, 12)}\n"
        for key in keys
        for item in random.choices(items, k=random.randint(1, 5))
    ]


HEADER = "order,day,sku,price\n"
ORDERS = {"basket": "order", "item": "sku", "time": "day", "period": "week", "having": "sum(price) >= 9"}
