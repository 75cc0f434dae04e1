"""Choosing the panel."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from scbu.errors import InputError
from scbu.files import explain, read_yaml
from scbu.records import Panel


def choose_panel(
    models: Sequence[str], file: Path | None, decider: str | None, strategy: str | None, rounds: int | None
) -> Panel:
    """The named models, or the file's panel, or the embedded one, with any options applied on top."""
    if models and file:
        raise InputError(f"{file}: give either a panel file or models, not both")
    settings: dict[str, object] = {"members": list(models)}
    if not models:
        panel = read_yaml(file or Path(__file__).with_name("embedded.yaml"), Panel)
        settings = dict(panel)
        if strategy == "single" and not file:
            settings["members"] = panel.members[:1]
    options = {"decider": decider, "strategy": strategy, "rounds": rounds}
    try:
        return Panel.model_validate(settings | {key: value for key, value in options.items() if value is not None})
    except ValidationError as error:
        raise InputError(explain(error)) from error
