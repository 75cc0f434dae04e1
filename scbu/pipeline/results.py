"""An assessment's files."""

from pathlib import Path

from scbu import progress
from scbu.drafts import drafted_together, write_private
from scbu.records import AnyPath, Assessment
from scbu.report.html import render_report


def result_files(folder: AnyPath) -> list[Path]:
    """The result comes last, so that where it is, the others are too."""
    return [Path(folder, name) for name in ("script.txt", "report.html", "result.json")]


def write_result(assessment: Assessment, folder: AnyPath, templates: Path | None = None) -> None:
    """Write the script, the report and the result, in place of any earlier ones."""
    progress.stop_check()()  # An interrupted run must not write over a later one's.
    contents = (assessment.script, render_report(assessment, templates), assessment.model_dump_json(indent=2) + "\n")
    with drafted_together(Path(folder), last=result_files(folder)[-1].name) as draft:
        for file, content in zip(result_files(draft), contents, strict=True):
            write_private(file, content)
