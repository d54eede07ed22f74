"""`generate`: seeded synthetic order lines."""

from typing import Any

import polars as pl

from punnet.errors import PunnetError
from punnet.generating.quest import Quest
from punnet.generating.shop import Shop
from punnet.model.query import check_choice, check_whole
from punnet.workers import check_threads_alive


def generate(
    kind: str = "shop",
    *,
    baskets: int | None = None,
    items: int | None = None,
    basket_size: float | None = None,
    patterns: int | None = None,
    pattern_size: float | None = None,
    seed: int = 0,
) -> pl.DataFrame:
    """Synthetic order lines, to be read with `read(lines, basket="basket", item="item")`.

    Args:
        kind: "shop" is a made-up grocer with planted complements, substitutes and a three-way dependence;
            it also has the columns aisle, department, date, customer, quantity and price.
            "quest" is numbered items in the manner of IBM's Quest generator, for trials at scale.
        baskets: How many baskets: by default 20,000 for the shop and 100,000 for Quest.
        items: Quest only: how many items there are to draw from (1,000).
        basket_size: Quest only: the mean number of items drawn for a basket (20).
        patterns: Quest only: how many sets of items tend to be bought together (twice `items`).
        pattern_size: Quest only: the mean size of those sets (4).
        seed: The same seed and options give the same lines.
    """
    check_choice("kind", str(kind), ("shop", "quest"))
    if seed is None:
        raise PunnetError("`seed` must be a whole number: synthetic data is always reproducible.")
    check_whole("seed", seed, least=0)
    shape = {"items": items, "basket_size": basket_size, "patterns": patterns, "pattern_size": pattern_size}
    given: dict[str, Any] = {option: value for option, value in shape.items() if value is not None}
    if given and kind != "quest":
        raise PunnetError(f'The shop has fixed products: `{next(iter(given))}` needs `kind="quest"`.')
    if baskets is not None:
        given["baskets"] = baskets
    check_threads_alive()
    return (Quest if kind == "quest" else Shop)(**given).lines(seed)
