"""The Observer XT's event logs."""

from collections.abc import Iterator
from functools import cache

from scbu.formats.boris_codes import event_maker
from scbu.formats.document import Document
from scbu.formats.source import Source
from scbu.formats.states import Mark, States, joined
from scbu.formats.table import NO_VALUE, Header, Table, find_header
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
    table = Table(source, header, header.find("observation"))
    with table.reading():
        return Document("an Observer XT event log", list(_events(table)))


def _header(source: Source) -> Header | None:
    return find_header(source, _TIME, ("behavior",), ("event type",))


def _events(table: Table) -> Iterator[Event]:
    find, maker = table.header.find, cache(event_maker)
    columns = [find(*_TIME), *map(find, ("event type", "duration sf", "comment", "behavior", "subject"))]
    # A stop need not repeat its start's modifiers, and a subject shows a behaviour once at a time.
    states: States[tuple[str, str]] = States()
    codes_at = {}
    for time, kind, length, comment, *codes in table.rows(*columns, *table.header.starting("modifier"), essential=2):
        at, kind = parse_time(time), kind.lower()
        if comment and not codes[0]:
            yield Event(at, at, "room", "unread", note=comment)
        elif kind in ("point", "state point"):
            yield maker(*codes)(at, at, comment)
        elif kind in ("state start", "state stop"):
            marks = states.starts if kind == "state start" else states.stops
            lasts = None if length.lower() in NO_VALUE else parse_time(length)
            marks[codes[0], codes[1]].append(Mark(at, table.row, comment, lasts))
            codes_at[table.row] = codes
        else:
            raise ValueError(f"'{kind[:40]}' is not State start, State stop or Point")
    for _, start, stop in states.paired():
        table.row = start.row
        yield maker(*codes_at[start.row])(start.time, stop.time, joined(start.comment, stop.comment))
