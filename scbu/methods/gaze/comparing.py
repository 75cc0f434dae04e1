"""The group tests, and what a reader should know before trusting them."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import ttest_ind

from scbu.methods.gaze import areas, filtering
from scbu.methods.gaze.cohort import LABELS, Child, is_asd, listed, smallest_group
from scbu.methods.gaze.permutation import permutation_test
from scbu.methods.gaze.reading import HEAD
from scbu.methods.gaze.records import GazeOptions, Group, GroupTest
from scbu.methods.training.metrics import Floats

ALPHA = 0.05
FEWEST = 2
"""Children in each group."""


class Family(NamedTuple):
    """Tests that share one Bonferroni correction."""

    tests: list[GroupTest]
    exact: bool = False
    least: float = 0
    """The smallest adjusted p that they could have given."""


def compare_areas(children: Sequence[Child], options: GazeOptions) -> Family:
    """All 16, also those that nobody looked at."""
    return _compare(areas.AREAS, np.array([child.shares for child in children]), children, options)


def compare_transitions(children: Sequence[Child], options: GazeOptions) -> Family:
    """The pairs that occur, among the children whose gaze moved. Leaving out the others uses no label."""
    moved = [child for child in children if child.transitions is not None]
    if smallest_group(moved) < FEWEST:
        return Family([])
    values = np.array([child.transitions for child in moved])
    occurring = np.flatnonzero(values.any(axis=0))
    return _compare([areas.PAIRS[at] for at in occurring], values[:, occurring], moved, options)


def compare_tracking(children: Sequence[Child], options: GazeOptions) -> GroupTest:
    """The share of the time that passed the filter."""
    return _compare(["tracked"], np.array([[child.tracked] for child in children]), children, options).tests[0]


def groups_of(children: Sequence[Child]) -> Iterator[Group]:
    """How much each group gave, and how much of it was dropped."""
    for label in LABELS:
        own = [each for child in children if child.label == label for each in child.recordings]
        dropped = filtering.seconds_dropped(*(each.frames for each in own))
        yield Group(
            label=label,
            children=sum(child.label == label for child in children),
            recordings=len(own),
            seconds=round(sum(each.seconds for each in own), 1),
            dropped={cause: round(seconds, 1) for cause, seconds in dropped.items()},
        )


def cautions(children: Sequence[Child], families: dict[str, Family], tracking: GroupTest) -> Iterator[str]:
    """What else could explain a finding, or the lack of one."""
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


def _compare(names: Sequence[str], values: Floats, children: Sequence[Child], options: GazeOptions) -> Family:
    asd = is_asd(children)
    found = permutation_test(values, asd, options.permutations, options.seed)
    means = [values[asd].mean(axis=0), values[~asd].mean(axis=0)]
    # Welch's interval, since resampling a few children gives one that is far too narrow.
    with warnings.catch_warnings(action="ignore"):
        low, high = ttest_ind(values[asd], values[~asd], equal_var=False).confidence_interval()
    low, high = np.nan_to_num(low, nan=-1).clip(-1), np.nan_to_num(high, nan=1).clip(max=1)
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
    return Family(tests, found.exact, found.least * len(names))
