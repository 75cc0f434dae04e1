"""Cached scripts and outcomes. Each key holds a hash of SCBU's own files, so no other code's work is reused."""

import hashlib
from functools import cache
from pathlib import Path

from scbu.errors import InputError
from scbu.files import Model, cache_folder, read_cached, write_private
from scbu.records import Record


@cache
def code_digest() -> str:
    """The SHA-256 of the package's code, templates and rules."""
    files = sorted(
        file for file in Path(__file__).parent.parent.rglob("*") if file.suffix in (".py", ".j2", ".yaml", ".css")
    )
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()


def check_code(expected: str) -> None:
    """Refuse to work for a command that runs other code."""
    if expected != code_digest():
        raise InputError("a worker has another version of SCBU than this command; install the same on all")


def load(kind: str, key: str, model: type[Model]) -> Model | None:
    """What was saved under a key, unless it is damaged."""
    return read_cached(cache_folder(kind) / f"{key}.json", model)


def save(kind: str, key: str, record: Record) -> None:
    """Keep a record under a key."""
    write_private(cache_folder(kind) / f"{key}.json", record.model_dump_json())
