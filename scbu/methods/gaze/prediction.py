"""Predicts held-out children's groups: windows for the LSTM, the baselines, and their figures with intervals."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from scbu.methods.gaze import areas
from scbu.methods.gaze.cohort import GazeChild, is_asd, labels_and_units, listed, smallest_group
from scbu.methods.gaze.records import GazeCard, Prediction, Predictor
from scbu.methods.training import metrics, splits
from scbu.methods.training.metrics import Floats, youden
from scbu.methods.training.splits import IndexSplit
from scbu.perception.onnx_model import OnnxModel
from scbu.util.errors import InputError

THRESHOLD = 0.5
"""The paper's threshold. The loss weighs both groups alike, so it needs no tuning."""
OneHot = NDArray[np.float32]

_EMPTY = len(areas.AREAS)
_ROWS = np.eye(_EMPTY + 1, _EMPTY, dtype=np.float32)
_SCORING_BATCH = 256
TRACKING, SEX, STIMULI, SHARES = "Tracking loss", "Sex", "Stimuli shown", "Area shares"
LSTM = "LSTM"
FOLDS = 5
FEWEST_TO_TRAIN = 7
"""The fewest children in each group, so that five are left outside a fold, of whom one validates."""


def cut(sequence: areas.Codes, window: int, shift: int) -> areas.Codes:
    """Cut a `sequence` into rows of `window` frames, one every `shift`.

    A short recording gives one, with empty frames in front, so that every child is scored.
    """
    padded = np.pad(sequence, (max(window - len(sequence), 0), 0), constant_values=_EMPTY)
    return sliding_window_view(padded, window)[::shift]


def windows_of(child: GazeChild, rate: float, window: int, shift: int) -> areas.Codes:
    """Return a `child`'s gaze at `rate`, as a `window` of so many frames every `shift`. None spans two recordings."""
    return np.concatenate([cut(areas.sequence(each.kept, rate), window, shift) for each in child.recordings])


def one_hot(codes: areas.Codes) -> OneHot:
    """Return area `codes` as one-hot rows. They are made as needed, since they take 64 times the memory."""
    return _ROWS[codes]


def scored(model: Callable[[OneHot], Floats], windows: Sequence[areas.Codes]) -> list[Floats]:
    """Return the `model`'s probabilities for each child's `windows`."""
    return [
        np.concatenate([model(one_hot(own[at : at + _SCORING_BATCH])) for at in range(0, len(own), _SCORING_BATCH)])
        for own in windows
    ]


class HeldOutScores(NamedTuple):
    """For each child, the score and threshold from the fold that held them out; NaN if none did."""

    values: Floats
    thresholds: Floats


def baselines(children: Sequence[GazeChild], folds: Sequence[IndexSplit]) -> dict[str, HeldOutScores]:
    """Return the scores of each baseline that the `children` allow, on the same `folds` as the LSTM.

    Only the area shares know where a child looked.
    """
    truth = is_asd(children)
    found = {TRACKING: _single(np.array([1 - child.tracked for child in children]), truth, folds)}
    if {"male", "female"} <= {child.sex for child in children}:
        male = np.array([{"male": 1, "female": 0, None: 0.5}[child.sex] for child in children])
        found[SEX] = _single(male, truth, folds)
    shown = DictVectorizer(sparse=False).fit_transform(list(map(_stimuli, children)))
    if np.ptp(shown, axis=0).any():
        found[STIMULI] = _regression(shown, truth, folds)
    return found | {SHARES: _regression(np.array([child.shares for child in children]), truth, folds)}


def _stimuli(child: GazeChild) -> dict[str, int]:
    return dict.fromkeys(pl.concat([each.frames["stimulus"] for each in child.recordings]).unique(), 1)


def _single(measure: Floats, truth: NDArray[np.bool_], folds: Sequence[IndexSplit]) -> HeldOutScores:
    """Score the children by one measure, for which training gives only the direction and the threshold.

    A regression would rescale the measure in each fold, and pooling those would understate the baseline.
    """
    scores = _unscored(len(truth))
    centred = measure - measure.mean()
    for train, held in folds:
        turned = centred if roc_auc_score(truth[train], centred[train]) >= 0.5 else -centred
        scores.values[held], scores.thresholds[held] = turned[held], youden(truth[train], turned[train])
    return scores


def _regression(measures: Floats, truth: NDArray[np.bool_], folds: Sequence[IndexSplit]) -> HeldOutScores:
    scores = _unscored(len(truth))
    for train, held in folds:
        model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000))
        scores.values[held] = model.fit(measures[train], truth[train]).predict_proba(measures[held])[:, 1]
        scores.thresholds[held] = THRESHOLD
    return scores


def _unscored(children: int) -> HeldOutScores:
    return HeldOutScores(np.full(children, np.nan), np.full(children, np.nan))


def folds_of(children: Sequence[GazeChild], seed: int) -> list[splits.IndexSplit]:
    """Return the cohort's own split of the `children` or else five folds by `seed`; none if there are too few."""
    test = np.array([child.split == "test" for child in children])
    if test.any():
        tested = {child.unit: child.name for child in children if child.split == "test"}
        if copy := next((child for child in children if child.split != "test" and child.unit in tested), None):
            raise InputError(f"'{copy.name}' trains and '{tested[copy.unit]}' tests, but they share a recording")
        folds = [splits.IndexSplit(np.flatnonzero(~test), np.flatnonzero(test))]
        enough = smallest_unit_count(children, folds[0].train) >= FOLDS
    else:
        enough = smallest_unit_count(children, range(len(children))) >= FOLDS
        folds = splits.folds(*labels_and_units(children), FOLDS, seed) if enough else []
    return folds if enough and all(smallest_unit_count(children, fold.held) for fold in folds) else []


def smallest_unit_count(children: Sequence[GazeChild], among: Iterable[int]) -> int:
    """Return the size of the smaller group `among` the `children`, counting those who share a recording as one."""
    return smallest_group(list({(children[at].label, children[at].unit): children[at] for at in among}.values()))


def saved_scores(
    model: OnnxModel[GazeCard], children: Sequence[GazeChild], folds: Sequence[splits.IndexSplit]
) -> metrics.Floats:
    """Return a saved `model`'s score for each of the `children` whom the `folds` hold out.

    A child whom it has seen would flatter it, and is refused.
    """
    card = model.card
    places = np.concatenate([fold.held for fold in folds])
    held = [children[at] for at in places]
    scores = np.full(len(children), np.nan)
    if known := [each.entry.name for child in held for each in child.recordings if each.digest in card.seen]:
        raise InputError(f"the model was trained on {listed(known)}; score it on other children")
    windows = [windows_of(child, card.rate, card.window, card.shift) for child in held]
    scores[places] = [each.mean() for each in scored(model, windows)]
    return scores


def prediction_of(
    children: Sequence[GazeChild], folds: Sequence[splits.IndexSplit], scores: dict[str, HeldOutScores], seed: int
) -> Prediction:
    """Return the figures of each source of `scores` on the held-out `children`, pooled over the `folds`.

    The intervals resample children by `seed`.
    """
    truth = is_asd(children)
    held = np.sort(np.concatenate([fold.held for fold in folds]))
    who = range(len(held))
    predictors = []
    for name, (values, thresholds) in scores.items():
        figures = metrics.evaluate(truth[held], values[held], who, thresholds[held], seed)
        gain = None
        if LSTM in scores and name != LSTM:
            gain = metrics.difference(truth[held], scores[LSTM].values[held], values[held], who, seed=seed)["auc"]
        predictors.append(
            Predictor(
                name=name,
                figures=figures,
                fold_aucs=[roc_auc_score(truth[fold.held], values[fold.held]) for fold in folds],
                lstm_gain=gain,
            )
        )
    protocol = f"{len(folds)} folds by child" if len(folds) > 1 else "the cohort's test split"
    return Prediction(children=len(held), protocol=protocol, predictors=predictors, verdict=_verdict(predictors))


def _verdict(predictors: Sequence[Predictor]) -> str:
    """Say which baselines the LSTM beats. To beat one, the whole interval of the gain in AUC must lie above 0."""
    lstm = next((each for each in predictors if each.name == LSTM), None)
    if not lstm:
        return "No LSTM was run; --lstm trains one."
    gains = {each.name.lower(): each.lstm_gain for each in predictors if each.lstm_gain}
    beaten = [name for name, gain in gains.items() if gain.low > 0]
    others = [name for name in gains if name not in beaten]
    # A baseline can fall below chance, and beating that is nothing.
    if not lstm.figures["auc"].low > 0.5:
        return "The LSTM is not shown to be better than chance."
    clauses = [f"{verb} {', '.join(names)}" for verb, names in (("beats", beaten), ("does not beat", others)) if names]
    return f"Among the baselines, the LSTM {'; it '.join(clauses)}."
