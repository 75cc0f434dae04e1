"""Chooses the panel, from named models, a file or the shipped panels beside this file."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from scbu.records import AnyPath, Panel
from scbu.util.errors import InputError
from scbu.util.files import explain, read_yaml

SHIPPED = {file.stem: file for file in sorted(Path(__file__).parent.glob("*.yaml"))}


def choose_panel(models: str | Sequence[str] = (), panel: AnyPath | None = None, **options: object) -> Panel:
    """Return a panel of `models`, or the file or shipped `panel`, or else the embedded one.

    Any `options` that are not None are applied on top.
    """
    if models and panel:
        raise InputError(f"{panel}: give either a panel file or models, not both")
    settings: dict[str, object] = {"members": models}
    if not models:
        # A file in the working folder never stands in for a shipped name, since it could name any server.
        file = SHIPPED.get(str(panel or "embedded")) or Path(panel or "")
        if not file.exists() and not file.suffix:
            raise InputError(f"{panel}: no such file, nor one of SCBU's panels ({', '.join(SHIPPED)})")
        read = read_yaml(file, Panel)
        settings = dict(read)
        if options.get("strategy") == "single" and not panel:
            settings["members"] = read.members[:1]
    try:
        return Panel.model_validate(settings | {key: value for key, value in options.items() if value is not None})
    except ValidationError as error:
        raise InputError(explain(error)) from error
