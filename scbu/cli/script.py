"""The `scbu script` command."""

from typing import Annotated, Any

import typer

from scbu.cli.options import AgeMonths, Input, with_settings
from scbu.cli.output import print_notes


@with_settings()
def command(
    path: Input,
    prompt: Annotated[bool, typer.Option("--prompt", help="Print the whole first prompt.")] = False,
    age_months: AgeMonths = None,
    **settings: Any,
) -> None:
    """Print a visit's script."""
    from scbu import api

    script = api.script(path, age_months=age_months, **settings)
    print_notes(script.notes)
    print(api.first_prompt(script) if prompt else script.text, end="")
