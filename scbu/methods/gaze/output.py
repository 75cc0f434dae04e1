"""The page of results, and the children's own figures as a table."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from scbu.files import write_private
from scbu.formats.cells import as_cell
from scbu.methods.gaze import areas, figures
from scbu.methods.gaze.baselines import Scores
from scbu.methods.gaze.cohort import Child
from scbu.methods.gaze.summary import findings
from scbu.records.gaze import GazeResult, GroupTest, Prediction
from scbu.training.page import Page

FILES = ("results.json", "gaze-by-child.csv", "model.onnx", "model.safetensors")
_MOST_TRANSITIONS = 10


def write(page: Page, result: GazeResult, children: Sequence[Child], scores: Mapping[str, Scores]) -> None:
    """Write both, and `results.json`."""
    for line in [*findings(result), *([result.prediction.verdict] if result.prediction else [])]:
        page.text(line)
    page.heading("What this rests on")
    page.table(
        [
            {"Group": group.label, "Children": group.children, "Recordings": group.recordings}
            | {
                f"{cause.capitalize()} (s)": f"{time:,.0f}"
                for cause, time in {"kept": group.seconds, **group.dropped}.items()
            }
            for group in result.groups
        ]
    )
    for note in result.notes:
        page.text(note)
    _areas(page, result, children)
    if result.transitions:
        _transitions(page, result.transitions)
    if result.prediction:
        _prediction(page, result.prediction, children, scores)
    write_private(page.folder / FILES[1], _by_child(children, scores).write_csv(float_precision=6))
    page.write(result)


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
        [
            {"From": each.name, "AUC": each.figures["auc"], "Mean AUC of folds": float(np.mean(each.fold_aucs))}
            | {name.capitalize(): each.figures[name] for name in ("sensitivity", "specificity")}
            | ({"LSTM's gain in AUC": each.lstm_gain or ""} if gained else {})
            for each in prediction.predictors
        ]
    )
    truth, held = np.array([child.label == "ASD" for child in children]), ~np.isnan([*scores.values()][-1].values)
    page.roc("Held-out children.", {name: (truth[held], own.values[held]) for name, own in scores.items()})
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


def _by_child(children: Sequence[Child], scores: Mapping[str, Scores]) -> pl.DataFrame:
    still = np.full(len(areas.PAIRS), np.nan)
    measures = np.array(
        [[*child.shares, *(still if child.transitions is None else child.transitions)] for child in children]
    )
    return pl.DataFrame(
        {
            "child": [as_cell(child.name) for child in children],
            "label": [child.label for child in children],
            "tracked": [child.tracked for child in children],
            **{f"score_{name.lower().replace(' ', '_')}": own.values for name, own in scores.items()},
            **dict(zip([*areas.AREAS, *areas.PAIRS], measures.T, strict=True)),
        },
        nan_to_null=True,
    )
