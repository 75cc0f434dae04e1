"""Shows a gaze result: in the terminal, in a notebook, and as a page with plots and a table by child."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from scbu.formats.table_writer import as_csv
from scbu.methods.gaze import areas
from scbu.methods.gaze.cohort import LABELS, GazeChild, is_asd
from scbu.methods.gaze.prediction import HeldOutScores
from scbu.methods.gaze.records import Fit, GazeResult, GroupTest, Prediction
from scbu.methods.training.metrics import Floats, plot_roc
from scbu.records.display import Overview, OverviewTable
from scbu.report.notebook import notes_line, p_value
from scbu.report.pages import FAINT, Page

BY_CHILD = "gaze-by-child.csv"
_MOST_TRANSITIONS = 10
_COLOURS = {"ASD": "#c2571a", "TD": "#1f6fb2"}
_DARK = 0.6
"""The share of a colour scale beyond which text on it is white."""


def render_gaze(result: GazeResult) -> str:
    """Return a `result`'s findings, predictors' AUCs and notes, as text for the terminal."""
    lines = [result.notice, "", *findings(result)]
    if prediction := result.prediction:
        lines += ["", f"AUC on {prediction.children} held-out children ({prediction.protocol}), with 95% intervals:"]
        lines += [f"  {each.name:<14} {each.figures['auc']}" for each in prediction.predictors]
        lines.append(prediction.verdict)
    if result.notes:
        lines += ["", *(f"Note: {note}" for note in result.notes)]
    return "\n".join(lines)


def findings(result: GazeResult) -> Iterator[str]:
    """Yield sentences on who was compared in a `result`, and what differs."""
    groups = (f"{g.children} {g.label} children ({g.seconds / 60:.1f} min of usable gaze)" for g in result.groups)
    regroupings = "every regrouping" if result.exact else f"{result.options.permutations:,} permutations"
    yield f"{' and '.join(groups)}, compared by {regroupings} of the children."
    for name, tests in (("Areas", result.areas), ("Transitions", result.transitions)):
        differing = [_spelled(test) for test in sorted(tests, key=lambda test: test.p) if test.significant]
        found = f"{len(differing)} of {len(tests)} differ after Bonferroni's correction"
        if differing:
            found += f": {'; '.join(differing)}"
        yield f"{name}: {found if tests else 'too few to test'}."


def _spelled(test: GroupTest) -> str:
    return f"{test.name} (ASD {test.asd:.1%}, TD {test.td:.1%}, adjusted p = {test.p_adjusted:.2g})"


def gaze_overview(found: GazeResult) -> Overview:
    """Return what the result `found` shows of itself in Python and in a notebook."""
    tests = [*found.areas, *found.transitions]
    differing = [(t.name, f"{t.asd:.1%}", f"{t.td:.1%}", p_value(t.p_adjusted)) for t in tests if t.significant]
    predictors = [(each.name, each.figures["auc"]) for each in found.prediction.predictors] if found.prediction else []
    return Overview(
        f"Gaze: {len(differing)} of {len(tests)} areas and transitions differ between the groups",
        {"children": {group.label: group.children for group in found.groups}, "differing": len(differing)},
        [
            found.notice,
            OverviewTable("Differences", ("", "ASD", "TD", "Adjusted p"), differing),
            OverviewTable("Held-out children", ("Predictor", "AUC, with its 95% interval"), predictors),
            found.prediction.verdict if found.prediction else "",
            notes_line(found.notes),
        ],
    )


def fill_page(
    page: Page, result: GazeResult, children: Sequence[GazeChild], scores: Mapping[str, HeldOutScores]
) -> None:
    """Add the `result` to the `page`, with a table of the `children`'s own figures and `scores`."""
    for line in [*findings(result), *([result.prediction.verdict] if result.prediction else [])]:
        page.text(line)
    page.heading("What this rests on")
    page.table(
        {"Group": group.label, "Children": group.children, "Recordings": group.recordings}
        | {f"{cause.capitalize()} (s)": round(time) for cause, time in {"kept": group.seconds, **group.dropped}.items()}
        for group in result.groups
    )
    for note in result.notes:
        page.text(note)
    _areas(page, result, children)
    if result.transitions:
        _transitions(page, result.transitions)
    if result.prediction:
        _prediction(page, result.prediction, children, scores)
    label = "shuffled_label" if result.options.shuffle_labels else "label"
    rows = [{"child": child.name, label: child.label} | _own(child, at, scores) for at, child in enumerate(children)]
    page.files[BY_CHILD] = as_csv(rows, result.simulated)


def _areas(page: Page, result: GazeResult, children: Sequence[GazeChild]) -> None:
    page.heading("Where the children looked")
    page.text("An area is named by its row from the top, then its column from the left. Each child counts once.")
    with page.figure("Mean share of the time in each area. A star marks a significant difference.", 9, 2.8) as figure:
        plot_area_maps(figure, result.areas)
    with page.figure("The same gaze on a finer grid.", 7.5, 3.2) as figure:
        plot_point_maps(figure, children)
    with page.figure("The spread of the children's own shares.", 9, 2.8) as figure:
        plot_spread(figure, children)
    page.table([_row("Area", test) for test in result.areas])


def _transitions(page: Page, tests: Sequence[GroupTest]) -> None:
    page.heading("How they scanned")
    words = "Mean share of the moves between each pair of areas, either way. A frame marks a significant difference."
    with page.figure(words, 9, 2.9) as figure:
        plot_transition_maps(figure, tests)
    shown = sorted(tests, key=lambda test: test.p)[: max(_MOST_TRANSITIONS, sum(test.significant for test in tests))]
    page.text(f"The {len(shown)} smallest p-values of the {len(tests)} pairs that occur. results.json has them all.")
    page.table([_row("Pair", test) for test in shown])


def _row(kind: str, test: GroupTest) -> dict[str, object]:
    return {
        kind: test.name,
        "ASD": f"{test.asd:.1%}",
        "TD": f"{test.td:.1%}",
        "Difference (unadjusted 95% interval)": f"{test.difference:+z.1%} ({test.low:z.1%} to {test.high:z.1%})",
        "p": f"{test.p:.2g}",
        "Adjusted p": f"{test.p_adjusted:.2g}{', significant' if test.significant else ''}",
    }


def _prediction(
    page: Page, prediction: Prediction, children: Sequence[GazeChild], scores: Mapping[str, HeldOutScores]
) -> None:
    page.heading("Telling the groups apart")
    page.text(
        f"{prediction.children} held-out children, from {prediction.protocol}. The 95% intervals resample children, "
        "and leave out how much another training would differ. Tracking loss, sex and the stimuli shown say nothing "
        "of where a child looked. What is unrelated to the groups can score well under 0.5 across folds. "
        + prediction.verdict
    )
    gained = any(each.lstm_gain for each in prediction.predictors)
    page.table(
        {"From": each.name, "AUC": each.figures["auc"], "Mean AUC of folds": float(np.mean(each.fold_aucs))}
        | {name.capitalize(): each.figures[name] for name in ("sensitivity", "specificity")}
        | ({"LSTM's gain in AUC": each.lstm_gain} if gained else {})
        for each in prediction.predictors
    )
    truth = is_asd(children)
    held = ~np.isnan([*scores.values()][-1].values)
    with page.figure("Held-out children.", 6.5, 4) as figure:
        plot_roc(figure.subplots(), {name: (truth[held], own.values[held]) for name, own in scores.items()})
    sweep = prediction.sweep
    if not sweep:
        return
    page.heading("Windows and shifts")
    words = f"A dot per fold, filled for the setting that it chose. A second has {sweep.rate:g} frames."
    with page.figure(words, 9, 2.8) as figure:
        plot_sweep(figure, prediction.fits)
    page.text("Held-out windows, scored by each fold's best models on validation. Windows are not independent.")
    rows = (scored.model_dump().items() for scored in prediction.by_window)
    page.table([{key.replace("_", " ").capitalize(): value for key, value in row} for row in rows])
    page.text("model.onnx has the setting that was chosen most often, and has seen every child outside a test split.")


def _own(child: GazeChild, at: int, scores: Mapping[str, HeldOutScores]) -> dict[str, float | None]:
    moves = np.full(len(areas.PAIRS), np.nan) if child.transitions is None else child.transitions
    measures = {
        "tracked": child.tracked,
        **{f"score_{name.lower().replace(' ', '_')}": own.values[at] for name, own in scores.items()},
        **dict(zip([*areas.AREAS, *areas.PAIRS], [*child.shares, *moves], strict=True)),
    }
    return {name: None if np.isnan(value) else round(float(value), 6) for name, value in measures.items()}


def plot_area_maps(figure: Figure, tests: Sequence[GroupTest]) -> None:
    """Draw on `figure` each group's mean shares from the areas' `tests`, and their difference."""
    grids = [100 * np.reshape([getattr(test, key) for test in tests], (areas.SIDE, -1)) for key in ("asd", "td")]
    marked = [divmod(at, areas.SIDE) for at, test in enumerate(tests) if test.significant]
    for axes in _three_maps(figure, grids, list("ABCD"), marked):
        image = axes.images[0]
        for (row, column), value in np.ndenumerate(np.asarray(image.get_array())):
            colour = "white" if abs(value) > _DARK * image.get_clim()[1] else "black"
            words = f"{value:z.1f}{'*' if (row, column) in marked else ''}"
            axes.text(column, row, words, ha="center", va="center", color=colour)


def plot_transition_maps(figure: Figure, tests: Sequence[GroupTest]) -> None:
    """Draw on `figure` each group's mean matrix from the transitions' `tests`, and their difference."""
    by_name = {test.name: test for test in tests}

    def grid(key: str) -> Floats:
        return areas.matrix(np.array([getattr(by_name.get(pair), key, 0) for pair in areas.PAIRS], float))

    marked = [(row, column) for row, column in np.argwhere(grid("significant"))]
    for axes in _three_maps(figure, [100 * grid("asd"), 100 * grid("td")], areas.AREAS, marked):
        axes.tick_params(labelsize=6.5)
        axes.tick_params("x", rotation=90)


def plot_point_maps(figure: Figure, children: Sequence[GazeChild]) -> None:
    """Draw on `figure` where the `children`'s gaze fell, on a finer grid than the areas'."""

    def mean(label: str) -> Floats:
        own = [[areas.density(each.kept) for each in child.recordings] for child in children if child.label == label]
        return np.asarray(100 * np.mean([np.mean(grids, axis=0) for grids in own], axis=0))

    grids = list(map(mean, LABELS))
    panels = figure.subplots(1, 2)
    for axes, label, grid in zip(panels, LABELS, grids, strict=True):
        image = axes.imshow(grid, "magma", PowerNorm(0.5, 0, float(np.max(grids))), extent=(-1, 1, -1, 1))
        borders = np.linspace(-1, 1, areas.SIDE + 1)
        axes.set(title=label, xticks=borders, yticks=borders)
        axes.grid(color="white", linewidth=0.5, alpha=0.6)
    figure.colorbar(image, ax=panels, label="% of the time")


def plot_spread(figure: Figure, children: Sequence[GazeChild]) -> None:
    """Draw on `figure` box plots of the `children`'s own shares of each area."""
    axes = figure.subplots()
    places = np.arange(len(areas.AREAS))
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


def plot_sweep(figure: Figure, fits: Sequence[Fit]) -> None:
    """Draw on `figure` the validation AUC of each of the `fits`: a dot per fold, filled where it was chosen."""
    axes = figure.subplots()
    settings = sorted({(fit.window, fit.shift) for fit in fits})
    for fit in fits:
        place = settings.index((fit.window, fit.shift)) + (fit.fold - 3) / 16
        fill = "full" if fit.rank == 1 else "none"
        axes.plot(place, fit.validation_auc, "o", color=_COLOURS["TD"], fillstyle=fill)
    axes.axhline(0.5, color=FAINT, linewidth=0.8)
    axes.set_xticks(range(len(settings)), [f"{window}, {shift}" for window, shift in settings])
    axes.set(xlabel="Window and shift, in frames", ylabel="AUC on validation windows", xlim=(-0.5, len(settings) - 0.5))


def _three_maps(
    figure: Figure, grids: Sequence[Floats], names: Sequence[str], marked: Sequence[tuple[int, int]]
) -> list[Axes]:
    panels = list(figure.subplots(1, 3))
    difference = grids[0] - grids[1]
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
