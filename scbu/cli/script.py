"""`scbu script`."""

from typing import Annotated, Any

import typer

from scbu.cli.options import Input, with_settings
from scbu.cli.output import print_notes


@with_settings()
def command(
    path: Input,
    prompt: Annotated[bool, typer.Option("--prompt", help="Print the whole first prompt.")] = False,
    **settings: Any,
) -> None:
    """Print a visit's script."""
    from scbu import pipeline

    written = pipeline.script(path, **settings)
    print_notes(written.notes)
    print(pipeline.first_prompt(written) if prompt else written.text, end="")
