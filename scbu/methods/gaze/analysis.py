"""`scbu gaze`, from a cohort to its page."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scbu.formats.cohort import read_cohort
from scbu.methods.gaze import report, statistics
from scbu.methods.gaze.cohort import GazeChild, read_children, smallest_group
from scbu.methods.gaze.prediction import (
    FEWEST_TO_TRAIN,
    FOLDS,
    LSTM,
    THRESHOLD,
    HeldOutScores,
    baselines,
    folds_of,
    prediction_of,
    saved_scores,
    smallest_unit_count,
)
from scbu.methods.gaze.reading import TABLE, check_scale
from scbu.methods.gaze.records import GazeCard, GazeOptions, GazeResult, LstmSweep, Prediction
from scbu.methods.inputs import read_preset
from scbu.perception.onnx_model import OnnxModel
from scbu.records import AnyPath
from scbu.report.pages import Page, check_folder
from scbu.util.errors import InputError, needs_extra
from scbu.util.files import checked

_KIND = "gaze"
_NOTICE = "For research on groups. Nothing here is clinically validated, or a result for any one child."
_SIMULATED = "SIMULATED: these are not real children, and no figure is clinical accuracy."
_SHUFFLED = "SHUFFLED LABELS: this is a control, and any finding in it is chance."


def compare_gaze(
    cohort: AnyPath,
    out: AnyPath | None = None,
    *,
    lstm: AnyPath | None = None,
    windows: str | None = None,
    shifts: str | None = None,
    model: AnyPath | None = None,
    **options: object,
) -> GazeResult:
    """Test where two groups of children look, and how they scan.

    Args:
        cohort: A table of recordings, each labelled ASD or TD.
        out: A folder for the page, the tables and any model. Without it, nothing is written but the cache.
        lstm: A preset or a file of settings with which to train the LSTM.
        windows: Window lengths in frames, as in `50,100`, in place of the preset's.
        shifts: Shifts in frames, in place of the preset's.
        model: A saved `model.onnx` to score, in place of training one.
        **options: The fields of `GazeOptions`.

    Returns:
        The group tests, and how well held-out children were told apart.

    Raises:
        InputError: If a recording or an option cannot be used, or a group has too few children.
    """
    asked = checked(options, GazeOptions, "options")
    entries = read_cohort(cohort, ages=False)
    if (lstm and model) or ((windows or shifts) and not lstm):
        raise InputError("--windows and --shifts go with --lstm, and --model goes in its place")
    sweep = sweep_named(lstm, windows, shifts) if lstm else None
    saved = OnnxModel(Path(model), GazeCard) if model else None
    if sweep:
        with needs_extra("train", "Training the LSTM"):
            import scbu.methods.gaze.lstm  # noqa: F401 (before any slow work)
    if out is not None:
        files = (report.BY_CHILD, "model.onnx", "model.safetensors")
        check_folder(Path(out), _KIND, files, [Path(cohort), *(entry.path for entry in entries)])

    children, notes = read_children(entries, asked)
    if smallest_group(children) < statistics.MIN_CHILDREN:
        problem = (
            f"{cohort}: comparing needs at least {statistics.MIN_CHILDREN} children with usable gaze in each group."
        )
        raise InputError(" ".join([problem, *notes[::-1]]))
    tables = [each.frames for child in children for each in child.recordings if each.source == TABLE]
    if tables and not asked.screen:
        check_scale(tables)
    simulated = any(each.simulated for child in children for each in child.recordings)
    warnings = [_SIMULATED] if simulated else []
    if asked.shuffle_labels:
        warnings.append(_SHUFFLED)
    if saved:
        warnings += [f"The model's training was marked {saved.card.warning}"] if saved.card.warning else []
        notes.append(f"The LSTM is the saved model {model}, with a window of {saved.card.window} frames.")
    families = {
        "area": statistics.compare_areas(children, asked),
        "transition": statistics.compare_transitions(children, asked),
    }
    tracking = statistics.compare_tracking(children, asked)
    prediction, scores = _predict(children, sweep, saved, asked.seed, Path(cohort))
    result = GazeResult(
        notice=" ".join([*warnings, _NOTICE]),
        simulated=simulated,
        options=asked,
        groups=list(statistics.groups_of(children)),
        exact=families["area"].exact,
        areas=families["area"].tests,
        transitions=families["transition"].tests,
        tracking=tracking,
        prediction=prediction,
        notes=[*statistics.cautions(children, families, tracking), *notes],
    )
    if out is not None:
        marks = {"SIMULATED": simulated, "SHUFFLED LABELS": asked.shuffle_labels}
        mark = ", ".join(name for name, applies in marks.items() if applies)
        page = Page(_KIND, "Gaze patterns", result.notice, mark)
        report.fill_page(page, result, children, scores)
        if sweep and prediction:
            from scbu.methods.gaze.lstm import save_final

            save_final(children, prediction.fits, sweep, asked.seed, " ".join(warnings), Path(out))
        page.write(Path(out), result)
    return result


def sweep_named(name: AnyPath, windows: str | None, shifts: str | None) -> LstmSweep:
    """Read the preset or settings file `name`, with other `windows` or `shifts` if they are given, as in `50,100`."""
    lists = {key: given for key, given in (("windows", windows), ("shifts", shifts)) if given}
    return checked(read_preset(name, LstmSweep, __file__).model_dump() | lists, LstmSweep, "options")


def _predict(
    children: Sequence[GazeChild], sweep: LstmSweep | None, saved: OnnxModel[GazeCard] | None, seed: int, cohort: Path
) -> tuple[Prediction | None, dict[str, HeldOutScores]]:
    folds = folds_of(children, seed)
    fewest = min((smallest_unit_count(children, fold.train) for fold in folds), default=0)
    if (sweep and fewest < FOLDS) or (saved and not folds):
        raise InputError(
            f"{cohort}: the LSTM needs {FEWEST_TO_TRAIN if sweep else FOLDS} children with "
            f"usable gaze in each group, or a split with {FOLDS} of each to train and 1 to test"
        )
    if not folds:
        return None, {}
    values = saved_scores(saved, children, folds) if saved else None
    details = {}
    if sweep:
        from scbu.methods.gaze.lstm import sweep_folds

        values, fits, by_window = sweep_folds(children, folds, sweep, seed)
        details = {"sweep": sweep, "fits": fits, "by_window": by_window}
    scores = {} if values is None else {LSTM: HeldOutScores(values, np.full(len(children), THRESHOLD))}
    scores |= baselines(children, folds)
    return prediction_of(children, folds, scores, seed).model_copy(update=details), scores
