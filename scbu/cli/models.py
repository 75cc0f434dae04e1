"""The `scbu models` command."""

from typing import Annotated

import typer

from scbu.cli.options import Budget, Json, Models, PanelFile
from scbu.cli.output import print_record

command = typer.Typer(help="Try language models before trusting them.", no_args_is_help=True, rich_markup_mode=None)


@command.command()
def check(
    specs: Annotated[list[str] | None, typer.Argument(metavar="[SPEC]...", help="The same as --model.")] = None,
    model: Models = None,
    panel: PanelFile = None,
    budget: Budget = None,
    json: Json = False,
) -> None:
    """Run models on fictional controls. One that fails is not counted in later panels.

    With no model named, the embedded panel is checked.
    """
    from scbu import api
    from scbu.report.models import render_check

    found = api.check_models([*(specs or ()), *(model or ())], panel=panel, budget=budget)
    print_record(found, json, render_check)
