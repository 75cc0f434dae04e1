"""`scbu assess`."""

import hashlib
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from scbu.cli.options import Input, with_settings
from scbu.cli.output import printable


@with_settings()
def assess(
    path: Input,
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="SPEC", help="'rubric' or provider:model[@base_url]. Repeat it for a panel."),
    ] = None,
    panel: Annotated[Path | None, typer.Option(metavar="FILE", help="A panel file, in place of --model.")] = None,
    decider: Annotated[str | None, typer.Option(metavar="SPEC", help="Who writes the rationale.")] = None,
    strategy: Annotated[
        Literal["single", "vote", "debate"] | None, typer.Option(help="By default, several models debate.")
    ] = None,
    rounds: Annotated[
        int | None,
        typer.Option(metavar="N", help="Most rounds of discussion: 5, or 2 for the embedded panel."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, under ./scbu-results.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Print result.json in place of the summary.")] = False,
    **settings: Any,
) -> None:
    """Judge a visit; write result.json, script.txt and report.html.

    With no model named, the embedded panel runs on this machine.
    """
    from scbu import pipeline

    out = out or _default_folder(path, settings["observation"])
    assessment = pipeline.assess(
        path, model or (), panel=panel, decider=decider, strategy=strategy, rounds=rounds, out=out, **settings
    )
    print(
        assessment.model_dump_json(indent=2, ensure_ascii=True)
        if json
        else printable(pipeline.render_summary(assessment)),
        flush=True,
    )
    print(f"Report: {out / 'report.html'}", file=sys.stderr)


def _default_folder(path: Path, observation: str | None) -> Path:
    """A folder per input, so that two children's `events.csv`, or two observations in one file, never share one."""
    full = path.resolve()
    name = full.parent.name if full.stem.lower() in ("visit", "events") else full.stem
    return Path("scbu-results", f"{name}-{hashlib.sha256(bytes(full) + (observation or '').encode()).hexdigest()[:6]}")
