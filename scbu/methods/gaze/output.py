"""The page of results, and the children's own figures as a table."""

from collections.abc import Mapping, Sequence

import numpy as np

from scbu.formats.table_writer import as_csv
from scbu.methods.gaze import areas, figures
from scbu.methods.gaze.baselines import Scores
from scbu.methods.gaze.cohort import Child, is_asd
from scbu.methods.gaze.records import GazeResult, GroupTest, Prediction
from scbu.methods.gaze.summary import findings
from scbu.methods.training import plots
from scbu.report.pages import Page

BY_CHILD = "gaze-by-child.csv"
_MOST_TRANSITIONS = 10


def present(page: Page, result: GazeResult, children: Sequence[Child], scores: Mapping[str, Scores]) -> None:
    """Add both."""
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


def _areas(page: Page, result: GazeResult, children: Sequence[Child]) -> None:
    page.heading("Where the children looked")
    page.text("An area is named by its row from the top, then its column from the left. Each child counts once.")
    with page.figure("Mean share of the time in each area. A star marks a significant difference.", 9, 2.8) as figure:
        figures.area_maps(figure, result.areas)
    with page.figure("The same gaze on a finer grid.", 7.5, 3.2) as figure:
        figures.point_maps(figure, children)
    with page.figure("The spread of the children's own shares.", 9, 2.8) as figure:
        figures.spread(figure, children)
    page.table([_row("Area", test) for test in result.areas])


def _transitions(page: Page, tests: Sequence[GroupTest]) -> None:
    page.heading("How they scanned")
    words = "Mean share of the moves between each pair of areas, either way. A frame marks a significant difference."
    with page.figure(words, 9, 2.9) as figure:
        figures.transition_maps(figure, tests)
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
        "Adjusted p": f"{test.p_adjusted:.2g}{', significant' * test.significant}",
    }


def _prediction(page: Page, prediction: Prediction, children: Sequence[Child], scores: Mapping[str, Scores]) -> None:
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
    truth, held = is_asd(children), ~np.isnan([*scores.values()][-1].values)
    with page.figure("Held-out children.", 6.5, 4) as figure:
        plots.roc(figure.subplots(), {name: (truth[held], own.values[held]) for name, own in scores.items()})
    if not (sweep := prediction.sweep):
        return
    page.heading("Windows and shifts")
    words = f"A dot per fold, filled for the setting that it chose. A second has {sweep.rate:g} frames."
    with page.figure(words, 9, 2.8) as figure:
        figures.sweep(figure, prediction.fits)
    page.text("Held-out windows, scored by each fold's best models on validation. Windows are not independent.")
    rows = (scored.model_dump().items() for scored in prediction.by_window)
    page.table([{key.replace("_", " ").capitalize(): value for key, value in row} for row in rows])
    page.text("model.onnx has the setting that was chosen most often, and has seen every child outside a test split.")


def _own(child: Child, at: int, scores: Mapping[str, Scores]) -> dict[str, float | None]:
    moves = np.full(len(areas.PAIRS), np.nan) if child.transitions is None else child.transitions
    measures = {
        "tracked": child.tracked,
        **{f"score_{name.lower().replace(' ', '_')}": own.values[at] for name, own in scores.items()},
        **dict(zip([*areas.AREAS, *areas.PAIRS], [*child.shares, *moves], strict=True)),
    }
    return {name: None if np.isnan(value) else round(float(value), 6) for name, value in measures.items()}
