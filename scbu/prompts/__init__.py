"""The script and the prompts, rendered from the Jinja templates beside this file."""

import json
from functools import cache
from pathlib import Path

import jinja2

from scbu.records import clock, seconds


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(clock=clock, seconds=seconds)
    # A JSON string cannot start a line of its own, so quoted text cannot pose as part of the prompt.
    environment.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
    return environment


def render(template: str, **values: object) -> str:
    """One template's text. A missing variable is an error."""
    return _environment().get_template(f"{template}.j2").render(**values).strip()
