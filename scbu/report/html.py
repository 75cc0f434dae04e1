"""The report: one HTML file that loads nothing."""

from pathlib import Path

import jinja2

from scbu.records import Assessment, clock, seconds
from scbu.report import HEADLINES, agreement, observation


def render_report(assessment: Assessment) -> str:
    """The report's HTML. Text from files and models is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(clock=clock, seconds=seconds)
    return environment.get_template("report.html.j2").render(
        assessment,
        headline=HEADLINES[assessment.result],
        agreement=agreement(assessment),
        observation=observation(assessment),
    )
