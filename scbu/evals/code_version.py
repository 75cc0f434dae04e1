"""A hash of SCBU's own files. Cached scripts and outcomes have it in their keys, so no other code's work is reused."""

import hashlib
from functools import cache
from pathlib import Path

from scbu.util.errors import InputError


@cache
def code_digest() -> str:
    """Return the SHA-256 of the package's code, templates and rules."""
    files = sorted(
        file for file in Path(__file__).parent.parent.rglob("*") if file.suffix in (".py", ".j2", ".yaml", ".css")
    )
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()


def check_code(expected: str) -> None:
    """Refuse to work for a command whose `expected` digest is of other code."""
    if expected != code_digest():
        raise InputError("a worker has another version of SCBU than this command; install the same on all")
