"""A year of order lines from a synthetic shop, in which nothing depends on anything but what is planted."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from punnet import progress
from punnet.errors import PunnetError
from punnet.generating.catalogue import COMPLEMENTS, SUBSTITUTES, THREE_WAY, products
from punnet.model.query import check_whole
from punnet.model.rows import Flags, Floats

MOST_BASKETS = 5_000_000

_BLOCK_BASKETS = 1 << 15
_APPETITE_SHAPE = 3
_THREE_WAY_STRENGTH = 0.85
_BASKETS_A_CUSTOMER = 12
_FIRST_DAY, _DAYS = np.datetime64("2025-01-01"), 365


@dataclass(frozen=True)
class Shop:
    baskets: int = 20_000

    def __post_init__(self) -> None:
        check_whole("baskets", self.baskets, least=1)
        if self.baskets > MOST_BASKETS:
            raise PunnetError(f'The shop has at most {MOST_BASKETS:,} `baskets`; `kind="quest"` goes further.')

    def lines(self, seed: int) -> pl.DataFrame:
        random, catalogue = np.random.default_rng(seed), products()
        visits = self._draw_visits(random)
        frames, done = [], 0
        with progress.task("Generating the synthetic shop", self.baskets) as advance:
            while done < self.baskets:
                held = _draw_baskets(random, catalogue, min(_BLOCK_BASKETS, self.baskets - done))
                baskets, items = np.nonzero(held)
                quantities = pl.Series("quantity", random.geometric(0.75, len(items)))
                frames.append(visits[done + baskets].hstack(catalogue[items]).with_columns(quantities))
                done += len(held)
                advance(len(held))
        columns = ["basket", "date", "customer", "item", "aisle", "department", "quantity", "price"]
        return pl.concat(frames).select(columns)

    def _draw_visits(self, random: np.random.Generator) -> pl.DataFrame:
        """Each basket's number, day and customer. Some customers come more often than others."""
        loyalty = random.gamma(2, size=1 + self.baskets // _BASKETS_A_CUSTOMER)
        return pl.DataFrame(
            {
                "basket": np.arange(1, self.baskets + 1),
                "date": _FIRST_DAY + np.sort(random.integers(_DAYS, size=self.baskets)),
                "customer": 1 + random.choice(len(loyalty), self.baskets, p=loyalty / loyalty.sum()),
            }
        )


def _draw_baskets(random: np.random.Generator, catalogue: pl.DataFrame, n_shoppers: int) -> Flags:
    """Which products each shopper buys, without the shoppers who buy nothing."""
    shares = catalogue["share"].to_numpy()
    column = {item: index for index, item in enumerate(catalogue["item"])}
    # Some trips are big and some small, which makes every pair look related unless size is controlled.
    appetites = random.gamma(_APPETITE_SHAPE, 1 / _APPETITE_SHAPE, (n_shoppers, 1))
    held: Flags = random.exponential(size=(n_shoppers, len(shares))) < appetites * shares

    for (first, second), chance in COMPLEMENTS.items():
        held[:, column[second]] |= held[:, column[first]] & (random.random(n_shoppers) < chance)
    for (first, second), chance in SUBSTITUTES.items():
        both = held[:, column[first]] & held[:, column[second]]
        choosers = np.flatnonzero(both & (random.random(n_shoppers) < chance))
        held[choosers, random.choice([column[first], column[second]], len(choosers))] = False
    three = [column[item] for item in THREE_WAY]
    held[:, three] = _draw_three_way(random, shares[three], n_shoppers)
    return held.compress(held.any(axis=1), axis=0)


def _draw_three_way(random: np.random.Generator, shares: Floats, n_shoppers: int) -> Flags:
    """Three items that interact. Moving weight from the even cells to the odd ones changes no pair."""
    cells = (np.arange(8)[:, None] >> np.arange(3) & 1).astype(np.bool_)
    independent = np.where(cells, shares, 1 - shares).prod(axis=1)
    odd = cells.sum(axis=1) % 2 == 1
    moved = _THREE_WAY_STRENGTH * independent[~odd].min()
    return random.choice(cells, n_shoppers, p=independent + np.where(odd, moved, -moved))
