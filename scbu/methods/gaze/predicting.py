"""Telling held-out children's groups: the LSTM beside the baselines, with intervals."""

from collections.abc import Iterable, Sequence

import numpy as np
from sklearn.metrics import roc_auc_score

from scbu.methods.gaze.baselines import Scores
from scbu.methods.gaze.cohort import Child, is_asd, labels_and_units, listed, smallest_group
from scbu.methods.gaze.records import GazeCard, Prediction, Predictor
from scbu.methods.gaze.windows import scored, windows_of
from scbu.methods.training import metrics, splits
from scbu.perception.onnx_model import Exported
from scbu.util.errors import InputError

LSTM = "LSTM"
FOLDS = 5
FEWEST_TO_TRAIN = 7
"""Children in each group, so that five are left outside a fold, of whom one validates."""


def folds_of(children: Sequence[Child], seed: int) -> list[splits.Split]:
    """The cohort's own split if it has one, or five folds. None if there are too few children."""
    test = np.array([child.split == "test" for child in children])
    if test.any():
        tested = {child.unit: child.name for child in children if child.split == "test"}
        if copy := next((child for child in children if child.split != "test" and child.unit in tested), None):
            raise InputError(f"'{copy.name}' trains and '{tested[copy.unit]}' tests, but they share a recording")
        folds = [splits.Split(np.flatnonzero(~test), np.flatnonzero(test))]
        enough = fewest(children, folds[0].train) >= FOLDS
    else:
        enough = fewest(children, range(len(children))) >= FOLDS
        folds = splits.folds(*labels_and_units(children), FOLDS, seed) if enough else []
    return folds if enough and all(fewest(children, fold.held) for fold in folds) else []


def fewest(children: Sequence[Child], among: Iterable[int]) -> int:
    """The size of the smaller group, if children who share a recording count as one."""
    return smallest_group(list({(children[at].label, children[at].unit): children[at] for at in among}.values()))


def saved_scores(model: Exported[GazeCard], children: Sequence[Child], folds: Sequence[splits.Split]) -> metrics.Floats:
    """A saved model's score for each held-out child. One that it has seen would flatter it."""
    card, places = model.card, np.concatenate([fold.held for fold in folds])
    held, scores = [children[at] for at in places], np.full(len(children), np.nan)
    if known := [each.entry.name for child in held for each in child.recordings if each.digest in card.seen]:
        raise InputError(f"the model was trained on {listed(known)}; score it on other children")
    windows = [windows_of(child, card.rate, card.window, card.shift) for child in held]
    scores[places] = [each.mean() for each in scored(model, windows)]
    return scores


def prediction_of(
    children: Sequence[Child], folds: Sequence[splits.Split], scores: dict[str, Scores], seed: int
) -> Prediction:
    """Each source's figures on the held-out children, pooled over the folds."""
    truth = is_asd(children)
    held = np.sort(np.concatenate([fold.held for fold in folds]))
    who, predictors = range(len(held)), []
    for name, (values, thresholds) in scores.items():
        figures, gain = metrics.evaluate(truth[held], values[held], who, thresholds[held], seed), None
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
    """To beat a baseline, the whole interval of the gain in AUC must lie above 0."""
    if not (lstm := next((each for each in predictors if each.name == LSTM), None)):
        return "No LSTM was run; --lstm trains one."
    gains = {each.name.lower(): each.lstm_gain for each in predictors if each.lstm_gain}
    beaten = [name for name, gain in gains.items() if gain.low > 0]
    others = [name for name in gains if name not in beaten]
    # A baseline can fall below chance, and beating that is nothing.
    if not lstm.figures["auc"].low > 0.5:
        return "The LSTM is not shown to be better than chance."
    clauses = [f"{verb} {', '.join(names)}" for verb, names in (("beats", beaten), ("does not beat", others)) if names]
    return f"Among the baselines, the LSTM {'; it '.join(clauses)}."
