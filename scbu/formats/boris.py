"""BORIS's exports: tabular events, old and new, and aggregated events."""

from collections.abc import Iterator
from functools import cache

from scbu.formats import boris_codes
from scbu.formats.cells import NO_VALUE
from scbu.formats.document import Document, collected
from scbu.formats.source import Source
from scbu.formats.states import Mark, joined, paired
from scbu.formats.table import Header, Table, find_header
from scbu.formats.times import parse_time
from scbu.records import Event

_STATUS = ("behavior type", "status")


def recognises(source: Source) -> bool:
    """Whether there is one of BORIS's headers near the top."""
    return bool(_aggregated_header(source) or _tabular_header(source))


def read(source: Source) -> Document:
    """The events of one observation. Their times already include its time offset."""
    aggregated = _aggregated_header(source)
    header = aggregated or _tabular_header(source)
    assert header
    table = Table(source, header, "observation id")
    with table.reading():
        return Document("a BORIS export", collected(_aggregated(table) if aggregated else _tabular(table)))


def _aggregated_header(source: Source) -> Header | None:
    return find_header(source, ("behavior",), ("behavior type",), ("start",), ("stop",))


def _tabular_header(source: Source) -> Header | None:
    return find_header(source, ("behavior",), ("time",), _STATUS)


def _code_columns(header: Header) -> list[int | None]:
    return [header.find("behavior"), header.find("subject"), *header.starting("modifier")]


def _aggregated(table: Table) -> Iterator[Event]:
    find, maker = table.header.find, cache(boris_codes.event_maker)
    columns = [*map(find, ("behavior type", "start", "stop", "comment start", "comment stop"))]
    for kind, start, stop, first, second, *codes in table.rows(*columns, *_code_columns(table.header), essential=3):
        if kind.lower() == "point":
            stop = start
        elif stop.lower() in (*NO_VALUE, "unpaired"):
            raise ValueError(f"the START at {start} s has no STOP")
        yield maker(*codes)(parse_time(start), parse_time(stop), joined(first, second))


def _tabular(table: Table) -> Iterator[Event]:
    find, maker = table.header.find, cache(boris_codes.event_maker)
    marks: dict[str, list[Mark]] = {"start": [], "stop": []}
    columns = (find("time"), find(*_STATUS), find("comment"), *_code_columns(table.header))
    for time, status, comment, *codes in table.rows(*columns, essential=2):
        at, kind = parse_time(time), status.lower()
        if kind == "point":
            yield maker(*codes)(at, at, comment)
        elif kind in marks:
            marks[kind].append(Mark(at, table.row, comment, tuple(codes)))
        else:
            raise ValueError(f"'{status[:40]}' is not START, STOP or POINT")
    for start, stop in paired(marks["start"], marks["stop"]):
        table.row = stop.row
        yield maker(*start.codes)(start.time, stop.time, joined(start.comment, stop.comment))
