"""`scbu events`."""

from pathlib import Path
from typing import Annotated

import typer

from scbu.cli.output import Input, print_notes, printable


def events(
    path: Input,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write a .csv file.")] = None,
) -> None:
    """Print a visit's events as CSV."""
    from scbu import pipeline

    coding = pipeline.read_events(path) if output is None else pipeline.export_events(path, output)
    print_notes(coding.notes)
    if output is None:
        print(printable(pipeline.events_as_csv(coding.events)), end="")
