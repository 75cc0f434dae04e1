"""The work on whole cohorts, as Python calls it. Nothing heavy is imported until it is needed."""

from typing import Any, Literal, TypedDict, Unpack

from scbu import evals, progress
from scbu.errors import check_keywords, needs_extra
from scbu.records import AnyPath
from scbu.records.gaze import GazeResult

evaluate = progress.interruptible(evals.evaluate)
forecast = progress.interruptible(evals.forecast)


class _GazeOptions(TypedDict, total=False):
    lstm: AnyPath | None
    windows: str | None
    shifts: str | None
    model: AnyPath | None
    screen: str | tuple[float, float] | None
    head: bool
    confidence: float
    most_faces: int
    all_stimuli: bool
    permutations: int
    seed: int
    shuffle_labels: bool
    face: int | None
    fps: float | None


def compare_gaze(cohort: AnyPath, out: AnyPath | None = None, **options: Unpack[_GazeOptions]) -> GazeResult:
    """Test where two groups look and how they scan. With `out`, write the page, the tables and any model there."""
    from scbu.methods import gaze

    check_keywords(options, _GazeOptions.__annotations__)
    return gaze.compare_gaze(cohort, out, **options)


class _ContactOptions(TypedDict, total=False):
    preset: AnyPath
    adult: Literal["doctor", "parent"]
    children: int
    seed: int
    shuffle_labels: bool
    show_frames: bool


def train_eye_contact(cohort: AnyPath | None, out: AnyPath, **options: Unpack[_ContactOptions]) -> dict[str, Any]:
    """Learn eye contact from a table of coded visits or, with None, from rendered ones.

    Writes a page and `model.onnx` into `out`, and returns the content of `results.json`.
    """
    check_keywords(options, _ContactOptions.__annotations__)
    with needs_extra("video,train", "Training an eye-contact model"):
        from scbu.methods.eye_contact.study import train
    return train(cohort, out, **options).results
