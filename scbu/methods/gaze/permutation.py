"""Two-sided permutation tests of a difference in means, for many measures at once."""

from collections.abc import Iterator
from itertools import combinations, islice
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scbu.training.metrics import Floats

_CELLS = 100_000
"""Of a batch, so that it stays in the processor's cache."""


class PValues(NamedTuple):
    """A p-value per measure."""

    p: Floats
    exact: bool
    least: float
    """The smallest that this many children and permutations can give."""


def permutation_test(values: Floats, first: NDArray[np.bool_], permutations: int, seed: int) -> PValues:
    """`values` has a row per child, and `first` marks one group. As in SciPy, p is twice the smaller tail.

    The difference in means rises with the first group's sum. So a batch of regroupings is a matrix of 0s and 1s,
    and one product with it gives that sum for every measure.
    """
    children, size = len(first), int(first.sum())
    exact = (ways := comb(children, size)) <= permutations
    batch = max(_CELLS // max(*values.shape), 1)
    regroupings = _all(children, size, batch) if exact else _drawn(first, permutations, batch, seed)
    # Sums that differ only by rounding are ties, and rare transitions tie all the time.
    observed, slack = first @ values, 1e-12 * np.abs(values).sum(axis=0)
    tails = np.zeros((2, values.shape[1]))
    for members in regroupings:
        sums = members @ values
        tails[0] += (sums <= observed + slack).sum(axis=0, dtype=np.int32)
        tails[1] += (sums >= observed - slack).sum(axis=0, dtype=np.int32)
    # The real grouping counts as one of the draws, so that p is never 0.
    smaller = tails.min(axis=0) / ways if exact else (tails.min(axis=0) + 1) / (permutations + 1)
    return PValues(np.minimum(2 * smaller, 1), exact, 2 / (ways if exact else permutations + 1))


def _drawn(first: NDArray[np.bool_], permutations: int, batch: int, seed: int) -> Iterator[Floats]:
    chance, members = np.random.default_rng(seed), np.tile(first.astype(float), (batch, 1))
    for done in range(0, permutations, batch):
        yield chance.permuted(members, axis=1, out=members)[: permutations - done]


def _all(children: int, size: int, batch: int) -> Iterator[Floats]:
    ways = combinations(range(children), size)
    while chosen := list(islice(ways, batch)):
        members = np.zeros((len(chosen), children))
        np.put_along_axis(members, np.array(chosen), 1, axis=1)
        yield members
