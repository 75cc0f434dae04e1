"""The heat maps and other plots."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from scbu.methods.gaze import areas
from scbu.methods.gaze.cohort import LABELS, Child
from scbu.methods.gaze.records import Fit, GroupTest
from scbu.methods.training.metrics import Floats
from scbu.report.pages import FAINT

_COLOURS = {"ASD": "#c2571a", "TD": "#1f6fb2"}
_DARK = 0.6
"""The share of a colour scale beyond which text on it is white."""


def area_maps(figure: Figure, tests: Sequence[GroupTest]) -> None:
    """Each group's mean shares, and their difference."""
    grids = [100 * np.reshape([getattr(test, key) for test in tests], (areas.SIDE, -1)) for key in ("asd", "td")]
    marked = [divmod(at, areas.SIDE) for at, test in enumerate(tests) if test.significant]
    for axes in _three_maps(figure, grids, list("ABCD"), marked):
        image = axes.images[0]
        for (row, column), value in np.ndenumerate(np.asarray(image.get_array())):
            colour = "white" if abs(value) > _DARK * image.get_clim()[1] else "black"
            words = f"{value:z.1f}{'*' * ((row, column) in marked)}"
            axes.text(column, row, words, ha="center", va="center", color=colour)


def transition_maps(figure: Figure, tests: Sequence[GroupTest]) -> None:
    """Each group's mean matrix, and their difference."""
    by_name = {test.name: test for test in tests}

    def grid(key: str) -> Floats:
        return areas.matrix(np.array([getattr(by_name.get(pair), key, 0) for pair in areas.PAIRS], float))

    marked = [(row, column) for row, column in np.argwhere(grid("significant"))]
    for axes in _three_maps(figure, [100 * grid("asd"), 100 * grid("td")], areas.AREAS, marked):
        axes.tick_params(labelsize=6.5)
        axes.tick_params("x", rotation=90)


def point_maps(figure: Figure, children: Sequence[Child]) -> None:
    """Where the gaze fell, on a finer grid than the areas'."""

    def mean(label: str) -> Floats:
        own = [[areas.density(each.kept) for each in child.recordings] for child in children if child.label == label]
        return np.asarray(100 * np.mean([np.mean(grids, axis=0) for grids in own], axis=0))

    grids = list(map(mean, LABELS))
    for axes, label, grid in zip(panels := figure.subplots(1, 2), LABELS, grids, strict=True):
        image = axes.imshow(grid, "magma", PowerNorm(0.5, 0, float(np.max(grids))), extent=(-1, 1, -1, 1))
        axes.set(title=label, xticks=(borders := np.linspace(-1, 1, areas.SIDE + 1)), yticks=borders)
        axes.grid(color="white", linewidth=0.5, alpha=0.6)
    figure.colorbar(image, ax=panels, label="% of the time")


def spread(figure: Figure, children: Sequence[Child]) -> None:
    """The children's own shares of each area."""
    axes, places = figure.subplots(), np.arange(len(areas.AREAS))
    for label, offset in zip(LABELS, (-0.19, 0.19), strict=True):
        axes.boxplot(
            100 * np.array([child.shares for child in children if child.label == label]),
            positions=places + offset,
            widths=0.32,
            patch_artist=True,
            boxprops={"facecolor": _COLOURS[label]},
            medianprops={"color": "white"},
            flierprops={"markersize": 2.5},
        )["boxes"][0].set_label(label)
    axes.set(xticks=places, xticklabels=areas.AREAS, ylabel="% of the time")
    axes.legend()


def sweep(figure: Figure, fits: Sequence[Fit]) -> None:
    """Each setting's AUC on validation: a dot per fold, filled where it was chosen."""
    axes, settings = figure.subplots(), sorted({(fit.window, fit.shift) for fit in fits})
    for fit in fits:
        place, fill = settings.index((fit.window, fit.shift)) + (fit.fold - 3) / 16, "full" if fit.rank == 1 else "none"
        axes.plot(place, fit.validation_auc, "o", color=_COLOURS["TD"], fillstyle=fill)
    axes.axhline(0.5, color=FAINT, linewidth=0.8)
    axes.set_xticks(range(len(settings)), [f"{window}, {shift}" for window, shift in settings])
    axes.set(xlabel="Window and shift, in frames", ylabel="AUC on validation windows", xlim=(-0.5, len(settings) - 0.5))


def _three_maps(
    figure: Figure, grids: Sequence[Floats], names: Sequence[str], marked: Sequence[tuple[int, int]]
) -> list[Axes]:
    panels, difference = list(figure.subplots(1, 3)), grids[0] - grids[1]
    for axes, label, grid in zip(panels, LABELS, grids, strict=False):
        shared = axes.imshow(grid, "Blues", vmin=0, vmax=np.max(grids))
        axes.set_title(label)
    reach = np.abs(difference).max() or 1
    figure.colorbar(shared, ax=panels[:2], shrink=0.8, label="%")
    figure.colorbar(panels[2].imshow(difference, "RdBu_r", vmin=-reach, vmax=reach), shrink=0.8, label="Points")
    panels[2].set_title("ASD less TD")
    for row, column in marked:
        panels[2].add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, linewidth=2, clip_on=False))
    for axes in panels:
        axes.set_xticks(range(len(names)), names)
        axes.set_yticks(range(len(names)), names)
    return panels
