"""How well scores tell two labels apart, as figures with intervals and as curves."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import roc_curve

from scbu.methods.training.splits import numbered
from scbu.records.training import Estimate

if TYPE_CHECKING:
    from scbu.methods.training.loop import History

_RESAMPLES = 1000
Floats = NDArray[np.float64]
DASHES = ("-", "--", "-.", ":")


def youden(labels: ArrayLike, scores: ArrayLike) -> float:
    """Return the threshold on `scores` with the highest sensitivity plus specificity for the `labels`.

    It lies midway between the scores beside it.
    """
    false_alarms, hits, thresholds = roc_curve(labels, scores, drop_intermediate=False)
    best = 1 + int(np.argmax((hits - false_alarms)[1:]))
    return float(thresholds[best : best + 2].mean())


def evaluate(
    labels: ArrayLike, scores: ArrayLike, children: Sequence[Hashable], threshold: ArrayLike = 0.5, seed: int = 0
) -> dict[str, Estimate]:
    """Return AUC, accuracy, sensitivity, specificity, precision, F1 and kappa of `scores` against `labels`.

    The intervals resample whole `children`, by `seed`. Scores pooled from several folds may have a `threshold` each.
    """
    figures = _resampled(labels, scores, children, threshold, seed)
    # Resampling finds no error where the data hold none. The bound is then the exact one, for the fewer children.
    fewest = min(len(set(numbered(children)[np.asarray(labels, bool) == label])) for label in (True, False))
    bound = 0.025 ** (1 / fewest) if fewest else 0
    estimates = {name: _estimate(values) for name, values in figures.items()}
    for name, found in estimates.items():
        if found.low == found.high:
            bounded = found.value == 1 and name not in ("precision", "kappa")
            estimates[name] = Estimate(1.0, bound, 1.0) if bounded else Estimate(found.value)
    return estimates


def difference(
    labels: ArrayLike,
    first: ArrayLike,
    second: ArrayLike,
    children: Sequence[Hashable],
    thresholds: tuple[ArrayLike, ArrayLike] = (0.5, 0.5),
    seed: int = 0,
) -> dict[str, Estimate]:
    """Return by how much the scores `first` beat `second` against the `labels`, each at its own of the `thresholds`.

    Both are taken on the same resamples of `children`, drawn by `seed`.
    """
    one, other = (_resampled(labels, s, children, t, seed) for s, t in zip((first, second), thresholds, strict=True))
    return {name: _estimate(one[name] - other[name]) for name in one}


def _resampled(
    labels: ArrayLike, scores: ArrayLike, children: Sequence[Hashable], threshold: ArrayLike, seed: int
) -> dict[str, Floats]:
    """Return each figure for the data as they are, then for each resample.

    A resample only weighs the children anew, so the scores are ranked once. scikit-learn would rank them each time.
    """
    truth = np.asarray(labels, bool)
    values = np.asarray(scores, float)
    child = numbered(children)
    count = child.max() + 1
    draws = np.random.default_rng(seed).multinomial(count, [1 / count] * count, _RESAMPLES)
    weights = np.vstack([np.ones(count), draws])
    said = values >= np.asarray(threshold)
    tp, fn, fp, tn = (
        weights @ np.bincount(child, (truth == label) & (said == answer), count)
        for label in (True, False)
        for answer in (True, False)
    )
    levels, rank = np.unique(values, return_inverse=True)

    def pairs_in_order(weight: Floats) -> float:
        positive, negative = (np.bincount(rank, weight[child] * side, len(levels)) for side in (truth, ~truth))
        return float(positive @ (np.cumsum(negative) - negative / 2))

    with np.errstate(invalid="ignore", divide="ignore"):
        return {
            "auc": np.array(list(map(pairs_in_order, weights))) / ((tp + fn) * (tn + fp)),
            "accuracy": (tp + tn) / (tp + fn + fp + tn),
            "sensitivity": tp / (tp + fn),
            "specificity": tn / (tn + fp),
            "precision": tp / (tp + fp),
            "f1": 2 * tp / (2 * tp + fp + fn),
            "kappa": 2 * (tp * tn - fn * fp) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
        }


def _estimate(values: Floats) -> Estimate:
    defined = values[1:][~np.isnan(values[1:])]
    low, high = np.quantile(defined, [0.025, 0.975]) if len(defined) else (np.nan, np.nan)
    return Estimate(float(values[0]), float(low), float(high))


def plot_roc(axes: Axes, curves: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> None:
    """Draw on `axes` an ROC for each pair of labels and scores in `curves`, with their names beside the figure."""
    for (name, (labels, scores)), dashes in zip(curves.items(), cycle(DASHES)):
        axes.plot(*roc_curve(labels, scores)[:2], dashes, label=name)
    axes.plot([0, 1], [0, 1], color="lightgrey", linewidth=0.8)
    axes.set(xlabel="1 - specificity", ylabel="Sensitivity", aspect=1)
    axes.figure.legend(loc="outside right center")


def plot_learning(loss: Axes, auc: Axes, histories: Iterable["History"], title: str = "") -> None:
    """Draw each of the `histories` on the axes `loss` and `auc` under a `title`, with a dot at the kept epoch."""
    for history in histories:
        epochs = range(1, len(history.loss) + 1)
        loss.plot(epochs, history.loss, ".-")
        auc.plot(epochs, history.validation_auc, marker="o", markevery=[history.kept - 1])
    for axes, what in ((loss, "Training loss"), (auc, "Validation AUC")):
        axes.set(xlabel="Epoch", ylabel=what, title=title)
        axes.locator_params("x", integer=True, min_n_ticks=1)
