"""The `scbu forget` command."""

from pathlib import Path
from typing import Annotated

import typer

from scbu.cli.options import Json
from scbu.cli.output import print_record


def command(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH...", help="Any input, or a folder of them: where it is, or where it was."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Forget every visit.")] = False,
    observation: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this observation or sheet, in a file of several.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be removed; remove nothing.")] = False,
    json: Json = False,
) -> None:
    """Remove visits' traces from the cache. Their own files and your results stay."""
    from scbu.api import forget
    from scbu.report.forgotten import render_forgotten

    found = forget(*paths or (), everything=everything, observation=observation, dry_run=dry_run)
    print_record(found, json, render_forgotten)
