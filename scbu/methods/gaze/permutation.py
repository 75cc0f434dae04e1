"""Two-sided permutation tests of a difference in means, for many measures at once."""

from collections.abc import Iterator
from itertools import combinations, islice
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scbu.methods.training.metrics import Floats

_BATCH = 255
"""Regroupings whose sums stay in the processor's cache, and whose count fits in a byte."""
_BATCHES_DRAWN = 32
_SHORT_SUM = 200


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
    regroupings = _all(children, size) if exact else _drawn(children, size, permutations, seed)
    # Single precision is twice as fast. Over short sums about the median, its error is far below that of sampling.
    precision = np.float64 if exact or children > _SHORT_SUM else np.float32
    centred = (values - np.median(values, axis=0)).astype(precision)
    # Sums that differ only by rounding are ties, and rare transitions tie all the time.
    rounding = children * np.finfo(precision).eps * np.abs(centred) + 1e-11 * np.abs(values)
    observed, slack = first @ centred, rounding.sum(axis=0).astype(precision)
    tails = np.zeros((2, values.shape[1]), np.int64)
    for members in regroupings:
        sums = members.astype(precision) @ centred
        for tail, beyond in zip(tails, (sums <= observed + slack, sums >= observed - slack), strict=True):
            tail += beyond.view(np.uint8).sum(axis=0, dtype=np.uint8)
    # The real grouping counts as one of the draws, so that p is never 0.
    smaller = tails.min(axis=0) / ways if exact else (tails.min(axis=0) + 1) / (permutations + 1)
    return PValues(np.minimum(2 * smaller, 1), exact, 2 / (ways if exact else permutations + 1))


def _drawn(children: int, size: int, permutations: int, seed: int) -> Iterator[NDArray[np.bool_]]:
    """Each child in turn joins with the chance of places left over children left, which needs no shuffling."""
    chance, block = np.random.default_rng(seed), _BATCH * _BATCHES_DRAWN
    for done in range(0, permutations, block):
        count = min(block, permutations - done)
        members, places = np.empty((children, count), bool), np.full(count, size, np.float32)
        for child in range(children):
            members[child] = chance.random(count, np.float32) * (children - child) < places
            places -= members[child]
        yield from (members[:, at : at + _BATCH].T for at in range(0, count, _BATCH))


def _all(children: int, size: int) -> Iterator[NDArray[np.bool_]]:
    ways = combinations(range(children), size)
    while chosen := list(islice(ways, _BATCH)):
        members = np.zeros((len(chosen), children), bool)
        np.put_along_axis(members, np.array(chosen), True, axis=1)
        yield members
