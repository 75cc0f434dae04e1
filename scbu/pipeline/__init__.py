"""Joins the stages, for the commands and for the Python API.

Stages with heavy imports are loaded where they are used, so that coded events never wait for them.
"""

from scbu.pipeline.assessing import assess, dry_run, first_prompt
from scbu.pipeline.checking import check_models
from scbu.pipeline.comparing import agree
from scbu.pipeline.converting import draft_codes, events_as_csv, export_events, read_events
from scbu.pipeline.scripting import script
from scbu.pipeline.watching import perceive
from scbu.report.comparison import render_agreement
from scbu.report.models import render_check, render_plan
from scbu.report.summary import render_summary

__all__ = [
    "agree",
    "assess",
    "check_models",
    "draft_codes",
    "dry_run",
    "events_as_csv",
    "export_events",
    "first_prompt",
    "perceive",
    "read_events",
    "render_agreement",
    "render_check",
    "render_plan",
    "render_summary",
    "script",
]
