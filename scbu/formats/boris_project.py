"""Reads BORIS's project file."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from scbu import intervals
from scbu.errors import InputError
from scbu.formats import boris_codes
from scbu.formats.document import MAX_EVENTS, Document, collected
from scbu.formats.source import MAX_ELEMENTS, Source
from scbu.formats.states import Mark, UnpairedError, joined
from scbu.records import Event
from scbu.records.base import MAX_SECONDS

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
"""JSON can spell these, and no other file could hold them."""


def recognises(source: Source) -> bool:
    """Whether the text is JSON with an ethogram."""
    return source.text[:100].lstrip().startswith("{") and '"behaviors_conf"' in source.text


def read(source: Source) -> Document:
    """The events of one observation."""
    source.check_count(sum(map(source.text.count, "[{")), MAX_ELEMENTS, "lists and objects")
    try:
        project = json.loads(source.text)
        observation = project["observations"][source.choose(project["observations"])]
        if observation["type"] == "IMAGES":
            raise InputError(f"{source.name}: an observation of pictures has no times")
        kinds = {behavior["code"]: behavior["type"] for behavior in project["behaviors_conf"].values()}
        source.check_count(len(observation["events"]), 2 * MAX_EVENTS, "starts, stops and points")
        events = collected(_events(observation["events"], kinds, source.name))
        # An observation may be limited to a part of its video.
        start, end = map(float, observation.get("observation time interval", (0, 0)))
        outside = intervals.gaps([(start, end or MAX_SECONDS)], (0.0, MAX_SECONDS))
        return Document("a BORIS project", [*events, *(Event(*span, "room", "hidden") for span in outside)])
    except RecursionError as error:
        raise InputError(f"{source.name}: nested too deeply to be a BORIS project") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{source.name}: not a whole BORIS project; it may be cut off ({error})") from error


def _events(rows: list[list[Any]], kinds: dict[str, str], name: str) -> Iterator[Event]:
    """A project does not say START or STOP: the marks of a state alternate."""
    maker = cache(boris_codes.event_maker)
    started: dict[tuple[str, str, str], Mark] = {}
    in_order = sorted(rows, key=lambda row: float(row[0]))
    for row, (time, subject, behavior, modifiers, comment, *_) in enumerate(in_order, 1):
        key, at, comment = (behavior, subject, modifiers), round(float(time), 3), comment.strip()
        try:
            if _NOT_TEXT.search("".join((*key, comment))):
                raise ValueError("it holds a character that is not text")
            if behavior not in kinds:
                raise ValueError(f"'{behavior}' is not in the ethogram, so it may be a state or a point")
            if "state" not in kinds[behavior].lower():
                yield maker(*key)(at, at, comment)
            elif start := started.pop(key, None):
                yield maker(*key)(start.time, at, joined(start.comment, comment))
            else:
                started[key] = Mark(at, row, comment, key)
        except ValueError as error:
            raise InputError(f"{name}, row {row}: {error}") from error
    for start in started.values():
        problem = UnpairedError(start, "START", "STOP")
        raise InputError(f"{name}, row {start.row}: {problem}, or an earlier one has none")
