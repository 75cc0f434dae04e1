"""What tells the groups apart without an LSTM, on the same folds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from scbu.methods.gaze.cohort import Child, is_asd
from scbu.methods.gaze.windows import THRESHOLD
from scbu.methods.training.metrics import Floats, youden
from scbu.methods.training.splits import Split

TRACKING, SEX, STIMULI, SHARES = "Tracking loss", "Sex", "Stimuli shown", "Area shares"


class Scores(NamedTuple):
    """For each child, the score and threshold from the fold that held them out; NaN if none did."""

    values: Floats
    thresholds: Floats


def baselines(children: Sequence[Child], folds: Sequence[Split]) -> dict[str, Scores]:
    """Those that this cohort allows. Only the area shares know where a child looked."""
    truth = is_asd(children)
    found = {TRACKING: _single(np.array([1 - child.tracked for child in children]), truth, folds)}
    if {"male", "female"} <= {child.sex for child in children}:
        male = np.array([{"male": 1, "female": 0, None: 0.5}[child.sex] for child in children])
        found[SEX] = _single(male, truth, folds)
    shown = DictVectorizer(sparse=False).fit_transform(list(map(_stimuli, children)))
    if np.ptp(shown, axis=0).any():
        found[STIMULI] = _regression(shown, truth, folds)
    return found | {SHARES: _regression(np.array([child.shares for child in children]), truth, folds)}


def _stimuli(child: Child) -> dict[str, int]:
    return dict.fromkeys(pl.concat([each.frames["stimulus"] for each in child.recordings]).unique(), 1)


def _single(measure: Floats, truth: NDArray[np.bool_], folds: Sequence[Split]) -> Scores:
    """Training gives only the direction and the threshold.

    A regression would rescale the measure in each fold, and pooling those would understate the baseline.
    """
    scores, centred = _unscored(len(truth)), measure - measure.mean()
    for train, held in folds:
        turned = centred if roc_auc_score(truth[train], centred[train]) >= 0.5 else -centred
        scores.values[held], scores.thresholds[held] = turned[held], youden(truth[train], turned[train])
    return scores


def _regression(measures: Floats, truth: NDArray[np.bool_], folds: Sequence[Split]) -> Scores:
    scores = _unscored(len(truth))
    for train, held in folds:
        model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000))
        scores.values[held] = model.fit(measures[train], truth[train]).predict_proba(measures[held])[:, 1]
        scores.thresholds[held] = THRESHOLD
    return scores


def _unscored(children: int) -> Scores:
    return Scores(np.full(children, np.nan), np.full(children, np.nan))
