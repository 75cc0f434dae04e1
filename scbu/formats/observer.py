"""The Observer XT's event logs."""

from collections.abc import Iterator
from functools import cache

from scbu.formats.boris_codes import event_maker
from scbu.formats.cells import NO_VALUE
from scbu.formats.codings import Layout, one_coding
from scbu.formats.document import Document, collected
from scbu.formats.source import Source
from scbu.formats.states import Mark, from_zero, joined, paired, signed_time
from scbu.formats.table import Header, Table, find_header
from scbu.formats.times import parse_time
from scbu.records import Event

_TIME = ("time relative sf", "time relative hmsf", "relative time")
_OWN = r"(date|time|duration|absolute time|relative time)\b.*"


def recognises(source: Source) -> bool:
    """Return whether Observer XT's header is near the top of `source`."""
    return _header(source) is not None


def read(source: Source) -> Document:
    """Read the events of one observation in `source`."""
    header = _header(source)
    assert header
    table = Table(source, header)
    with table.reading():
        events = collected(_events(table))
    return Document("an Observer XT event log", events, constants=table.constants)


def _header(source: Source) -> Header | None:
    header = find_header(source, _TIME, ("behavior",), ("event type",))
    return header if header and header.unit(header.find(*_TIME)) != "ms" else None


def _events(table: Table) -> Iterator[Event]:
    header, maker = table.header, cache(event_maker)
    find = header.find
    layout = Layout(
        times=[find(*_TIME)],
        codes=[find("subject"), find("behavior"), *header.starting("modifier")],
        others=[find("event type"), find("duration sf", "duration"), find("comment")],
        telling=[find("observation", "observation name"), find("event log", "event log file name")],
        harmless=header.matching(_OWN),
    )
    starts, stops = [], []
    for time, subject, behavior, *modifiers, kind, length, comment in one_coding(table, layout, essential=3):
        codes = [behavior, subject, *modifiers]
        at, kind = signed_time(time), " ".join(kind.lower().split())
        if comment and not codes[0]:
            yield Event(max(0.0, at), max(0.0, at), "room", "unread", note=comment)
        elif kind in ("point", "state point"):
            yield maker(*codes)(*from_zero(at, at), comment)
        elif kind == "state start":
            lasts = None if length.lower() in NO_VALUE else parse_time(length)
            starts.append(Mark(at, table.row, comment, tuple(codes), lasts))
        elif kind == "state stop":
            stops.append(Mark(at, table.row, comment, tuple(codes)))
        else:
            raise ValueError(f"'{kind[:40]}' is not State start, State stop or Point")
    # Stops need not repeat their starts' modifiers.
    modified = any(any(stop.codes[2:]) for stop in stops)
    for start, stop in paired(starts, stops, None if modified else 2):
        table.row = start.row
        yield maker(*start.codes)(*from_zero(start.time, stop.time), joined(start.comment, stop.comment))
