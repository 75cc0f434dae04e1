"""The paper's statistics, whose unit is the fold. NaN marks a fold in which a figure is not defined."""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.metrics import precision_recall_fscore_support

from scbu.methods.training.metrics import Floats
from scbu.records.training import Estimate

FIGURES = ("accuracy", "precision", "recall", "f1", "other_precision", "other_recall", "other_f1")
F1 = FIGURES.index("f1")


class Paired(NamedTuple):
    """A two-sided paired t-test."""

    difference: Estimate
    t: float
    p: float
    d: float
    """Cohen's d: the mean difference over the differences' standard deviation."""


def classify(labels: ArrayLike, scores: Floats) -> Floats:
    """The `FIGURES`, for the likelier answer, over the clips that have a score."""
    if not (seen := np.isfinite(scores)).any():
        return np.full(len(FIGURES), np.nan)
    truth, said = np.asarray(labels, int)[seen], (scores[seen] >= 0.5).astype(int)
    each = precision_recall_fscore_support(truth, said, labels=[1, 0], zero_division=np.nan)[:3]
    return np.array([np.mean(truth == said), *np.transpose(each).ravel()])


def mean_of(values: ArrayLike) -> Floats:
    """Along the first axis, of those that are defined."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.asarray(np.nanmean(np.asarray(values, float), 0))


def over_folds(values: ArrayLike, least: float = 0) -> Estimate:
    """The mean and Student's interval, within what the figure can be."""
    if len(defined := _defined(values)) < 2:
        return Estimate(float(mean_of(values)))
    margin = stats.t.ppf(0.975, len(defined) - 1) * stats.sem(defined)
    return Estimate(float(defined.mean()), *np.clip(defined.mean() + np.array([-margin, margin]), least, 1).tolist())


def paired(first: ArrayLike, second: ArrayLike) -> Paired:
    """Differences that do not vary allow no test."""
    differences = np.subtract(first, second)
    estimate, defined = over_folds(differences, -1), _defined(differences)
    if len(defined) < 2 or (spread := defined.std(ddof=1)) < 1e-12:
        return Paired(estimate, np.nan, np.nan, np.nan)
    test = stats.ttest_1samp(defined, 0)
    return Paired(estimate, float(test.statistic), float(test.pvalue), float(defined.mean() / spread))


def _defined(values: ArrayLike) -> Floats:
    found = np.asarray(values, float)
    return np.asarray(found[np.isfinite(found)])
