"""Saves records to files, and loads them again."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, overload

from pydantic import ValidationError

from scbu.records import AnyPath, Assessment, Coding, Record
from scbu.util import progress
from scbu.util.atomic import scratch, write_private
from scbu.util.errors import InputError
from scbu.util.files import cache_folder, check_output, check_size, explain, read_bytes, set_aside

if TYPE_CHECKING:
    from scbu.records.log import Log

_Saved = TypeVar("_Saved", bound="Record | Log")
_FORMAT = 2
_MAX_BYTES = 200_000_000


def save(record: "Record | Log", file: AnyPath) -> None:
    """Write a record to a file, from which `load` reads it.

    Args:
        record: A log, or any other record.
        file: A `.parquet` for a log, and otherwise a `.json`. A different `.json` of that name is kept, with `.bak`
            added.

    Raises:
        InputError: If `file` has the wrong suffix, or cannot be placed.
    """
    target = Path(file)
    check_output([target], [])
    suffix = ".json" if isinstance(record, Record) else ".parquet"
    if target.suffix.lower() != suffix:
        other = ", or by export_events(visit, file, coding=...)" if isinstance(record, Coding) else ""
        raise InputError(f"{target}: a {type(record).__name__} is saved as {suffix}{other}")
    if isinstance(record, Record):
        write_with_backup(target, json.dumps({"format": _FORMAT} | record.model_dump(mode="json"), indent=2) + "\n")
    else:
        from scbu.formats import log_parquet

        write_private(target, log_parquet.write(record))


def write_with_backup(file: Path, text: str) -> None:
    """Write `text` to `file`. An earlier file with other content is kept beside it, with `.bak` added."""
    if kept := set_aside(file, text):
        progress.log.warning("The earlier %s is kept as %s.", file.name, kept.name)
    write_private(file, text)


@overload
def load(file: AnyPath) -> Assessment: ...
@overload
def load(file: AnyPath, kind: type[_Saved]) -> _Saved: ...
def load(file: AnyPath, kind: type[Any] = Assessment) -> Any:
    """Read what `save` or a command wrote.

    Args:
        file: A `.json`, or a log's `.parquet`.
        kind: The record's class. By default, that of `result.json`.

    Returns:
        The record.

    Raises:
        InputError: If the file cannot be read, holds another kind of record, or is of a later format.
    """
    source = Path(file)
    if not issubclass(kind, Record):
        from scbu.formats import log_parquet

        return log_parquet.read(source)
    data = read_bytes(source, _MAX_BYTES + 1)
    check_size(len(data), _MAX_BYTES, source)
    try:
        content: Any = json.loads(data)
        if not isinstance(content, dict) or content.pop("format", None) not in (1, _FORMAT):
            raise ValueError("this release reads formats 1 and 2 only")
        return kind.model_validate(content)
    except (ValueError, RecursionError) as error:
        problem = explain(error) if isinstance(error, ValidationError) else error
        raise InputError(f"{source}: not a saved {kind.__name__} ({problem})") from error


def as_if_saved(log: "Log") -> "Log":
    """Return `log`, which Python may have changed, with the checks and standard columns that a file's would get."""
    from scbu.formats import log_parquet

    with scratch(cache_folder("perception")) as folder:
        file = Path(folder, "log")
        write_private(file, log_parquet.write(log))
        try:
            return replace(log_parquet.read(file), program=log.program)
        except InputError as error:
            raise InputError(str(error).replace(str(file), "the log")) from error
