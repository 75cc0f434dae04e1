"""From a labelled folder to saved models and a page of results."""

from pathlib import Path
from typing import Any

from scbu.methods.inputs import read_preset
from scbu.records import AnyPath
from scbu.records.face_model import FaceSettings
from scbu.report.pages import Page, check_folder
from scbu.util.errors import InputError, needs_extra

_KIND = "train face"
_NOTICE = "These figures hold for photographs like these. A face's appearance is no ground for a diagnosis."


def train_face(
    folder: AnyPath,
    out: AnyPath,
    *,
    preset: AnyPath = "small",
    positive: str | None = None,
    subject: str | None = None,
    align: bool = True,
    seed: int = 0,
) -> dict[str, Any]:
    """Train, prune, quantise and test the multi-scale face model.

    Args:
        folder: Holds a folder of photographs for each label.
        out: The folder for the models and the page.
        preset: `small`, `paper`, or a file like theirs.
        positive: The label that the model's score stands for.
        subject: A regular expression that finds the person in a photograph's path.
        align: Cut each face out as perception does.
        seed: Decides the splits and the training.

    Returns:
        The content of `results.json`.

    Raises:
        InputError: If the photographs or settings cannot be used, or `out` already holds a model.
    """
    with needs_extra("train", "Training"):
        from scbu.methods.face.dataset import read_faces
        from scbu.methods.face.experiment import FaceExperiment
        from scbu.methods.face.network import DinoBackbone
        from scbu.methods.face.report import fill_page

    settings = read_preset(preset, FaceSettings, __file__)
    check_folder(Path(out), _KIND)
    earlier = Path(out, "face.onnx")
    if earlier.exists():
        raise InputError(f"{earlier}: a trained model is there, and it would be replaced; write elsewhere")
    backbone = DinoBackbone(settings)
    faces = read_faces(Path(folder), backbone.shape.scales[0], positive, subject, align)
    experiment = FaceExperiment(faces, settings, backbone, seed)
    experiment.run(Path(out))
    page = Page(_KIND, "Multi-scale face model", _NOTICE)
    results = fill_page(experiment, page)
    page.write(Path(out), results)
    return results
