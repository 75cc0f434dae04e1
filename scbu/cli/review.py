"""The `scbu review` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from scbu.cli.options import Budget, Models, PanelFile, with_settings


@with_settings()
def command(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="Any input, or a folder of visits, which may be empty.")],
    model: Models = None,
    panel: PanelFile = None,
    budget: Budget = None,
    reviewer: Annotated[str, typer.Option(metavar="NAME", help="Fills in who is reviewing.")] = "",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="By default, any that is free.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page, besides printing its address.")] = True,
    **settings: Any,
) -> None:
    """Check visits against their video, correct and sign them."""
    from scbu.review.options import ReviewOptions
    from scbu.review.server import serve

    options = ReviewOptions(
        path=path, models=model or [], panel=panel, budget=budget, reviewer=reviewer, settings=settings
    )
    serve(options, port, browser)
