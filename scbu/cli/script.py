"""`scbu script`."""

from typing import Annotated

import typer

from scbu.cli.output import Input, print_notes


def script(
    path: Input,
    prompt: Annotated[bool, typer.Option("--prompt", help="Print the whole first prompt.")] = False,
) -> None:
    """Print a visit's script."""
    from scbu import pipeline

    written = pipeline.script(path)
    print_notes(written.notes)
    print(pipeline.first_prompt(written) if prompt else written.text, end="")
