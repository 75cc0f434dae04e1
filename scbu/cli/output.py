"""Printing for the commands."""

import re
import sys
from collections.abc import Iterable


def printable(text: str) -> str:
    """Text without control characters, so that a file or a model cannot drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def print_notes(notes: Iterable[str]) -> None:
    """Tell the user how the input was read, apart from the output."""
    for note in notes:
        print("Note:", printable(note), file=sys.stderr)
