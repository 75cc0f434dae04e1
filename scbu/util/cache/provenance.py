"""The index of which cache entries are about which visit.

`origins/` has a folder for each version of a visit that was seen. In it is an empty file for each entry that was made
or used for it, and one for each path by which it can be forgotten. All are named by hashes, and none can be half
written.
"""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from scbu.util.atomic import private_folder
from scbu.util.files import cache_folder, digest

FOLDER, ALIAS = "origins", "alias"


class Origin(NamedTuple):
    """A visit, a video or a set of photographs, as it was when it was read."""

    place: str
    content: str
    observation: str
    aliases: tuple[str, ...]
    """The sorted marks to forget it by. Their files are made in order and removed in reverse, so the last means all."""

    @classmethod
    def of(cls, paths: Iterable[Path], content: str, observation: str | None = None, also: Iterable[str] = ()) -> Self:
        """Return the origin of something that was just read.

        Args:
            paths: Where it is. It can be forgotten by these, or by any folder above them.
            content: A digest of its content.
            observation: Its name, in a file of several observations.
            also: Further marks by which it can be forgotten.
        """
        spelled = {each for path in paths for each in spellings(path)}
        places = sorted(map(mark, spelled.union(*(path.parents for path in spelled))))
        return cls(mark(places), mark(content), observation_mark(observation), tuple(sorted({*places, *also})))

    def checked(self) -> Self:
        """Validate and return an origin that was read from a file, since its parts become file names."""
        if not (self.aliases and all(re.fullmatch("[0-9a-f]{16}", part) for part in (*self[:3], *self.aliases))):
            raise ValueError("not as SCBU wrote it")
        return self

    @property
    def name(self) -> str:
        """Return the name of this origin's folder in the index."""
        return f"{self.place}-{self.content}-{self.observation}"


def mark(what: object) -> str:
    """Return a short hash that identifies `what`, a path or a content, without showing it."""
    return digest(str(what))[:16]


def observation_mark(observation: str | None) -> str:
    """Return the mark of an `observation`, which is the same in any letter case."""
    return mark((observation or "").casefold())


def spellings(path: Path) -> set[Path]:
    """Return `path` with its links followed and without, since a link may be gone by the time it is forgotten."""
    return {Path(os.path.normpath(path.absolute())), Path(os.path.realpath(path))}


def claim(kind: str, key: str, origins: Sequence[Origin]) -> None:
    """Tie the entry `key` of one `kind` to the visits in `origins`.

    A cached sweep does this for every visit, so a tie that exists already costs one system call.
    """
    index = os.fspath(cache_folder(FOLDER))
    for origin in origins:
        folder = f"{index}/{origin.name}"
        tie = f"{folder}/{kind}-{key}"
        if not os.access(tie, os.F_OK):
            if not os.access(f"{folder}/{ALIAS}-{origin.aliases[-1]}", os.F_OK):
                private_folder(Path(folder))
                for alias in origin.aliases:
                    _touch(f"{folder}/{ALIAS}-{alias}")
            _touch(tie)


def _touch(file: str) -> None:
    os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
