"""Writes events as an ELAN file that a person can correct: a tier per behaviour, with its targets as values."""

import mimetypes
import re
from collections.abc import Sequence
from itertools import count

from pympi.Elan import Eaf, to_string

from scbu import intervals
from scbu.formats.document import FIELDS
from scbu.formats.elan import ACTOR_TIER, BEHAVIOR_TIER, EXACT, FIELD_TIER, FORMAT
from scbu.records import Event, Protocol, Video
from scbu.records.event import ACTORS, COMMON_BEHAVIORS

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(events: Sequence[Event], protocol: Protocol, videos: Sequence[Video]) -> tuple[str, list[str]]:
    """The file's text, and notes for the user."""
    eaf = Eaf(author="SCBU")
    eaf.tiers.clear()
    eaf.linguistic_types.clear()
    eaf.header = {"MEDIA_FILE": "", "TIME_UNITS": "milliseconds"}
    for kind in (BEHAVIOR_TIER, ACTOR_TIER):
        eaf.add_linguistic_type(kind)
    eaf.add_linguistic_type(FIELD_TIER, "Symbolic_Association", timealignable=False)

    def home(event: Event) -> tuple[str, str]:
        ours = event.actor in ("", *ACTORS) and (
            event.behavior in protocol.behaviors or event.behavior in COMMON_BEHAVIORS
        )
        return event.actor, event.behavior if ours else ""

    # Empty tiers let a person add what the machine found none of.
    tiers = {(("child", name), 0): _add_tier(eaf, "child", name) for name in (*protocol.behaviors, "hidden")}
    spans = [(round(e.start * 1000), max(round(e.end * 1000), round(e.start * 1000) + 1), home(e)) for e in events]
    # Annotations on one tier cannot overlap.
    for (start, end, place), lane, event in sorted(
        zip(spans, intervals.lanes(spans), events, strict=True), key=lambda entry: entry[0]
    ):
        if (place, lane) not in tiers:
            tiers[place, lane] = _add_tier(eaf, *place)
        fields = {name: str(value) for name in FIELDS if (value := getattr(event, name)) not in ("", None)}
        behavior = fields.pop("behavior")
        if end - start == 1 and event.end > event.start:
            fields[EXACT] = "1 ms"
        eaf.add_annotation(tiers[place, lane], start, end, fields.pop("target", "") if place[1] else behavior)
        _add_fields(eaf, tiers[place, lane], f"a{eaf.maxaid}", fields)
    for behavior in ("look", "point"):
        if (("child", behavior), 0) in tiers:
            _field_tier(eaf, tiers[("child", behavior), 0], "detail")

    notes = _link(eaf, videos)
    eaf.properties = [FORMAT, ("lastUsedAnnotationId", eaf.maxaid)]
    _order_slots(eaf)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + _NOT_XML.sub("\ufffd", to_string(eaf)), notes


def _add_tier(eaf: Eaf, actor: str, behavior: str) -> str:
    base = f"{actor} {behavior}".strip() or "codes"
    name = next(name for n in count(1) if (name := f"{base} #{n}" if n > 1 else base) not in eaf.tiers)
    eaf.add_tier(name, BEHAVIOR_TIER if behavior else ACTOR_TIER, part=actor)
    return name


def _field_tier(eaf: Eaf, parent: str, field: str) -> str:
    if (name := f"{parent}: {field}") not in eaf.tiers:
        eaf.add_tier(name, FIELD_TIER, parent=parent)
    return name


def _add_fields(eaf: Eaf, tier: str, parent: str, fields: dict[str, str]) -> None:
    # pympi's own method searches the whole parent tier by time, for every annotation.
    for field, value in fields.items():
        eaf.tiers[_field_tier(eaf, tier, field)][1][eaf.generate_annotation_id()] = (parent, value, None, None)


def _link(eaf: Eaf, videos: Sequence[Video]) -> list[str]:
    for video in videos:
        if video.offset <= 0:
            kind = mimetypes.guess_type(video.path)[0] or "video/*"
            # ELAN's media addresses are not percent-encoded.
            address = f"file:///{video.path.resolve().as_posix().lstrip('/')}"
            eaf.add_linked_file(address, mimetype=kind, time_origin=round(-video.offset * 1000) or None)
    late = [video.path.name for video in videos if video.offset > 0]
    return [f"{name} is not linked: ELAN cannot play a video that starts after the visit's clock." for name in late]


def _order_slots(eaf: Eaf) -> None:
    """ELAN expects the slots in time order, and pympi writes them in the order of their numbers."""
    numbers = {slot: f"ts{n}" for n, slot in enumerate(sorted(eaf.timeslots, key=eaf.timeslots.get), 1)}
    eaf.timeslots = {numbers[slot]: time for slot, time in eaf.timeslots.items()}
    for aligned, *_ in eaf.tiers.values():
        aligned.update({key: (numbers[start], numbers[end], *rest) for key, (start, end, *rest) in aligned.items()})
