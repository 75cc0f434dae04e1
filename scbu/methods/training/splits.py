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
    """The positions, among all the samples, of those that train and those that are held out."""

    train: Indices
    held: Indices


def numbered(children: Sequence[Hashable]) -> Indices:
    """Number the `children` in the order in which they first appear, so that no seeded result depends on a name."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(child, len(numbers)) for child in children])


def folds(
    labels: Sequence[int], children: Sequence[Hashable], count: int, seed: int, among: Indices | None = None
) -> list[IndexSplit]:
    """Return `count` folds of all the samples, or of those `among`, drawn by `seed`.

    The `labels` are as balanced as keeping each of the `children` on one side allows.
    """
    among = np.arange(len(labels)) if among is None else among
    groups = numbered(children)[among]
    truth = np.asarray(labels)[among]
    fewest = min(len(set(groups[truth == label])) for label in (0, 1))
    if fewest < count:
        raise InputError(f"{count} folds need at least {count} people with each label, and one label has {fewest}")
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return [IndexSplit(among[train], among[held]) for train, held in splitter.split(truth, truth, groups)]


def hold_out(
    labels: Sequence[int], children: Sequence[Hashable], seed: int, among: Indices | None = None
) -> IndexSplit:
    """Return a split that holds out a fifth: the first of the `folds` for `labels`, `children`, `seed` and `among`."""
    return folds(labels, children, 5, seed, among)[0]
