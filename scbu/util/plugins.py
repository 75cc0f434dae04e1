"""Loading a class from an entry point, ours or another package's."""

from importlib.metadata import EntryPoint
from typing import TypeVar

from scbu.util.errors import ScbuError

_Base = TypeVar("_Base")


def load_plugin(entry: EntryPoint, base: type[_Base]) -> type[_Base]:
    """Return the subclass of `base` that `entry` points to, or raise a `ScbuError` that names its package."""
    whose = f"'{entry.name}', from the package {entry.dist.name if entry.dist else entry.module},"
    try:
        loaded = entry.load()
    except Exception as error:  # Another package's code may raise anything.
        raise ScbuError(f"{whose} does not load: {type(error).__name__}: {error}") from error
    if not (isinstance(loaded, type) and issubclass(loaded, base)):
        raise ScbuError(f"{whose} is not a subclass of {base.__module__}.{base.__name__}")
    if missing := getattr(loaded, "__abstractmethods__", None):
        raise ScbuError(f"{whose} lacks {min(missing)}()")
    return loaded
