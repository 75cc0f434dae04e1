"""Which entries tell of which visit.

`origins/` has a folder for each state in which a visit was seen. In it is an empty file for each entry that was made
or used for it, and one for each path by which it can be forgotten. All are named by hashes, and none can be torn.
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
    """Sorted. Their files are made in this order and removed in reverse, so where the last is, all are."""

    @classmethod
    def of(cls, paths: Iterable[Path], content: str, observation: str | None = None, also: Iterable[str] = ()) -> Self:
        """It answers to those paths, to every folder above them, and to the marks in `also`."""
        spelled = {each for path in paths for each in spellings(path)}
        places = sorted(map(mark, spelled.union(*(path.parents for path in spelled))))
        return cls(mark(places), mark(content), observation_mark(observation), tuple(sorted({*places, *also})))

    def checked(self) -> Self:
        """For one that was read from a file, since its parts become file names."""
        if not (self.aliases and all(re.fullmatch("[0-9a-f]{16}", part) for part in (*self[:3], *self.aliases))):
            raise ValueError("not as SCBU wrote it")
        return self

    @property
    def name(self) -> str:
        """Its folder's."""
        return f"{self.place}-{self.content}-{self.observation}"


def mark(what: object) -> str:
    """Stands for a path or a content, and does not show it."""
    return digest(str(what))[:16]


def observation_mark(observation: str | None) -> str:
    """The same in any letter case."""
    return mark((observation or "").casefold())


def spellings(path: Path) -> set[Path]:
    """With its links followed and without, since a link may be gone by the time that it is forgotten."""
    return {Path(os.path.normpath(path.absolute())), Path(os.path.realpath(path))}


def claim(kind: str, key: str, origins: Sequence[Origin]) -> None:
    """Tie an entry to visits. A cached sweep does this for every visit, so a tie that stands costs one system call."""
    index = os.fspath(cache_folder(FOLDER))
    for origin in origins:
        folder = f"{index}/{origin.name}"
        if not os.access(tie := f"{folder}/{kind}-{key}", os.F_OK):
            if not os.access(f"{folder}/{ALIAS}-{origin.aliases[-1]}", os.F_OK):
                private_folder(Path(folder))
                for alias in origin.aliases:
                    _touch(f"{folder}/{ALIAS}-{alias}")
            _touch(tie)


def _touch(file: str) -> None:
    os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
