"""Events in BORIS's terms: a subject, a behaviour and modifiers.

The first modifier is the target and the second the detail. Whatever else an event holds is a further modifier
of the form `name=value`, which comes through BORIS's own exports unchanged.
"""

import re
from collections.abc import Callable
from urllib.parse import quote, unquote

from scbu.formats.cells import NO_VALUE, from_cell
from scbu.formats.document import coded_event
from scbu.records import Event
from scbu.records.event import DETAILS, STAGING, VALENCES

NONE = "None"
NO_SUBJECT = "No focal subject"

_NAMED = re.compile(rf"(target|detail|overlap|{'|'.join(VALENCES)})=(.*)")


def event_maker(behavior: str, subject: str, *modifiers: str) -> Callable[[float, float, str], Event]:
    """Return a function that makes an event of `behavior`, `subject` and `modifiers` from a start, end and comment."""
    if not behavior:
        raise ValueError("the behaviour is empty")
    behavior, subject = from_cell(behavior), from_cell(subject)
    parts = [part.strip() for modifier in modifiers for part in modifier.split("|")]
    named = {match[1]: unquote(match[2]) for match in map(_NAMED.fullmatch, parts) if match}
    codes = ["" if part.lower() in NO_VALUE or _NAMED.fullmatch(part) else part for part in parts]
    if codes[1:2] and not codes[0] and codes[1] in DETAILS:
        named["detail"] = codes.pop(1)
    if subject in ("", NO_SUBJECT):
        subject = "" if behavior in (*STAGING, "unread") else NO_SUBJECT
    like = coded_event(0, 0, subject, [behavior, *codes], named)
    valence_values = [getattr(like, name) for name in VALENCES]
    return lambda start, end, note: Event(
        start, end, subject, behavior, like.target, like.detail, from_cell(note), *valence_values
    )


def modifiers(event: Event) -> dict[str, str]:
    """Return the modifiers of `event`, by the name of their set."""
    plain = re.fullmatch(r"\w[\w -]*", event.target) and event.target.lower() not in NO_VALUE
    found = {"target": event.target if plain else NONE, "detail": event.detail if event.detail in DETAILS else NONE}
    for name in ("target", "detail", *VALENCES):
        value = getattr(event, name)
        if value not in ("", None, found.get(name)) or value == NONE:
            found[f"{name}="] = f"{name}={quote(str(value), safe='')}"
    return found
