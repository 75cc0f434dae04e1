"""The face model's page of results."""

from dataclasses import asdict
from typing import Any

import numpy as np

from scbu.methods.face.experiment import FULL, INT8, SINGLE, FaceExperiment
from scbu.methods.training import metrics
from scbu.methods.training.metrics import plot_learning, plot_roc
from scbu.records.face_model import SMILE_LABELS
from scbu.records.training import Estimate
from scbu.report.pages import Page

_LANDMARKS = "Landmark smile score"
_SHOWN = {"accuracy": "Accuracy", "auc": "AUC", "sensitivity": "Sensitivity", "specificity": "Specificity"}


def fill_page(experiment: FaceExperiment, page: Page) -> dict[str, Any]:
    """Add an `experiment`'s results to the `page`, and return its figures. It shows no face."""
    faces, (train, test) = experiment.faces, experiment.split
    labels = np.array(faces.labels)
    people = [faces.people[at] for at in test]
    tested = {name: (each.scores, each.threshold) for name, each in experiment.tested.items()}
    if faces.label.lower() in SMILE_LABELS and faces.found.any():
        landmarks = np.nan_to_num(faces.landmark_smile, nan=0.5)
        tested[_LANDMARKS] = landmarks[test], metrics.youden(labels[train], landmarks[train])
    figures = {name: metrics.evaluate(labels[test], scores, people, at) for name, (scores, at) in tested.items()}
    differences = {
        f"{one} against {other.lower()}": metrics.difference(
            labels[test], tested[one][0], tested[other][0], people, (tested[one][1], tested[other][1])
        )
        for one, other in ((FULL, SINGLE), (INT8, FULL), (FULL, _LANDMARKS))
        if other in tested
    }
    notes = _notes(experiment, _LANDMARKS in tested)
    for note in notes:
        page.text(note)
    page.heading(f"On the {len(test)} held-out photographs")
    page.table({"Model": name} | {words: each[key] for key, words in _SHOWN.items()} for name, each in figures.items())
    page.table({"Difference": name, "Accuracy": d["accuracy"], "AUC": d["auc"]} for name, d in differences.items())
    with page.figure("On the held-out photographs.", 6.5, 4) as figure:
        plot_roc(figure.subplots(), {name: (labels[test], scores) for name, (scores, _) in tested.items()})

    page.heading("Size and speed")
    speed_up = experiment.milliseconds[FULL] / experiment.milliseconds[INT8]
    sizes = {name: each.parameters for name, each in experiment.tested.items()}
    page.table(
        {"Model": name, "Parameters": n, "ms a face": experiment.milliseconds.get(name)} for name, n in sizes.items()
    )
    page.text(f"Pruned INT8 is {speed_up:.2f} times as fast as FP32, in ONNX Runtime on one thread of this machine.")

    page.heading("Training")
    page.table(
        {"Learning rate": c.schedule.learning_rate, "Epochs": c.schedule.epochs, "Validation AUC": c.auc}
        | {"Youden's threshold": c.threshold}
        for c in experiment.tried
    )
    with page.figure("Each fold's training, and the weights that the final model gives its scales.") as figure:
        loss, auc, fusion = figure.subplots(1, 3)
        plot_learning(loss, auc, max(experiment.tried, key=lambda choice: choice.auc).histories)
        fusion.bar(list(map(str, experiment.fusion)), list(experiment.fusion.values()))
        fusion.set(xlabel="Scale, in pixels", ylabel="Fusion weight")

    def plain(found: dict[str, dict[str, Estimate]]) -> dict[str, Any]:
        return {name: {key: asdict(estimate) for key, estimate in each.items()} for name, each in found.items()}

    return {
        "format": 1,
        "label": faces.label,
        "notes": notes,
        "models": plain(figures),
        "differences": plain(differences),
        "thresholds": {name: at for name, (_, at) in tested.items()},
        "parameters": sizes,
        "milliseconds": experiment.milliseconds,
        "speed_up": speed_up,
        "fusion": experiment.fusion,
        "settings": experiment.settings.model_dump(),
        "seed": experiment.seed,
    }


def _notes(experiment: FaceExperiment, with_landmarks: bool) -> list[str]:
    faces = experiment.faces
    total = len(experiment.faces.labels)
    notes = [
        f"{sum(faces.labels):,} of {total:,} photographs are '{faces.label}'. The epochs and thresholds were chosen on "
        "validation, before any held-out photograph was scored. Brackets hold 95% intervals, from resampling people.",
        f"They show {len(set(faces.people)):,} people, none of whom is on both sides of any split."
        if faces.named_people
        else "Not every photograph names its person, so someone may be on both sides of a split, which flatters the "
        "figures. File them as LABEL/PERSON/, or give --subject.",
    ]
    if missed := int((~faces.found).sum()):
        notes.append(f"{missed:,} photographs were not aligned, and were used whole.")
    unscored = np.isnan(faces.landmark_smile[experiment.split.held]).sum()
    if with_landmarks and unscored:
        notes.append(f"The landmarks give no score to {unscored} held-out photographs, which count as 0.5.")
    return notes
