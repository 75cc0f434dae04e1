"""Telling whether a visit's files have changed."""

import hashlib
import os
from pathlib import Path

from scbu.files import digest, file_digest
from scbu.paradigms.loading import protocol_files
from scbu.records import Video, Visit

_SAMPLE = 1 << 20


def files_of(file: Path, visit: Visit) -> list[Path]:
    """The files that a result depends on."""
    folder = visit.templates
    templates = sorted(each for kind in ("*.j2", "*.css", "_*") for each in folder.glob(kind)) if folder else []
    recordings = (each.path for each in (visit.log, *visit.videos) if each)
    named = [file, *visit.events, *recordings, visit.codes, visit.eye_contact]
    return list(dict.fromkeys(filter(None, [*named, *protocol_files(visit.protocol), *templates])))


def content_of(file: Path, visit: Visit) -> str:
    """A digest of those files, which moving or copying them does not change."""
    videos = {video.path for video in visit.videos}
    return digest(sorted(_hash(each, sampled=each in videos) for each in files_of(file, visit)))


def recording_of(video: Video) -> str:
    """Identifies a video, and its place on the visit's clock."""
    return digest(_hash(video.path, sampled=True), video.offset)[:16]


def stamps_of(files: list[Path], folder: Path) -> dict[str, tuple[int, int]]:
    """Each file's size and time, by its path from a folder."""
    return {os.path.relpath(file, folder): _stamp(file) for file in files}


def stamps_hold(stamps: dict[str, tuple[int, int]], folder: Path) -> bool:
    """Whether each file still has its size and time."""
    return all(_stamp(folder / name) == stamp for name, stamp in stamps.items())


def _stamp(file: Path) -> tuple[int, int]:
    try:
        status = file.stat()
    except OSError:
        return -1, -1
    return status.st_size, status.st_mtime_ns


def _hash(file: Path, sampled: bool) -> str:
    """A video is known by its size, start, middle and end, since reading all of it can take a minute."""
    if not file.is_file():
        return "missing"
    if not sampled or (size := file.stat().st_size) <= 3 * _SAMPLE:
        return file_digest(file)
    found = hashlib.sha256(str(size).encode())
    with file.open("rb") as content:
        for at in (0, size // 2, size - _SAMPLE):
            content.seek(at)
            found.update(content.read(_SAMPLE))
    return found.hexdigest()
