"""Random baskets whose truth is known, as boolean matrices with one row a basket."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import sparse

N_BASKETS, N_ITEMS = 5_000, 60
_TRADING_ROUNDS = 30


def independent(random: Generator, appetites: NDArray[np.float64] | float = 1) -> NDArray[np.bool_]:
    """Items from rare to common, unrelated but through each basket's appetite."""
    rates = np.geomspace(0.003, 0.4, N_ITEMS)
    return random.exponential(size=(N_BASKETS, N_ITEMS)) < appetites * rates


def hidden_size_factor(random: Generator) -> NDArray[np.bool_]:
    return independent(random, random.gamma(2, 1 / 2, (N_BASKETS, 1)))


def shuffled(random: Generator, baskets: sparse.csr_matrix) -> sparse.csr_matrix:
    """The same basket sizes and item counts, and nothing else, by rounds of Curveball trades.

    In a round the baskets pair off, and each pair deals out anew the items that it does not share.
    """
    n_baskets, n_items = baskets.shape
    owners, items = np.repeat(np.arange(n_baskets), np.diff(baskets.indptr)), baskets.indices.copy()
    for _ in range(_TRADING_ROUNDS):
        pairs = (random.permutation(n_baskets) // 2)[owners]
        _, kinds, holders = np.unique(pairs * n_items + items, return_inverse=True, return_counts=True)
        traded = np.flatnonzero(holders[kinds] == 1)
        dealt = traded[np.argsort(pairs[traded] + random.random(len(traded)))]
        items[traded[np.argsort(pairs[traded], kind="stable")]] = items[dealt]
    return sparse.csr_matrix((np.ones(len(items), np.bool_), (owners, items)), baskets.shape)


def pair(random: Generator, lift: float, share: float = 0.1) -> NDArray[np.bool_]:
    """Two items, each in `share` of the baskets, that meet `lift` times as often as by chance."""
    both = lift * share**2
    cells = random.choice(4, N_BASKETS, p=[1 - 2 * share + both, share - both, share - both, both])
    return np.column_stack([cells & 1, cells >> 1]).astype(np.bool_)


def parity(random: Generator, size: int, strength: float) -> NDArray[np.bool_]:
    """Coin flips, of which the last is the parity of the others in a share `strength` of the baskets."""
    flips = random.random((N_BASKETS, size)) < 0.5
    bound = random.random(N_BASKETS) < strength
    flips[bound, -1] = flips[bound, :-1].sum(axis=1) % 2
    return flips
