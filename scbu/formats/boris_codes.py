"""Events in BORIS's terms: a subject, a behaviour and modifiers.

The first modifier is the target and the second the detail. Whatever else an event holds is a further modifier
of the form `name=value`, which comes through BORIS's own exports unchanged.
"""

import re
from collections.abc import Callable
from urllib.parse import quote, unquote

from scbu.formats.document import coded_event
from scbu.formats.table import NO_VALUE
from scbu.records import Event
from scbu.records.event import DETAILS, STAGING, VALENCES

NONE = "None"
NO_SUBJECT = "No focal subject"

_NAMED = re.compile(rf"(target|detail|overlap|{'|'.join(VALENCES)})=(.*)")


def event_maker(behavior: str, subject: str, *modifiers: str) -> Callable[[float, float, str], Event]:
    """What makes an event with these codes, given its start, end and comment."""
    if not behavior:
        raise ValueError("the behaviour is empty")
    parts = [part.strip() for modifier in modifiers for part in modifier.split("|")]
    named = {match[1]: unquote(match[2]) for match in map(_NAMED.fullmatch, parts) if match}
    codes = ["" if part.lower() in NO_VALUE or _NAMED.fullmatch(part) else part for part in parts]
    if codes[1:2] and not codes[0] and codes[1] in DETAILS:
        named["detail"] = codes.pop(1)
    if subject in ("", NO_SUBJECT):
        subject = "" if behavior in (*STAGING, "unread") else NO_SUBJECT
    like = coded_event(0, 0, subject, [behavior, *codes], named)
    felt = [getattr(like, name) for name in VALENCES]
    return lambda start, end, note: Event(start, end, subject, behavior, like.target, like.detail, note, *felt)


def modifiers(event: Event, overlap: int) -> list[str]:
    """An event's modifiers. BORIS pairs starts and stops by these, so like events that overlap are numbered."""
    target = event.target if re.fullmatch(r"[\w -]*", event.target) and event.target.lower() not in NO_VALUE else ""
    detail = event.detail if event.detail in DETAILS else ""
    others = {
        "target": "" if target else event.target,
        "detail": "" if detail else event.detail,
        **{name: "" if (value := getattr(event, name)) is None else repr(value) for name in VALENCES},
        "overlap": str(overlap + 1) if overlap else "",
    }
    return [
        target or NONE,
        detail or NONE,
        *(f"{name}={quote(text, safe='')}" for name, text in others.items() if text),
    ]
