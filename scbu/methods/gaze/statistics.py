"""The permutation tests between the groups, and what a reader should know before trusting them."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import ttest_ind

from scbu.methods.gaze import areas
from scbu.methods.gaze.cohort import LABELS, GazeChild, is_asd, listed, smallest_group
from scbu.methods.gaze.reading import HEAD, seconds_dropped
from scbu.methods.gaze.records import GazeOptions, Group, GroupTest
from scbu.methods.training.metrics import Floats

ALPHA = 0.05
MIN_CHILDREN = 2
"""The fewest children in each group that can be compared."""
_BATCH = 255
"""Regroupings whose sums stay in the processor's cache, and whose count fits in a byte."""
_BATCHES_DRAWN = 32
_SHORT_SUM = 200


class ComparisonFamily(NamedTuple):
    """Tests that share one Bonferroni correction."""

    tests: list[GroupTest]
    exact: bool = False
    least: float = 0
    """The smallest adjusted p that they could have given."""


def compare_areas(children: Sequence[GazeChild], options: GazeOptions) -> ComparisonFamily:
    """Test the `children`'s shares of all 16 areas with the `options`, also those that nobody looked at."""
    return _compare(areas.AREAS, np.array([child.shares for child in children]), children, options)


def compare_transitions(children: Sequence[GazeChild], options: GazeOptions) -> ComparisonFamily:
    """Test the pairs of areas that occur, with the `options`, among the `children` whose gaze moved.

    Leaving out the others uses no label.
    """
    moved = [child for child in children if child.transitions is not None]
    if smallest_group(moved) < MIN_CHILDREN:
        return ComparisonFamily([])
    values = np.array([child.transitions for child in moved])
    occurring = np.flatnonzero(values.any(axis=0))
    return _compare([areas.PAIRS[at] for at in occurring], values[:, occurring], moved, options)


def compare_tracking(children: Sequence[GazeChild], options: GazeOptions) -> GroupTest:
    """Test the share of the `children`'s time that passed the filter, with the `options`."""
    return _compare(["tracked"], np.array([[child.tracked] for child in children]), children, options).tests[0]


def groups_of(children: Sequence[GazeChild]) -> Iterator[Group]:
    """Yield how much gaze each group of `children` gave, and how much of it was dropped."""
    for label in LABELS:
        own = [each for child in children if child.label == label for each in child.recordings]
        dropped = seconds_dropped(*(each.frames for each in own))
        yield Group(
            label=label,
            children=sum(child.label == label for child in children),
            recordings=len(own),
            seconds=round(sum(each.seconds for each in own), 1),
            dropped={cause: round(seconds, 1) for cause, seconds in dropped.items()},
        )


def cautions(
    children: Sequence[GazeChild], families: dict[str, ComparisonFamily], tracking: GroupTest
) -> Iterator[str]:
    """Yield what else could explain a finding among the `children`, or the lack of one.

    The cautions come from the recordings, the `families` of tests and the test of `tracking`.
    """
    recordings = [each for child in children for each in child.recordings]
    if tracking.significant:
        yield (
            f"Gaze was usable for {tracking.asd:.0%} of the time in ASD and {tracking.td:.0%} in TD "
            f"(p = {tracking.p:.2g}). Any other difference may come from tracking, and not from where children looked."
        )
    for name, family in families.items():
        if family.least >= ALPHA:
            yield f"With so few children or permutations, no {name} could have been significant."
    if still := sum(child.transitions is None for child in children):
        yield f"The gaze of {still} child(ren) never moved between areas, so they are not in the transitions' tests."
    sources = Counter(each.source for each in recordings)
    if len(sources) > 1:
        mixed = ", ".join(f"{source} ({count})" for source, count in sources.items())
        yield f"The recordings are not measured alike: {mixed}. With --head, all logs and videos use the head."
    elif HEAD in sources:
        yield "The head's direction stands for the gaze."
    if not recordings[0].entry.identified:
        yield "The cohort has no 'child' column, so each row was taken for another child."
    units = Counter(child.unit for child in children)
    if copies := [child.name for child in children if units[child.unit] > 1]:
        yield (
            f"Different children have the very same points: {listed(copies)}. They were kept on one side of every "
            "split, but the intervals and tests count them as separate children."
        )


def _compare(
    names: Sequence[str], values: Floats, children: Sequence[GazeChild], options: GazeOptions
) -> ComparisonFamily:
    asd = is_asd(children)
    found = permutation_test(values, asd, options.permutations, options.seed)
    means = [values[asd].mean(axis=0), values[~asd].mean(axis=0)]
    # Welch's interval, since resampling a few children gives one that is far too narrow.
    with warnings.catch_warnings(action="ignore"):
        low, high = ttest_ind(values[asd], values[~asd], equal_var=False).confidence_interval()
    low = np.nan_to_num(low, nan=-1).clip(-1)
    high = np.nan_to_num(high, nan=1).clip(max=1)
    adjusted = np.minimum(found.p * len(names), 1)
    tests = [
        GroupTest(
            name=name,
            asd=round(means[0][at], 6),
            td=round(means[1][at], 6),
            difference=round(means[0][at] - means[1][at], 6),
            low=round(low[at], 6),
            high=round(high[at], 6),
            p=found.p[at],
            p_adjusted=adjusted[at],
            significant=bool(adjusted[at] < ALPHA),
        )
        for at, name in enumerate(names)
    ]
    return ComparisonFamily(tests, found.exact, found.least * len(names))


class PValues(NamedTuple):
    """A p-value per measure."""

    p: Floats
    exact: bool
    least: float
    """The smallest p-value that this many children and permutations can give."""


def permutation_test(values: Floats, first: NDArray[np.bool_], permutations: int, seed: int) -> PValues:
    """Return a two-sided p-value for the difference in means of each column of `values`, which has a row per child.

    `first` marks one group. So many `permutations` are drawn by `seed`, unless that covers them all. As in SciPy, p is
    twice the smaller tail.

    The difference in means rises with the first group's sum. So a batch of regroupings is a matrix of 0s and 1s,
    and one product with it gives that sum for every measure.
    """
    children = len(first)
    size = int(first.sum())
    ways = comb(children, size)
    exact = ways <= permutations
    regroupings = _all(children, size) if exact else _drawn(children, size, permutations, seed)
    # Single precision is twice as fast. Over short sums about the median, its error is far below that of sampling.
    precision = np.float64 if exact or children > _SHORT_SUM else np.float32
    centred = (values - np.median(values, axis=0)).astype(precision)
    # Sums that differ only by rounding are ties, and rare transitions tie all the time.
    rounding = children * np.finfo(precision).eps * np.abs(centred) + 1e-11 * np.abs(values)
    observed = first @ centred
    slack = rounding.sum(axis=0).astype(precision)
    tails = np.zeros((2, values.shape[1]), np.int64)
    for members in regroupings:
        sums = members.astype(precision) @ centred
        for tail, beyond in zip(tails, (sums <= observed + slack, sums >= observed - slack), strict=True):
            tail += beyond.view(np.uint8).sum(axis=0, dtype=np.uint8)
    # The real grouping counts as one of the draws, so that p is never 0.
    smaller = tails.min(axis=0) / ways if exact else (tails.min(axis=0) + 1) / (permutations + 1)
    return PValues(np.minimum(2 * smaller, 1), exact, 2 / (ways if exact else permutations + 1))


def _drawn(children: int, size: int, permutations: int, seed: int) -> Iterator[NDArray[np.bool_]]:
    """Yield batches of random regroupings.

    Each child in turn joins with the chance of places left over children left, which needs no shuffling.
    """
    chance = np.random.default_rng(seed)
    block = _BATCH * _BATCHES_DRAWN
    for done in range(0, permutations, block):
        count = min(block, permutations - done)
        members = np.empty((children, count), bool)
        places = np.full(count, size, np.float32)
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
