"""`scbu doctor`."""

import typer

from scbu.cli.options import Json
from scbu.cli.output import printable


def command(json: Json = False) -> None:
    """Report what is installed, missing or misconfigured, with the fix for each."""
    from scbu.doctor import examining

    findings = examining.examine()
    print(examining.as_json(findings) if json else printable(examining.as_text(findings)))
    raise typer.Exit(0 if examining.is_sound(findings) else 1)
