"""BORIS's project file, which BORIS opens and saves as it is."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import Any

from scbu import intervals
from scbu.errors import InputError
from scbu.formats import boris_codes
from scbu.formats.document import Document
from scbu.formats.source import Source
from scbu.formats.states import Mark, UnpairedError, joined
from scbu.records import ADULTS, Event, Protocol, Video
from scbu.records.event import COVERAGE, DETAILS

_VERSION = "7.0"
_PLAYERS = 8


def recognises(source: Source) -> bool:
    """Whether the text is JSON with an ethogram."""
    return source.text[:100].lstrip().startswith("{") and '"behaviors_conf"' in source.text


def read(source: Source) -> Document:
    """The events of one observation."""
    try:
        project = json.loads(source.text)
        observation = project["observations"][source.choose(project["observations"])]
        if observation["type"] == "IMAGES":
            raise InputError(f"{source.name}: an observation of pictures has no times")
        kinds = {behavior["code"]: behavior["type"] for behavior in project["behaviors_conf"].values()}
        return Document("a BORIS project", list(_events(observation["events"], kinds, source.name)))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{source.name}: not a whole BORIS project; it may be cut off ({error})") from error


def _events(rows: list[list[Any]], kinds: dict[str, str], name: str) -> Iterator[Event]:
    """A project does not say START or STOP: the marks of a state alternate."""
    maker = cache(boris_codes.event_maker)
    started: dict[tuple[str, str, str], Mark] = {}
    for row, (time, subject, behavior, modifiers, comment, *_) in enumerate(sorted(rows, key=lambda row: row[0]), 1):
        key, at, comment = (behavior, subject, modifiers), round(float(time), 3), comment.strip()
        try:
            if behavior not in kinds:
                raise ValueError(f"'{behavior}' is not in the ethogram, so it may be a state or a point")
            if "state" not in kinds[behavior].lower():
                yield maker(*key)(at, at, comment)
            elif start := started.pop(key, None):
                yield maker(*key)(start.time, at, joined(start.comment, comment))
            else:
                started[key] = Mark(at, row, comment)
        except ValueError as error:
            raise InputError(f"{name}, row {row}: {error}") from error
    for (behavior, *_), start in started.items():
        problem = UnpairedError(start, f"'{behavior}' START", "STOP")
        raise InputError(f"{name}, row {start.row}: {problem}, or an earlier one has none")


def write(events: Sequence[Event], protocol: Protocol, videos: Sequence[Video]) -> tuple[str, list[str]]:
    """A project with one observation and an ethogram for correcting it, and notes for the user."""
    states = {event.behavior for event in events if event.end > event.start}
    points = {event.behavior for event in events} - states - {*protocol.behaviors, "hidden", "leave"}
    lanes = intervals.lanes([(e.start, e.end, (_subject(e), e.behavior, *boris_codes.modifiers(e, 0))) for e in events])
    rows, used = [], defaultdict(list)
    for event, lane in sorted(zip(events, lanes, strict=True), key=lambda pair: pair[0].span):
        modifiers = boris_codes.modifiers(event, lane)
        used[event.behavior].append(modifiers)
        codes = [_subject(event), event.behavior, "|".join(modifiers)]
        rows.append([event.start, *codes, event.note])
        if event.behavior not in points:
            rows.append([event.end, *codes, ""])
    behaviors = dict.fromkeys(["trial", "prompt", *protocol.behaviors, "hidden", "leave", *used])
    subjects = dict.fromkeys(filter(None, ["child", *ADULTS, *map(_subject, events)]))
    project = {
        "project_format_version": _VERSION,
        "project_name": protocol.name,
        "project_description": "",
        "project_date": datetime.now().isoformat(timespec="seconds"),
        "time_format": "hh:mm:ss",
        "subjects_conf": dict(enumerate({"key": "", "name": name, "description": ""} for name in subjects)),
        "behaviors_conf": dict(enumerate(_behavior(code, code in points, used[code], protocol) for code in behaviors)),
        "observations": {"visit": _observation(sorted(rows, key=lambda row: row[0]), videos)},
        "behavioral_categories": [],
        "behavioral_categories_config": {},
        "independent_variables": {},
        "coding_map": {},
        "behaviors_coding_map": [],
        "converters": {},
    }
    return json.dumps(project), [f"BORIS plays {_PLAYERS} videos at most."] * (len(videos) > _PLAYERS)


def _subject(event: Event) -> str:
    return "" if event.actor == boris_codes.NO_SUBJECT else event.actor


def _behavior(code: str, point: bool, used: list[list[str]], protocol: Protocol) -> dict[str, object]:
    choices = protocol.instructions if code == "trial" else protocol.behaviors if code in COVERAGE else protocol.targets
    targets = dict.fromkeys([*choices, *(modifiers[0] for modifiers in used)])
    sets = {"target": [name for name in targets if name != boris_codes.NONE], "detail": list(DETAILS)}
    return {
        "type": "Point event" if point else "State event",
        "code": code,
        "modifiers": dict(enumerate({"name": name, "type": 0, "values": values} for name, values in sets.items())),
        **dict.fromkeys(("key", "description", "color", "category", "excluded", "coding map"), ""),
    }


def _observation(rows: list[list[Any]], videos: Sequence[Video]) -> dict[str, object]:
    files: dict[str, list[str]] = {str(player): [] for player in range(1, _PLAYERS + 1)} | {
        str(player): [str(video.path.resolve())] for player, video in enumerate(videos[:_PLAYERS], 1)
    }
    offset = videos[0].offset if videos else 0
    # BORIS measures the videos when it first opens them.
    media = {
        **{name: {} for name in ("length", "fps", "hasVideo", "hasAudio")},
        "offset": {str(player): video.offset - offset for player, video in enumerate(videos[:_PLAYERS], 1)},
    }
    return {
        "type": "MEDIA" if videos else "LIVE",
        "file": files if videos else {},
        **({"media_info": media} if videos else {}),
        "date": datetime.now().isoformat(timespec="milliseconds"),
        "description": "",
        "time offset": offset,
        "observation time interval": [0, 0],
        "independent_variables": {},
        "close_behaviors_between_videos": False,
        "events": rows,
    }
