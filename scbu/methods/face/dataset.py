"""A labelled folder of photographs, as aligned faces."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from scbu.records.face_model import SMILE_LABELS
from scbu.util import progress
from scbu.util.cache import Cached, Origin
from scbu.util.cache.provenance import mark
from scbu.util.errors import InputError, needs_extra
from scbu.util.files import digest

_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".tif", ".tiff", ".webp"}
MAX_IMAGES = 200_000
_LONG_SIDE = 1024


@dataclass(frozen=True)
class Faces:
    """A folder's faces and their labels, with one row of each array per photograph."""

    pixels: NDArray[np.uint8]
    """The faces in RGB, mapped from the disk."""
    found: NDArray[np.bool_]
    """Where no face was found, the whole photograph stands in."""
    landmark_smile: NDArray[np.float64]
    labels: list[int]
    people: list[str]
    label: str
    """The folder whose photographs are 1."""
    named_people: bool


def read_faces(folder: Path, size: int, positive: str | None, subject: str | None, align: bool) -> Faces:
    """Read the photographs in `LABEL/` or `LABEL/PERSON/`. Aligning them is slow, so the result is cached.

    Args:
        folder: Holds a folder for each label.
        size: The side of each face, in pixels.
        positive: The label that counts as 1, if its name does not say so.
        subject: A regular expression that finds the person in a photograph's path.
        align: Cut each face out as perception does.
    """
    files = _photographs(folder)
    kinds = [file.relative_to(folder).parts[0] for file in files]
    label = _positive(folder, sorted(set(kinds)), positive)
    people = [_person(file.relative_to(folder), subject) for file in files]
    contents = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    aligner = _aligner() if align else None
    origin = Origin.of(files, digest(contents), also=map(mark, contents))
    cached = Cached("faces", f"{digest(contents, size, aligner and aligner.VERSION)}.npy", [origin])
    if not cached.is_whole():
        _cut_out(files, size, aligner, cached)
    table = np.load(cached.path, mmap_mode="r")
    labels = [int(kind == label) for kind in kinds]
    return Faces(table["pixels"], table["found"], table["smile"], labels, _joined(people, contents), label, all(people))


def _photographs(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder; unpack the photographs into a folder for each label")
    files = []
    for file in folder.glob("*/**/*"):
        if file.suffix.lower() in _SUFFIXES and not any(
            p.startswith((".", "__")) for p in file.relative_to(folder).parts
        ):
            files.append(file)
            if len(files) > MAX_IMAGES:
                raise InputError(f"{folder}: more than the limit of {MAX_IMAGES:,} photographs")
    return sorted(files)


def _positive(folder: Path, kinds: Sequence[str], given: str | None) -> str:
    if len(kinds) < 2:
        raise InputError(f"{folder}: needs a folder of photographs for each of two labels or more")
    wanted = [given.lower()] if given else [*SMILE_LABELS, "positive", "yes", "1"]
    found = [kind for kind in kinds if kind.lower() in wanted]
    if len(found) != 1:
        raise InputError(f"{folder}: say with --positive which label is to be found: {', '.join(kinds[:20])}")
    return found[0]


def _person(file: Path, subject: str | None) -> str:
    if subject is None:
        return file.parts[1].casefold() if len(file.parts) > 2 else ""
    try:
        found = re.search(subject, file.as_posix())
    except re.error as error:
        raise InputError(f"--subject: not a regular expression ({error})") from error
    if not (found and found[found.lastindex or 0]):
        raise InputError(f"{file}: --subject finds nobody in this path")
    return found[found.lastindex or 0].casefold()


def _joined(people: Sequence[str], contents: Sequence[str]) -> list[str]:
    """Return each photograph's person.

    Two copies of one photograph are one person, and so are the people whom they are filed under.
    """
    from scipy.cluster.hierarchy import DisjointSet

    sets = DisjointSet([*contents, *filter(None, people)])
    for person, content in zip(people, contents, strict=True):
        sets.merge(person or content, content)
    return [sets[content] for content in contents]


def _aligner() -> Any:
    with needs_extra("video", "Aligning faces"):
        from scbu.perception.people import portraits
    return portraits


def _cut_out(files: Sequence[Path], size: int, aligner: Any, cached: Cached) -> None:
    layout = np.dtype([("pixels", np.uint8, (size, size, 3)), ("found", bool), ("smile", float)])
    header = {"descr": layout.descr, "fortran_order": False, "shape": (len(files),)}
    # Row by row, since writing through a memory map on a full disk kills the process.
    with cached.writing() as table, progress.bar("Reading faces", len(files), "photograph") as bar:
        np.lib.format.write_array_header_1_0(table, header)  # type: ignore[no-untyped-call]
        for file in files:
            picture = _open(file)
            face, smile = aligner.portrait(np.asarray(picture), size) if aligner else (None, None)
            whole = ImageOps.fit(picture, (size, size)) if face is None else face
            row = np.asarray(whole), face is not None, np.nan if smile is None else smile
            table.write(np.array(row, layout).tobytes())
            bar.update()


def _open(file: Path) -> Image.Image:
    try:
        with Image.open(file) as opened:
            picture = ImageOps.exif_transpose(opened).convert("RGB")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{file}: not a readable photograph") from error
    picture.thumbnail((_LONG_SIDE, _LONG_SIDE))
    return picture
