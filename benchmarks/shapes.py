"""Synthetic inputs of shapes that the kernels were not tuned to, as Parquet order lines."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

import punnet as pn
from benchmarks.scratch import kept


def shop(n_baskets: int) -> Path:
    return kept(f"synthetic shop {n_baskets}.csv", lambda path: pn.generate(baskets=n_baskets).write_csv(path))


def _one_huge_basket() -> pl.DataFrame:
    small = pn.generate("quest", baskets=100_000, items=10_000, basket_size=5)
    return pl.concat([small, pl.DataFrame({"basket": 0, "item": range(1, 5_001)}, schema=small.schema)])


def _million_items() -> pl.DataFrame:
    """Every item once, and four more lines for each from a long-tailed popularity."""
    random, n = np.random.default_rng(0), 1_000_000
    items = np.concatenate([np.arange(n), random.zipf(1.1, 4 * n) % n])
    return pl.DataFrame({"basket": random.integers(n, size=len(items)), "item": items}).sort("basket")


def _images() -> pl.DataFrame:
    """60,000 pictures of 28 x 28: ten shapes of six blots, each blot shaken by about a pixel."""
    random, n = np.random.default_rng(0), 60_000
    centres = random.uniform(6, 22, (10, 6, 2))[random.integers(10, size=n)] + random.normal(0, 1.2, (n, 6, 2))
    inked = np.zeros((n, 28, 28), np.bool_)
    for blot in range(6):
        across, down = ((np.arange(28) - centres[:, blot, axis, None]) ** 2 for axis in (0, 1))
        inked |= across[:, :, None] + down[:, None, :] < 8
    return pl.DataFrame(np.nonzero(inked.reshape(n, -1)), schema=["basket", "item"])


SHAPES: dict[str, Callable[[], pl.DataFrame]] = {
    "one basket of 5,000 items": _one_huge_basket,
    "a million items": _million_items,
    "20 million baskets": lambda: pn.generate("quest", baskets=20_000_000, basket_size=4, pattern_size=2),
    "binarised images": _images,
}


def shaped(name: str) -> Path:
    return kept(f"synthetic {name}.parquet", lambda path: SHAPES[name]().write_parquet(path))
