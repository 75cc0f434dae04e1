"""Tells whether the model behind a name is still the one whose replies are cached."""

from contextlib import suppress
from pathlib import Path

from scbu.records import Record
from scbu.util.cache import Cached
from scbu.util.files import digest


class _Seen(Record):
    first: str
    latest: str


class Versions:
    """The versions that have answered to the name `model` at `address`.

    This is for a model whose version is not known before its first reply.
    """

    def __init__(self, address: str, model: str) -> None:
        self._name = f"{digest(address, model)}.json"
        self._seen = Cached("versions", self._name).record(_Seen)

    @property
    def latest(self) -> str | None:
        """The version that was last seen, or None if this name has never answered."""
        return self._seen.latest if self._seen else None

    def identity(self, version: str | None) -> str:
        """Return the part of a cache key for `version`. It is empty for the first, which was asked unseen."""
        if self._seen is None or version is None or version == self._seen.first:
            return ""
        return f"version {version}"

    def see(self, version: str) -> None:
        """Record that `version` has answered."""
        if version != self.latest:
            self._seen = _Seen(first=self._seen.first if self._seen else version, latest=version)
            Cached("versions", self._name).write(self._seen.model_dump_json())


def file_stamps(path: Path) -> list[tuple[str, int, int]]:
    """Return the real path, size and time of the file at `path`, or of each file in that folder."""
    stamps = []
    with suppress(OSError):
        for file in sorted(path.iterdir()) if path.is_dir() else [path]:
            if file.is_file() and not file.name.startswith("."):
                status = file.stat()
                # Archives and `cp -p` keep the time of modification, but not that of the change.
                stamps.append((str(file.resolve()), status.st_size, max(status.st_mtime_ns, status.st_ctime_ns)))
    return stamps
