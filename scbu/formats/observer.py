"""The Observer XT's event logs."""

from collections.abc import Iterator
from functools import cache

from scbu.formats.boris_codes import event_maker
from scbu.formats.cells import NO_VALUE
from scbu.formats.document import Document, collected
from scbu.formats.source import Source
from scbu.formats.states import Mark, joined, paired
from scbu.formats.table import Header, Table, find_header
from scbu.formats.times import parse_time
from scbu.records import Event

_TIME = ("time relative sf", "time relative hmsf")


def recognises(source: Source) -> bool:
    """Whether there is Observer XT's header near the top."""
    return _header(source) is not None


def read(source: Source) -> Document:
    """The events of one observation."""
    header = _header(source)
    assert header
    table = Table(source, header, "observation", "event log")
    with table.reading():
        return Document("an Observer XT event log", collected(_events(table)))


def _header(source: Source) -> Header | None:
    return find_header(source, _TIME, ("behavior",), ("event type",))


def _events(table: Table) -> Iterator[Event]:
    find, maker = table.header.find, cache(event_maker)
    columns = [find(*_TIME), *map(find, ("event type", "duration sf", "comment", "behavior", "subject"))]
    starts, stops = [], []
    for time, kind, length, comment, *codes in table.rows(*columns, *table.header.starting("modifier"), essential=2):
        at, kind = parse_time(time), " ".join(kind.lower().split())
        if comment and not codes[0]:
            yield Event(at, at, "room", "unread", note=comment)
        elif kind in ("point", "state point"):
            yield maker(*codes)(at, at, comment)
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
        yield maker(*start.codes)(start.time, stop.time, joined(start.comment, stop.comment))
