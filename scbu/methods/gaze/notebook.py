"""What a gaze result shows of itself in Python and in a notebook."""

from scbu.methods.gaze.records import GazeResult
from scbu.records.display import Overview, Table
from scbu.report.notebook import notes_line, p_value


def gaze_overview(found: GazeResult) -> Overview:
    """Return what `found` shows of itself."""
    tests = [*found.areas, *found.transitions]
    differing = [(t.name, f"{t.asd:.1%}", f"{t.td:.1%}", p_value(t.p_adjusted)) for t in tests if t.significant]
    predictors = [(each.name, each.figures["auc"]) for each in found.prediction.predictors] if found.prediction else []
    return Overview(
        f"Gaze: {len(differing)} of {len(tests)} areas and transitions differ between the groups",
        {"children": {group.label: group.children for group in found.groups}, "differing": len(differing)},
        [
            found.notice,
            Table("Differences", ("", "ASD", "TD", "Adjusted p"), differing),
            Table("Held-out children", ("Predictor", "AUC, with its 95% interval"), predictors),
            found.prediction.verdict if found.prediction else "",
            notes_line(found.notes),
        ],
    )
