"""Readers and writers of outside formats, and the choice between them.

Those that need polars are imported when a file calls for them.
"""

import dataclasses
from collections.abc import Collection
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from scbu.formats import boris, boris_project, datavyu, elan, elan_text, events_csv, observer, published, sheets
from scbu.formats.document import Document, united
from scbu.formats.sheet_marks import check_marks
from scbu.formats.source import MAX_BYTES, Source, unpack
from scbu.formats.table import TOP, Header, find_header
from scbu.records import Visit
from scbu.util.errors import InputError
from scbu.util.files import check_size, read_bytes

if TYPE_CHECKING:
    from scbu.records.log import Log

# A lab's own table comes last: its headings are the loosest, and BORIS's and Datavyu's fit them too.
_READERS = (elan, boris_project, datavyu, boris, observer, elan_text, events_csv, published)
_FACE_TABLES = {
    "openface": (("timestamp",), ("confidence",), ("success",)),
    "pyfeat": (("frame",), ("facerectx",), ("facescore",)),
}
_MAX_FACE_BYTES = 8_000_000_000
_KEPT = 300


class UnknownFormatError(InputError):
    """No reader knows the file."""


def read(path: Path, visit: Visit, joined: Collection[str] = ()) -> "Document | Log":
    """A file of events or a behaviour log, in whichever format its content shows."""
    try:
        return _read(path, visit, joined)
    except InputError as error:
        # A message quotes the file, whose cells may be of any length and hold line breaks.
        line = "".join(letter if letter.isprintable() else " " for letter in _clipped(str(error)))
        raise type(error)(line) from error


def _clipped(message: str) -> str:
    return message if len(message) < 3 * _KEPT else f"{message[: 2 * _KEPT]} ... {message[-_KEPT:]}"


def _read(path: Path, visit: Visit, joined: Collection[str]) -> "Document | Log":
    if read_bytes(path, 4) == b"PAR1" or path.suffix.lower() == ".parquet":
        from scbu.formats import log_parquet

        return log_parquet.read(path)
    sources = [dataclasses.replace(each, joined=joined, fps=visit.fps) for each in _sources(path, visit.observation)]
    for source in sources:
        if found := _face_header(source):
            if len(sources) > 1:
                raise InputError(f"{source.name}: a behaviour log needs a file of its own, named under 'log:'")
            log: Log = import_module(f"scbu.formats.{found[0]}").read(source, found[1], visit)
            return log
    return united([_document(source) for source in sources])


def _document(source: Source) -> Document:
    reader = next(reader for reader in _READERS if reader.recognises(source))
    if reader is events_csv and published.recognises(events_csv.above_header(source)):
        raise InputError(f"{source.name}: reads both as a script and as a table of events; keep one in the file")
    document: Document = reader.read(source)
    if not document.events:
        raise InputError(f"{source.name}: there are no events in it")
    return document


def _face_header(source: Source) -> tuple[str, Header] | None:
    found = ((name, find_header(source, *required)) for name, required in _FACE_TABLES.items())
    return next(((name, header) for name, header in found if header), None)


def _sources(path: Path, observation: str | None) -> list[Source]:
    """The file's text, or that of each sheet which is part of the visit."""
    if (size := path.stat().st_size) > MAX_BYTES:
        # Half an hour of OpenFace is 300 MB, of which a few columns are wanted.
        top = Source(read_bytes(path, TOP).decode("utf-8-sig", errors="replace"), str(path), file=path)
        check_size(size, _MAX_FACE_BYTES if _face_header(top) else MAX_BYTES, path)
        return [top]
    every = {
        sheet: Source(text, f"{path}, sheet '{sheet}'" if sheet else str(path), observation)
        for sheet, text in unpack(path).items()
    }
    known = [sheet for sheet, source in every.items() if _is_known(source)]
    if not known:
        raise UnknownFormatError(
            f"{path}: not a visit.yaml, video, behaviour log or timestamped script, a file of ELAN, BORIS, Observer XT "
            "or Datavyu, or a table with the columns start, end, actor, behavior, target"
        )
    chosen = sheets.chosen(every, known, Source("", str(path), observation))
    for sheet in filter(None, chosen):
        check_marks(path, sheet)
    return list(chosen.values())


def _is_known(source: Source) -> bool:
    return bool(_face_header(source)) or any(reader.recognises(source) for reader in _READERS)
