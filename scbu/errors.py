"""The errors that users are meant to see, each as one line."""

from collections.abc import Iterator
from contextlib import contextmanager


class ScbuError(Exception):
    """The work failed."""

    exit_code = 1


class InputError(ScbuError):
    """A file or an option cannot be used as given."""

    exit_code = 2


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency into the line that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{purpose} needs the '{extra}' extra ({error.name} is missing). "
            f'In the SCBU folder, run: pip install ".[{extra}]"'
        ) from error
    except ImportError as error:
        raise ScbuError(f"{purpose} needs a library that is installed but does not load: {error}") from error
