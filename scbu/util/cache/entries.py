"""Cache entries. Each file holds its content, and then a line with a checksum of that content and of its name."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Literal

from pydantic import ValidationError

from scbu.util.atomic import exclusive, private_file
from scbu.util.cache import provenance
from scbu.util.errors import ScbuError
from scbu.util.files import Model, cache_folder

Kind = Literal[
    "replies", "debates", "batches", "scripts", "baselines", "perception", "faces", "gaze", "standings", "versions"
]
_FORMAT = b"\nscbu-1 "
_SEAL_SIZE = len(_FORMAT) + 64


class DamagedError(ScbuError):
    """An entry that cannot be made again is not as it was written."""


class Cached:
    """A cache entry, which may not exist yet.

    Args:
        kind: The cache's folder that it is in.
        name: A SHA-256 and a suffix or, for what is measured in a video, the video's SHA-256 and a file under it.
        of: The visits that it is about. Forgetting any of them removes it.
    """

    def __init__(self, kind: Kind, name: str, of: Iterable[provenance.Origin] = ()) -> None:
        self.kind = kind
        self.name = name
        self.key = re.split("[./]", name)[0]
        self.path = cache_folder(kind) / name
        self._origins = tuple(of)

    def read(self) -> bytes | None:
        """Return the entry's content, or None if it is missing or damaged."""
        try:
            stored = self.path.read_bytes()
        except OSError:
            return None
        content = stored[:-_SEAL_SIZE]
        if stored[-_SEAL_SIZE:] != self._checksum_line([content]):
            return None
        self.claim()
        return content

    def record(self, model: type[Model]) -> Model | None:
        """Return the entry as a record of type `model`, or None if it is missing, damaged or invalid."""
        with suppress(ValidationError):
            content = self.read()
            if content is not None:
                return model.model_validate_json(content)
        return None

    def vital_record(self, model: type[Model], what: str, advice: str) -> Model | None:
        """Return the entry as a record of type `model`, or None if it is missing.

        Damage must not go unnoticed here, so it raises a `DamagedError` that says `what` the entry is and gives
        `advice`.
        """
        if not self.path.exists():
            return None
        found = self.record(model)
        if found is None:
            raise DamagedError(f"{self.path}: a damaged {what}; {advice}")
        return found

    def is_whole(self) -> bool:
        """Return whether the entry's file exists and matches its checksum, without holding it in memory."""
        try:
            with self.path.open("rb") as file:
                whole = self._checksum_line(_pieces(file, self.path.stat().st_size - _SEAL_SIZE)) == file.read()
        except OSError:
            return False
        if whole:
            self.claim()
        return whole

    def write(self, content: str | bytes) -> None:
        """Write `content` in place of any earlier content."""
        with self.writing() as file:
            file.write(content.encode() if isinstance(content, str) else content)

    @contextmanager
    def writing(self) -> Iterator[IO[bytes]]:
        """Yield a file to write the entry to, for content that is too large to hold in memory."""
        self.claim()  # First, so that no kill leaves an entry that cannot be forgotten.
        with private_file(self.path) as file:
            yield file
            size = file.seek(0, os.SEEK_END)
            file.seek(0)
            file.write(self._checksum_line(_pieces(file, size)))

    def held(self) -> AbstractContextManager[None]:
        """Lock the entry, so that anyone else who is about to make it waits."""
        self.claim()
        return exclusive(self.path)

    def claim(self, more: Iterable[provenance.Origin] = ()) -> None:
        """Tie the entry to its visits, and to any `more` that its content turns out to name."""
        origins = (*self._origins, *more)
        if origins:
            provenance.claim(self.kind, self.key, origins)

    def _checksum_line(self, pieces: Iterable[bytes]) -> bytes:
        found = hashlib.sha256(f"{self.kind}/{self.name}\n".encode())
        for piece in pieces:
            found.update(piece)
        return _FORMAT + found.hexdigest().encode()


def is_sealed(file: Path) -> bool:
    """Return whether `file` ends with a checksum line, as an entry does."""
    with suppress(OSError), file.open("rb") as content:
        content.seek(-_SEAL_SIZE, os.SEEK_END)
        return content.read().startswith(_FORMAT)
    return False


def _pieces(file: IO[bytes], size: int) -> Iterator[bytes]:
    while size > 0 and (piece := file.read(min(size, 1 << 20))):
        size -= len(piece)
        yield piece
