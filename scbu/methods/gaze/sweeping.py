"""The sweep over windows and shifts. Within each fold, validation children alone choose among them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from scbu.methods.gaze import lstm
from scbu.methods.gaze.cohort import Child, labels_and_units
from scbu.methods.gaze.records import Fit, LstmSweep, WindowScores
from scbu.methods.gaze.windows import THRESHOLD
from scbu.methods.training import splits
from scbu.methods.training.metrics import Floats
from scbu.util import progress

_RANKS = 3
"""The paper tests its three best."""


class Swept(NamedTuple):
    """What the sweep found."""

    scores: Floats
    """Each held-out child's mean over their windows, from their fold's best model."""
    fits: list[Fit]
    by_window: list[WindowScores]


def sweep_folds(children: Sequence[Child], folds: Sequence[splits.Split], sweep: LstmSweep, seed: int) -> Swept:
    """Fit every setting in every fold, and score the held-out children."""
    scores, fits = np.full(len(children), np.nan), []
    by_rank = defaultdict[int, list[tuple[Child, Floats]]](list)
    settings = sorted(set(product(sweep.windows, sweep.shifts)))
    with progress.bar("Sweeping", len(folds) * len(settings), "fit") as bar:
        for number, fold in enumerate(folds, 1):
            models, (train, validation) = [], _with_validation(children, fold.train, seed)
            for window, shift in settings:
                models.append(lstm.fitted(train, validation, sweep, window, shift, seed))
                bar.update()
            held = [children[at] for at in fold.held]
            for rank, (model, card) in enumerate(sorted(models, key=lambda pair: -pair[1].validation_auc), 1):
                fits.append(Fit(fold=number, rank=rank, **card.model_dump(include=set(Fit.model_fields))))
                if rank <= _RANKS:
                    by_rank[rank] += zip(held, lstm.probabilities(model, card, held, sweep), strict=True)
            scores[fold.held] = [windows.mean() for _, windows in by_rank[1][-len(held) :]]
    return Swept(scores, fits, [_window_scores(rank, scored) for rank, scored in by_rank.items()])


def save_final(
    children: Sequence[Child], fits: Sequence[Fit], sweep: LstmSweep, seed: int, warning: str, folder: Path
) -> None:
    """One model for new cohorts, from all children but a test split's, at the setting that was chosen most often."""
    ((window, shift), _), *_ = Counter((fit.window, fit.shift) for fit in fits if fit.rank == 1).most_common()
    usable = np.flatnonzero([child.split != "test" for child in children])
    model, card = lstm.fitted(*_with_validation(children, usable, seed), sweep, window, shift, seed)
    lstm.save(model, card.model_copy(update={"warning": warning}), folder)


def _with_validation(children: Sequence[Child], among: splits.Indices, seed: int) -> tuple[list[Child], list[Child]]:
    inner = splits.hold_out(*labels_and_units(children), seed, among)
    return [children[at] for at in inner.train], [children[at] for at in inner.held]


def _window_scores(rank: int, scored: Sequence[tuple[Child, Floats]]) -> WindowScores:
    truth = np.concatenate([np.full(len(windows), child.label == "ASD") for child, windows in scored])
    said = np.concatenate([windows for _, windows in scored]) >= THRESHOLD
    figures: dict[str, float] = {}
    for average in ("macro", "weighted"):
        precision, recall, *_ = precision_recall_fscore_support(truth, said, average=average, zero_division=0)
        figures |= {f"{average}_precision": precision, f"{average}_recall": recall}
    return WindowScores(rank=rank, windows=len(truth), **figures)
