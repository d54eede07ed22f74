"""Simulations for `compare`, `target` and `customer`. Each counts false findings, or looks for a planted one."""

from functools import cache
from typing import Any

import numpy as np
import polars as pl
from numpy.random import Generator

import punnet as pn
from benchmarks import datasets, simulations
from benchmarks.scratch import public


def between_random_halves(data: str, random: Generator) -> int:
    baskets = datasets.matrix(data)
    is_old = random.random(baskets.shape[0]) < 0.5
    return len(pn.compare(baskets[is_old], baskets[~is_old]))


def between_small_and_large_baskets(random: Generator, **options: Any) -> int:
    """Groceries dealt into two periods, the later of which gets most of the large baskets."""
    baskets = datasets.matrix("groceries")
    sizes = np.diff(baskets.indptr)
    is_new = random.random(len(sizes)) < sizes / (sizes + 3)
    return len(pn.compare(baskets[~is_new], baskets[is_new], **options))


def between_appetites(random: Generator) -> int:
    """Unrelated items, whose baskets grow by half and vary more."""
    shape = (simulations.N_BASKETS, 1)
    old, new = (simulations.independent(random, random.gamma(k, mean / k, shape)) for k, mean in ((4, 1), (2, 1.5)))
    return len(pn.compare(old, new))


def finds_a_change(random: Generator, new_lift: float) -> bool:
    old, new = (
        np.column_stack([simulations.pair(random, lift), simulations.independent(random)]) for lift in (1, new_lift)
    )
    return [0, 1] in pn.compare(old, new).to_polars()["items"].to_list()


@cache
def _titanic() -> pl.DataFrame:
    return pl.read_csv(public("tables/titanic.csv"))


def with_a_shuffled_target(random: Generator) -> int:
    shuffled = _titanic().with_columns(Survived=random.permutation(_titanic()["Survived"].to_numpy()))
    return len(pn.dependencies(shuffled, target="Survived"))


def finds_an_interaction(random: Generator, extra_risk: float) -> bool:
    """Two of twelve yes-or-no answers each double the odds of an outcome, and together add `extra_risk`."""
    answers = random.random((simulations.N_BASKETS, 12)) < 0.4
    odds = 0.2 * 2.0 ** answers[:, :2].sum(1)
    outcome = random.random(len(odds)) < odds / (1 + odds) + extra_risk * answers[:, :2].all(1)
    table = pl.DataFrame(answers).with_columns(outcome=outcome)
    found = pn.dependencies(table, target="outcome").to_polars()["items"].to_list()
    return ["column_0", "column_1", "outcome"] in [[item.split("=")[0] for item in items] for items in found]


def _loyal_shoppers(random: Generator, n_items: int) -> pl.DataFrame:
    """250 shoppers make 20 visits, and at each buy any of their 5 favourites with a chance of a half.

    Favourites are drawn independently, and so is one more item a visit. Shoppers are the only link between items.
    """
    n_shoppers, n_visits = 250, 20
    shoppers = np.repeat(np.arange(n_shoppers), n_visits)
    favourites = random.integers(n_items, size=(n_shoppers, 5))[shoppers]
    visits, places = np.nonzero(random.random(favourites.shape) < 0.5)
    items = np.concatenate([favourites[visits, places], random.integers(n_items, size=len(shoppers))])
    visits = np.concatenate([visits, np.arange(len(shoppers))])
    return pl.DataFrame({"visit": visits, "shopper": shoppers[visits], "item": items})


def _shoppers_findings(lines: pl.DataFrame, **options: Any) -> pl.DataFrame:
    return pn.dependencies(pn.read(lines, basket="visit", item="item", customer="shopper"), **options).to_polars()


def among_loyal_shoppers(random: Generator, n_items: int, **options: Any) -> int:
    return _shoppers_findings(_loyal_shoppers(random, n_items), **options).height


def between_loyal_shoppers(random: Generator, n_items: int) -> int:
    """Each period has other shoppers, and so other favourites."""
    lines = (_loyal_shoppers(random, n_items) for _ in range(2))
    return len(pn.compare(*(pn.read(own, basket="visit", item="item", customer="shopper") for own in lines)))


def finds_a_shared_habit(random: Generator, n_visits: int) -> bool:
    """Among loyal shoppers, two further items are bought together on some visits by anyone."""
    lines = _loyal_shoppers(random, 2000)
    visits = lines.unique("visit", maintain_order=True).sample(n_visits, seed=int(random.integers(1 << 30)))
    planted = [visits.with_columns(item=pl.lit(item, pl.Int64)) for item in (-2, -1)]
    return [-2, -1] in _shoppers_findings(pl.concat([lines, *planted]))["items"].to_list()
