"""Script-centric behaviour understanding. Research software, and not clinically validated.

The names in `__all__` are the Python API. A visit goes through `perceive`, `read_events`, `script` and `assess`, each
of which runs those before it unless it is given their record. See docs/python.md.
"""

import importlib
import typing

if typing.TYPE_CHECKING:
    from scbu.errors import InputError, ScbuError
    from scbu.evals.simulation import simulate
    from scbu.methods.face.training import train_face
    from scbu.pipeline import draft_codes
    from scbu.pipeline.examples import copy_examples
    from scbu.pipeline.forgetting import forget
    from scbu.pipeline.saving import load, save
    from scbu.pipeline.stages import agree, assess, check_models, dry_run, export_events, perceive, read_events, script
    from scbu.records import Assessment, Coding, Event, Script, Trial
    from scbu.records.agreement import Agreement
    from scbu.records.evaluation import Evaluation, Forecast
    from scbu.records.forgetting import Forgotten
    from scbu.records.gaze import GazeResult
    from scbu.records.log import Log
    from scbu.records.plan import Plan
    from scbu.records.standing import Check
    from scbu.studies import compare_gaze, evaluate, forecast, train_eye_contact

__version__ = "0.1.0"
__all__ = [
    "Agreement", "Assessment", "Check", "Coding", "Evaluation", "Event", "Forecast", "Forgotten", "GazeResult",
    "InputError", "Log", "Plan", "ScbuError", "Script", "Trial",
    "agree", "assess", "check_models", "compare_gaze", "copy_examples", "draft_codes", "dry_run", "evaluate",
    "export_events", "forecast", "forget", "load", "perceive", "read_events", "save", "script", "simulate",
    "train_eye_contact", "train_face",
]  # fmt: skip

_HOMES = {
    "errors": ("InputError", "ScbuError"),
    "evals.simulation": ("simulate",),
    "methods.face.training": ("train_face",),
    "pipeline": ("draft_codes",),
    "pipeline.examples": ("copy_examples",),
    "pipeline.forgetting": ("forget",),
    "pipeline.saving": ("load", "save"),
    "pipeline.stages": (
        "agree",
        "assess",
        "check_models",
        "dry_run",
        "export_events",
        "perceive",
        "read_events",
        "script",
    ),
    "records": ("Assessment", "Coding", "Event", "Script", "Trial"),
    "records.agreement": ("Agreement",),
    "records.evaluation": ("Evaluation", "Forecast"),
    "records.forgetting": ("Forgotten",),
    "records.gaze": ("GazeResult",),
    "records.log": ("Log",),
    "records.plan": ("Plan",),
    "records.standing": ("Check",),
    "studies": ("compare_gaze", "evaluate", "forecast", "train_eye_contact"),
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


# Hidden from type checkers, which would otherwise accept any misspelt name.
if not typing.TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imported on first use, so that `scbu --help` does not pay for it."""
        for home, names in _HOMES.items():
            if name in names:
                importlib.import_module("scbu.report.notebook")
                return getattr(importlib.import_module(f"scbu.{home}"), name)
        raise AttributeError(f"module 'scbu' has no attribute {name!r}")
