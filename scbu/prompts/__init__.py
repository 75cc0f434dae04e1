"""The script and the prompts, rendered from the Jinja templates beside this file."""

from pathlib import Path

from scbu.util import templating


def render(template: str, folder: Path | None, /, **values: object) -> str:
    """Return the text of `template` filled with `values`, from the user's `folder` if that has the template."""
    return templating.render(f"{template}.j2", folder, **values).strip()
