from functools import cache

import numpy as np
import polars as pl
import pytest

import punnet as pn
from tests.taxonomy import naive


def planted(seed):
    """Baskets in which some classes and some items go together or keep apart."""
    rng = np.random.default_rng(seed)
    paths = naive.random_paths(rng, 14, unbalanced=seed % 2)
    nodes = naive.chosen_nodes([list(paths)], paths, "all")
    chances = np.full((600, len(paths)), 0.12)
    for _ in range(4):
        in_the_mood = rng.random(len(chances)) < 0.3
        for at, factor in zip(rng.choice(len(nodes), 2), (5, rng.choice([5, 0.05])), strict=True):
            under = [naive.is_under(path, nodes[at]) for path in paths.values()]
            chances[np.ix_(in_the_mood, under)] *= factor
    held = rng.random(chances.shape) < np.minimum(chances, 0.9)
    return [[item for item, there in zip(paths, row, strict=True) if there] for row in held], paths


class Definition:
    """Inheritance as it is defined, one pair at a time."""

    def __init__(self, lists, paths, by_size, log_threshold):
        self.nodes = naive.chosen_nodes(lists, paths, "all")
        every = {path[:depth] for path in paths.values() for depth in (1, 2, 3)}
        self.leaves = {x: np.array([naive.leaves_under(basket, paths, x) for basket in lists]) for x in every}
        self.sizes = np.array([len(basket) for basket in lists])
        self.by_size, self.log_threshold = by_size, log_threshold
        self.test = cache(self._test)

    def _test(self, x, y, binned, anchored):
        counts = self.leaves[binned] if not anchored else (self.sizes - self.leaves[binned]) * self.by_size
        strata = [naive.size_bin(int(count)) for count in counts]
        log_p, sign = naive.stratified(self.leaves[x] > 0, self.leaves[y] > 0, strata)
        return log_p, sign * (log_p <= self.log_threshold)

    def ancestors(self, x):
        return [node for node in self.nodes if naive.is_under(x, node) and node != x]

    def reached(self, pair, sign):
        for x, y in (pair, pair[::-1]):
            for parent in self.ancestors(x)[-1:]:
                if not naive.is_under(y, parent) and self.test(x, y, parent, False)[1] != sign:
                    yield parent, y
                    yield from self.reached((parent, y), sign)

    def height(self, pair, sign):
        """Least for the best source; None unless the pair is dependent with this sign."""
        runs = [self.test(*sorted(pair), anchor, True) for anchor in pair]
        if all(found == sign for _, found in runs):
            return sum(len(self.ancestors(x)) for x in pair), max(runs)[0]
        return None


@pytest.mark.parametrize("control", ["none", "size"])
@pytest.mark.parametrize("level", ["all", "item", 2])
def test_sources_match_the_definition(level, control):
    n_inherited = n_own = 0
    for seed in range(4):
        lists, paths = planted(seed)
        taxonomy = naive.taxonomy_of(paths, seed % 2)
        found = pn.dependencies(lists, taxonomy=taxonomy, level=level, control=control, max_size=2)
        definition = Definition(lists, paths, control == "size", found.parameters["log_pair_threshold"])
        path = naive.path_of(found)
        for items, direction, source in found.to_polars().select("items", "direction", "inherited_from").rows():
            sign = 1 if direction == "positive" else -1
            reached = definition.reached(tuple(map(path.get, items)), sign)
            heights = {pair: height for pair in reached if (height := definition.height(pair, sign))}
            assert (source is not None) == bool(heights)
            if heights:
                best = [pair for pair in heights if heights[pair] == pytest.approx(min(heights.values()))]
                assert any(ends_match(source, pair) or ends_match(source, pair[::-1]) for pair in best)
            n_inherited += bool(heights)
            n_own += not heights
    assert n_inherited > 0
    assert n_own > 0


def ends_match(labels, paths):
    return all(f" > {' > '.join(path)}".endswith(f" > {label}") for label, path in zip(labels, paths, strict=True))


def test_selecting_rows_changes_no_source():
    lists, paths = planted(0)
    options = {"taxonomy": naive.taxonomy_of(paths, False), "level": "all"}
    every = pn.dependencies(lists, **options).to_polars()
    heirs = every.drop_nulls("inherited_from")["items"].explode()
    item = next(name for name in heirs if name in paths)
    some = pn.dependencies(lists, containing=item, threads=1, **options).to_polars()
    assert some.equals(every.filter(pl.col("items").list.contains(item)))
    assert some["inherited_from"].count() > 0
