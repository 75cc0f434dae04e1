"""`scbu agree`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from scbu.cli.options import INPUT_HELP, with_settings
from scbu.cli.output import print_notes, printable


@with_settings("templates")
def agree(
    a: Annotated[Path, typer.Argument(metavar="A", help=INPUT_HELP)],
    b: Annotated[Path, typer.Argument(metavar="B", help="Another coding of the same visit.")],
    tolerance: Annotated[float, typer.Option(metavar="SECONDS", help="How far apart two onsets may be.")] = 0.5,
    json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    **settings: Any,
) -> None:
    """Compare two codings of a visit, human or machine."""
    from scbu import pipeline

    found = pipeline.agree(a, b, tolerance=tolerance, **settings)
    print_notes(found.notes)
    print(found.model_dump_json(indent=2, ensure_ascii=True) if json else printable(pipeline.render_agreement(found)))
