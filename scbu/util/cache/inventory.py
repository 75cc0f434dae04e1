"""Listing what is in the cache, and which visit it belongs to. A file that SCBU did not write is never listed."""

import os
import re
from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scbu.util.cache.entries import Kind, is_sealed
from scbu.util.cache.provenance import ALIAS, FOLDER
from scbu.util.files import cache_folder

OF_VISITS: tuple[Kind, ...] = ("replies", "debates", "scripts", "baselines", "perception", "faces", "gaze")
"""Nothing writes `debates` now, but 0.1.0 kept children's prompts there, which must still be forgotten."""
Key = tuple[str, str]
"""An entry's kind, and its name without the suffix."""
_KEY = r"(?:outcome-)?[0-9a-f]{64}"
_ENTRY = re.compile(rf"({_KEY})\.(json|npy|weights|lock|sqlite(-wal|-shm|-journal)?)")
_OF_A_VIDEO = re.compile(r".+-[0-9a-f]{16,64}\.(parquet|txt|npy|jpegs|lock)")
_STATE = re.compile(r"[0-9a-f]{16}(-[0-9a-f]{16}){2}")
_TIE = re.compile(rf"({'|'.join(OF_VISITS)})-{_KEY}|{ALIAS}-[0-9a-f]{{16}}")


@dataclass(frozen=True, eq=False)
class State:
    """One folder of the index: a visit as it was at one time, and the entries that are tied to it."""

    folder: Path
    place: str
    content: str
    observation: str
    aliases: Set[str]
    keys: Set[Key]

    def untie(self, keys: Set[Key]) -> None:
        """Drop the ties to the entries in `keys`. The folder keeps its time, which tells a place's latest version."""
        before = self.folder.stat()
        for kind, key in self.keys & keys:
            (self.folder / f"{kind}-{key}").unlink(missing_ok=True)
        os.utime(self.folder, ns=(before.st_atime_ns, before.st_mtime_ns))

    def remove(self) -> None:
        """Remove the folder from the index. The aliases go last, so that what a kill leaves can still be found."""
        self.untie(self.keys)
        for alias in sorted(self.aliases, reverse=True):
            (self.folder / f"{ALIAS}-{alias}").unlink(missing_ok=True)
        remove_if_empty(self.folder)


def states() -> list[State]:
    """Return every folder of the index, with the least recently used first."""
    found = []
    for folder in _inside(cache_folder(FOLDER)):
        if _STATE.fullmatch(folder.name):
            ties = {file.name.partition("-")[::2] for file in _inside(folder) if _TIE.fullmatch(file.name)}
            aliases = {key for kind, key in ties if kind == ALIAS}
            place, content, observation = folder.name.split("-")
            found.append(State(folder, place, content, observation, aliases, {tie for tie in ties if tie[0] != ALIAS}))
    return sorted(found, key=lambda state: state.folder.stat().st_mtime_ns)


def with_other_states(chosen: Set[State], known: list[State]) -> set[State]:
    """Return the `chosen` versions of visits, with those among the `known` ones that are the same visits.

    A visit that was moved is followed to where the same content was, and to that place's past if it was the last there.
    A place whose content changed afterwards may hold another child, as when a visit is copied to start a new one.
    """
    latest = {(state.place, state.observation): state for state in known}
    found = set(chosen)
    while True:
        contents = {(state.content, state.observation) for state in found}
        places = {place for place, state in latest.items() if state in found}
        more = {s for s in known if (s.content, s.observation) in contents or (s.place, s.observation) in places}
        if more <= found:
            return found
        found |= more


def files(tied: Set[Key], everything: bool) -> tuple[list[tuple[Key, Path]], list[Path]]:
    """Return the files of the `tied` entries, or of all with `everything`, and then the doubtful files.

    A doubtful file is named as an entry is, and has no checksum line.
    """
    ours: list[tuple[Key, Path]] = []
    doubtful = []
    for kind in OF_VISITS:
        for key, file in _named_as_ours(cache_folder(kind)):
            if file.is_file() and ((kind, key) in tied or (everything and is_sealed(file))):
                ours.append(((kind, key), file))
            elif everything and file.suffix != ".lock":
                doubtful.append(file)
    return ours, doubtful


def folders() -> list[Path]:
    """Return the folders that entries are written in, the inner ones first."""
    videos = [each for each in _inside(cache_folder("perception")) if re.fullmatch(_KEY, each.name)]
    return [*videos, *map(cache_folder, OF_VISITS)]


def remove_if_empty(folder: Path) -> None:
    """Remove `folder` if nothing is left in it."""
    with suppress(OSError):
        folder.rmdir()


def _named_as_ours(folder: Path) -> Iterator[tuple[str, Path]]:
    for each in _inside(folder):
        if named := _ENTRY.fullmatch(each.name):
            yield named[1], each
        elif re.fullmatch(_KEY, each.name):
            yield from ((each.name, file) for file in _inside(each) if _OF_A_VIDEO.fullmatch(file.name))


def _inside(folder: Path) -> list[Path]:
    return [each for each in folder.iterdir() if not each.is_symlink()] if folder.is_dir() else []
