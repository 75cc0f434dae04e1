"""Readers and writers of outside formats, and the choice between them."""

import dataclasses
import re
from pathlib import Path

from scbu.errors import InputError
from scbu.files import read_bytes, read_text, read_yaml
from scbu.formats import events_csv, published
from scbu.formats.document import Document
from scbu.records import Video, Visit

_READERS = (published, events_csv)
_VIDEO_SUFFIX = re.compile(r"\.(3gp|avi|gif|m2ts|m4v|mkv|mov|mp4|mpe?g|m?ts|webm|wmv)", re.IGNORECASE)
_YAML_SUFFIXES = {".yaml", ".yml"}


def open_visit(path: Path) -> Visit:
    """Any input as a visit, with paths that can be opened from here."""
    if path.is_dir():
        path = _visit_file(path)
    if path.suffix.lower() in _YAML_SUFFIXES:
        return _read_visit(path)
    if read_bytes(path, 4) == b"PAR1" or path.suffix.lower() == ".parquet":
        return Visit(log=path)
    if _VIDEO_SUFFIX.fullmatch(path.suffix):
        return Visit(videos=[Video(path=path)])
    return Visit(events=path)


def read_document(path: Path) -> Document:
    """A file of events, in whichever format its content shows."""
    text = read_text(path)
    matching = [reader for reader in _READERS if reader.recognises(text)]
    if len(matching) > 1:
        raise InputError(f"{path}: reads both as a script and as a table of events; keep one in the file")
    if not matching:
        raise InputError(
            f"{path}: not a visit.yaml, video, behaviour log, timestamped script, "
            "or table with the columns start, end, actor, behavior, target"
        )
    document: Document = matching[0].read(text, path)
    return dataclasses.replace(document, events=sorted(dict.fromkeys(document.events), key=lambda e: e.start))


def _visit_file(folder: Path) -> Path:
    found = [file for file in folder.iterdir() if file.name.lower() in ("visit.yaml", "visit.yml")]
    if len(found) != 1:
        raise InputError(f"{folder}: a visit folder needs one visit.yaml, and this has {len(found)}")
    return found[0]


def _read_visit(path: Path) -> Visit:
    visit = read_yaml(path, Visit)
    if not (visit.events or visit.videos or visit.log):
        raise InputError(f"{path}: names no source of events; add 'events:', 'videos:' or 'log:'")

    def beside(file: Path) -> Path:
        return path.parent / Path(str(file).replace("\\", "/")).expanduser()

    return visit.model_copy(
        update={
            "events": visit.events and beside(visit.events),
            "log": visit.log and beside(visit.log),
            "videos": [video.model_copy(update={"path": beside(video.path)}) for video in visit.videos],
        }
    )
