"""Script-centric behaviour understanding. The Python API is `scbu.pipeline`, re-exported here."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scbu.pipeline import (
        agree,
        assess,
        check_models,
        draft_codes,
        dry_run,
        export_events,
        perceive,
        read_events,
        script,
    )

__all__ = [
    "agree",
    "assess",
    "check_models",
    "draft_codes",
    "dry_run",
    "export_events",
    "perceive",
    "read_events",
    "script",
]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `scbu --help` does not pay for it.
    if name in __all__:
        return getattr(import_module("scbu.pipeline"), name)
    raise AttributeError(f"module 'scbu' has no attribute {name!r}")
