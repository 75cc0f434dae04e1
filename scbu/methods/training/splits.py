"""Splits in which all of a child's samples fall on one side."""

import warnings
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedGroupKFold

from scbu.util.errors import InputError

Indices = NDArray[np.intp]


class IndexSplit(NamedTuple):
    """Positions among all the samples."""

    train: Indices
    held: Indices


def numbered(children: Sequence[Hashable]) -> Indices:
    """In the order in which they first appear, so that no seeded result depends on a name."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(child, len(numbers)) for child in children])


def folds(
    labels: Sequence[int], children: Sequence[Hashable], count: int, seed: int, among: Indices | None = None
) -> list[IndexSplit]:
    """Folds of all the samples, or of those `among`, with the labels as balanced as the children allow."""
    among = np.arange(len(labels)) if among is None else among
    groups, truth = numbered(children)[among], np.asarray(labels)[among]
    if (fewest := min(len(set(groups[truth == label])) for label in (0, 1))) < count:
        raise InputError(f"{count} folds need at least {count} people with each label, and one label has {fewest}")
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return [IndexSplit(among[train], among[held]) for train, held in splitter.split(truth, truth, groups)]


def hold_out(
    labels: Sequence[int], children: Sequence[Hashable], seed: int, among: Indices | None = None
) -> IndexSplit:
    """A fifth is held out."""
    return folds(labels, children, 5, seed, among)[0]
