"""The `scbu train` command."""

import typer

from scbu.cli.options import add_commands

command = typer.Typer(help="Train a companion method's model.", no_args_is_help=True, rich_markup_mode=None)
add_commands(command, __name__, __path__)
