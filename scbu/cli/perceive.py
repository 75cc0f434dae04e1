"""`scbu perceive`."""

from pathlib import Path
from typing import Annotated

import typer

from scbu.cli.options import Input
from scbu.cli.output import print_notes


def perceive(path: Input, out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")]) -> None:
    """Measure a video, or a visit's videos; write log.parquet."""
    from scbu import pipeline

    print_notes(pipeline.perceive(path, out).notes)
    print(out / "log.parquet")
