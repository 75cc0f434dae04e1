"""Making and changing a visit without writing YAML."""

import itertools
import os
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from scbu.formats import visit_writer
from scbu.formats.visit_yaml import is_yaml, open_visit, visit_file
from scbu.paradigms.protocol_files import is_shipped, load_protocol, shipped_protocols
from scbu.paradigms.room import Room
from scbu.records import ADULTS, Video
from scbu.records.review import SetUp
from scbu.records.visit import VISIT_FILES
from scbu.review.visit_review import VisitReview, signed
from scbu.util.atomic import private_draft, scratch, write_private
from scbu.util.errors import InputError, needs_extra

_Changes = dict[tuple[str | int, ...], object]
# No path can be set, so a page cannot reach another file. Nor can the first video's offset: it is the trials' clock.
_FIELD = re.compile(
    r"context|language|protocol|child\.(name|sex|hearing|vision|languages|delay)|(?P<number>child\.age_months|room\.[\w-]+)"
    r"|videos\.(?!0\.offset)(?P<view>0|[1-9][0-9]?)\.(people\.(child|parent|doctor)|(?P<camera>direction|elevation|offset))"
)


def new_visit(root: Path, name: str, recording_name: str, recording: IO[bytes]) -> Path:
    """A visit folder with one recording. It appears whole or not at all."""
    if not re.fullmatch(r"\w[\w .-]{0,79}", name) or name.endswith((".", " ", ".review")):
        raise InputError("name the visit with up to 80 letters, digits, spaces and dashes")
    if (folder := root / name).exists():
        raise InputError(f"there is already a '{name}' here")
    with private_draft(folder, mode=0o700) as draft:
        _receive(video := _free_name(draft, recording_name), recording_name, recording)
        write_private(draft / VISIT_FILES[0], visit_writer.changed(None, {("videos", 0, "path"): video.name}))
    return folder


def add_recording(desk: VisitReview, revision: str, by: str, name: str, recording: IO[bytes]) -> None:
    """Copy a further view into the visit's folder."""
    entry = SetUp(**signed(by, "Added a recording"))
    folder = _own_file(desk).parent
    with scratch(folder) as draft:
        _receive(received := draft / "video", name, recording)
        # It gets its name only while the review is held, or two uploads could take the same one.
        with desk.changing(revision):
            video = received.rename(_free_name(folder, name))
            try:
                _save(desk, entry, {("videos", len(desk.visit.videos), "path"): video.name})
            except (InputError, OSError):
                video.unlink()
                raise


def choices(desk: VisitReview) -> dict[str, Any]:
    """What can be placed in the room, with its direction so far, and the protocols that can be chosen."""
    visit, protocol = desk.visit, load_protocol(desk.visit.protocol)
    room = visit.room_over(protocol.room)
    targets = dict.fromkeys([*ADULTS, *(instruction.target for instruction in protocol.instructions.values())])
    fixed = desk.settings.get("protocol") or not is_shipped(visit.protocol)
    protocols = {name: load_protocol(Path(name)).name for name in shipped_protocols() if not fixed}
    return {"room": {target: room.get(target) for target in targets}, "protocols": protocols}


def set_up(desk: VisitReview, revision: str, by: str, fields: Mapping[str, object]) -> None:
    """Set keys of `visit.yaml`, each named by its path, such as `videos.0.people.child`. None removes one."""
    with desk.changing(revision):
        changes: _Changes = {}
        for name, value in fields.items():
            found = _FIELD.fullmatch(name)
            if not found or int(found["view"] or -1) >= len(desk.visit.videos) or not _is_plain(value):
                raise InputError(f"'{name}' cannot be set to that from here")
            if name == "protocol" and value not in list(shipped_protocols()):
                raise InputError("a protocol file is named in visit.yaml")
            if name.startswith("videos.0.people.") and desk.visit.people:
                changes["people", name.rpartition(".")[2]] = None
            path = tuple(int(key) if key == found["view"] else key for key in name.split("."))
            changes[path] = _number(value) if found["number"] or found["camera"] else value
        if changes:
            parts = dict.fromkeys(name.partition(".")[0] for name in fields)
            _save(desk, SetUp(**signed(by, f"Changed the set-up: {', '.join(parts)}")), changes)


def _is_plain(value: object) -> bool:
    return isinstance(value, str | None) or (isinstance(value, list) and all(type(n) in (int, float) for n in value))


def _number(value: object) -> object:
    """A form's number, so that the file does not quote it."""
    with suppress(TypeError, ValueError):
        number = float(str(value))
        return int(number) if number.is_integer() else number
    return value


def _own_file(desk: VisitReview) -> Path:
    """A lone video or coding file gets its `visit.yaml` in its review folder."""
    file = visit_file(desk.path)
    return file if is_yaml(file) else desk.folder.base / VISIT_FILES[0]


def _save(desk: VisitReview, entry: SetUp, changes: _Changes) -> None:
    file = _own_file(desk)
    if not file.exists():
        source = ("videos", 0, "path") if desk.visit.videos else ("events",)
        changes = {source: os.path.relpath(desk.path, file.parent), **changes}
    text = visit_writer.changed(file if file.exists() else None, changes)
    if file.exists() and text == visit_writer.changed(file, {}):
        return
    with private_draft(file) as draft:
        (trial := draft.with_suffix(".yaml")).write_text(text, encoding="utf-8")
        try:
            visit = open_visit(trial, {})
        except InputError as error:
            raise InputError(str(error).removeprefix(f"{trial}: ")) from error
        if not (visit.protocol and visit.protocol.suffix):
            Room(visit, load_protocol(visit.protocol))
        trial.rename(draft)
        desk.append(entry)  # First, so that no crash leaves a change that nobody made.


def _free_name(folder: Path, name: str) -> Path:
    """The file's own name is dropped, since phones' are meaningless and people's hold the child's."""
    suffix = found[0].lower() if (found := re.search(r"\.\w{1,4}$", name, re.ASCII)) else ".mp4"
    return next(each for n in itertools.count(1) if not (each := folder / f"view-{n}{suffix}").exists())


def _receive(file: Path, name: str, recording: IO[bytes]) -> None:
    with needs_extra("video", "Reading video"):
        from scbu.perception.video.media import describe

    with private_draft(file) as draft:
        with draft.open("wb") as target:
            shutil.copyfileobj(recording, target, 1 << 20)
        try:
            describe(Video(path=draft))
        except InputError as error:
            raise InputError(str(error).replace(str(draft), name)) from error
