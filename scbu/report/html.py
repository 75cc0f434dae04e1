"""The report: one HTML file that loads nothing."""

from pathlib import Path

from scbu import templating
from scbu.records import Assessment
from scbu.report import HEADLINES, agreement, observation, refused_settings, stability, standing


def render_report(assessment: Assessment, templates: Path | None = None) -> str:
    """The report's HTML. Text from files and models is escaped."""
    return templating.render(
        "report.html.j2",
        templates,
        **dict(assessment),
        headline=HEADLINES[assessment.result],
        agreement=agreement(assessment),
        observation=observation(assessment),
        repeats=stability(assessment),
        standings=[(seat, standing(seat)) for seat in assessment.audit.seats],
        refused=refused_settings(assessment),
    )
