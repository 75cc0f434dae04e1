"""A method's settings."""

from pathlib import Path

from scbu.records import AnyPath
from scbu.util.errors import InputError
from scbu.util.files import Model, read_yaml


def read_preset(name: AnyPath, kind: type[Model], beside: str) -> Model:
    """One of those in `presets/` beside a module's file, or a user's file with the same keys."""
    shipped = {file.stem: file for file in sorted(Path(beside).with_name("presets").glob("*.yaml"))}
    file = shipped.get(str(name).lower(), Path(name))
    if not (file.suffix or file.is_file()):
        raise InputError(f"no preset '{name}': name {' or '.join(shipped)}, or a YAML file")
    return read_yaml(file, kind)
