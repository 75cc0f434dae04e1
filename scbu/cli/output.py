"""Printing for the commands."""

import re
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from pydantic import BaseModel

_Record = TypeVar("_Record", bound="BaseModel")


def printable(text: str) -> str:
    """Return `text` without control characters, so that a file or a model cannot drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def print_record(record: _Record, as_json: bool, render: Callable[[_Record], str]) -> None:
    """Print a command's `record`, as JSON if `as_json` is set, and otherwise as `render` words it."""
    print(record.model_dump_json(indent=2, ensure_ascii=True) if as_json else printable(render(record)), flush=True)


def print_notes(notes: Iterable[str]) -> None:
    """Print `notes` on how the input was read to standard error, apart from the output."""
    for note in notes:
        print("Note:", printable(note), file=sys.stderr)
