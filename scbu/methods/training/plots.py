"""The plots that several methods draw."""

from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.metrics import roc_curve

if TYPE_CHECKING:
    from scbu.methods.training.loop import History

DASHES = ("-", "--", "-.", ":")


def roc(axes: Axes, curves: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> None:
    """A curve from each pair of labels and scores, with their names beside the figure."""
    for (name, (labels, scores)), dashes in zip(curves.items(), cycle(DASHES)):
        axes.plot(*roc_curve(labels, scores)[:2], dashes, label=name)
    axes.plot([0, 1], [0, 1], color="lightgrey", linewidth=0.8)
    axes.set(xlabel="1 - specificity", ylabel="Sensitivity", aspect=1)
    axes.figure.legend(loc="outside right center")


def learning(loss: Axes, auc: Axes, histories: Iterable["History"], title: str = "") -> None:
    """A line per fit, with a large dot at the epoch that was kept."""
    for history in histories:
        epochs = range(1, len(history.loss) + 1)
        loss.plot(epochs, history.loss, ".-")
        auc.plot(epochs, history.validation_auc, marker="o", markevery=[history.kept - 1])
    for axes, what in ((loss, "Training loss"), (auc, "Validation AUC")):
        axes.set(xlabel="Epoch", ylabel=what, title=title)
        axes.locator_params("x", integer=True, min_n_ticks=1)
