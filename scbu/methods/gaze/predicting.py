"""Telling held-out children's groups: the LSTM beside the baselines, with intervals."""

from collections.abc import Sequence
from math import isnan

import numpy as np
from sklearn.metrics import roc_auc_score

from scbu.errors import InputError
from scbu.methods.gaze.baselines import Scores
from scbu.methods.gaze.cohort import Child, listed
from scbu.methods.gaze.comparing import smallest_group
from scbu.methods.gaze.windows import scored, windows_of
from scbu.records.gaze import GazeCard, Interval, Prediction, Predictor
from scbu.training import metrics, splits
from scbu.training.running import Exported

LSTM = "LSTM"
FOLDS = 5
FEWEST_TO_TRAIN = 7
"""Children in each group, so that five are left outside a fold, of whom one validates."""


def folds_of(children: Sequence[Child], seed: int) -> list[splits.Split]:
    """The cohort's own split if it has one, or five folds. None if there are too few children."""
    test = np.array([child.split == "test" for child in children])
    if test.any():
        split = splits.Split(np.flatnonzero(~test), np.flatnonzero(test))
        train, held = (smallest_group([children[at] for at in part]) for part in split)
        return [split] if train >= FOLDS and held else []
    if smallest_group(children) < FOLDS:
        return []
    return splits.folds([int(child.label == "ASD") for child in children], range(len(children)), FOLDS, seed)


def saved_scores(model: Exported[GazeCard], children: Sequence[Child], folds: Sequence[splits.Split]) -> metrics.Floats:
    """A saved model's score for each child. One that it has seen would flatter it."""
    card, held = model.card, [children[at] for fold in folds for at in fold.held]
    if known := [each.entry.name for child in held for each in child.recordings if each.digest in card.seen]:
        raise InputError(f"the model was trained on {listed(known)}; score it on other children")
    windows = [windows_of(child, card.rate, card.window, card.shift) for child in children]
    return np.array([each.mean() for each in scored(model, windows)])


def prediction_of(
    children: Sequence[Child], folds: Sequence[splits.Split], scores: dict[str, Scores], seed: int
) -> Prediction:
    """Each source's figures on the held-out children, pooled over the folds."""
    truth = np.array([child.label == "ASD" for child in children])
    held = np.sort(np.concatenate([fold.held for fold in folds]))
    who, predictors = range(len(held)), []
    for name, (values, thresholds) in scores.items():
        figures, gain = metrics.evaluate(truth[held], values[held], who, thresholds[held], seed), None
        if LSTM in scores and name != LSTM:
            gain = metrics.difference(truth[held], scores[LSTM].values[held], values[held], who, seed=seed)["auc"]
        predictors.append(
            Predictor(
                name=name,
                figures={key: _interval(estimate) for key, estimate in figures.items()},
                fold_aucs=[roc_auc_score(truth[fold.held], values[fold.held]) for fold in folds],
                lstm_gain=_interval(gain) if gain else None,
            )
        )
    protocol = f"{len(folds)} folds by child" if len(folds) > 1 else "the cohort's test split"
    return Prediction(children=len(held), protocol=protocol, predictors=predictors, verdict=_verdict(predictors))


def _interval(estimate: metrics.Estimate) -> Interval:
    return Interval(**{key: None if isnan(value) else value for key, value in estimate._asdict().items()})


def _verdict(predictors: Sequence[Predictor]) -> str:
    """To beat a baseline, the whole interval of the gain in AUC must lie above 0."""
    if not (lstm := next((each for each in predictors if each.name == LSTM), None)):
        return "No LSTM was run; --lstm trains one."
    gains = {each.name.lower(): each.lstm_gain for each in predictors if each.lstm_gain}
    beaten = [name for name, gain in gains.items() if (gain.low or 0) > 0]
    others = [name for name in gains if name not in beaten]
    # A baseline can fall below chance, and beating that is nothing.
    if (lstm.figures["auc"].low or 0) <= 0.5:
        return "The LSTM is not shown to be better than chance."
    clauses = [f"{verb} {', '.join(names)}" for verb, names in (("beats", beaten), ("does not beat", others)) if names]
    return f"Among the baselines, the LSTM {'; it '.join(clauses)}."
