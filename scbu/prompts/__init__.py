"""The script and the prompts, rendered from the Jinja templates beside this file."""

from pathlib import Path

from scbu.util import templating


def render(template: str, folder: Path | None, /, **values: object) -> str:
    """One template's text, from the user's folder if it has that template."""
    return templating.render(f"{template}.j2", folder, **values).strip()
