"""BORIS's exports: tabular events, old and new, and aggregated events."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

from scbu.formats import boris_codes
from scbu.formats.cells import NO_VALUE
from scbu.formats.codings import Layout, one_coding
from scbu.formats.document import Document, collected
from scbu.formats.source import Source
from scbu.formats.states import Mark, closed_at_end, from_zero, joined, paired, signed_time
from scbu.formats.table import TOP, Header, Table, find_header
from scbu.formats.times import is_time
from scbu.records import Event

_STATUS = ("behavior type", "status")
_MARKS = ("start", "stop", "point")
_OWN = r"(media|image|frame) .*|behavioral category|duration|total (length|duration)|fps.*"
"""Columns of BORIS's that may vary within an observation."""
_BEFORE_MODIFIERS = ("subject", "behavior", "behavioral category")
_AFTER_MODIFIERS = ("behavior type", "time", "media file name", "image index", "image file path", "comment")
_OLD_OFFSET = re.compile(r'^"?Time offset \(s\)"?[,;\t]"?(-?\d+(?:\.\d+)?)', re.MULTILINE | re.IGNORECASE)


def recognises(source: Source) -> bool:
    """Return whether one of BORIS's headers is near the top of `source`."""
    return bool(_aggregated_header(source) or _tabular_header(source))


def read(source: Source) -> Document:
    """Read the events of one observation in `source`. Their times already include its time offset."""
    aggregated, tabular = _aggregated_header(source), _tabular_header(source)
    # The user's own variables may be called Start, Stop or Time, so the rows decide.
    if tabular and (not aggregated or _mark_column(source, tabular) is not None):
        table = Table(source, _realigned(source, tabular))
        with table.reading():
            events = collected(_tabular(table))
        # These headings would fit a lab's own table too, whose times may be in any unit.
        is_plain = not tabular.matching("fps.*|time offset") and not tabular.unit(tabular.find("time"))
        return Document("a BORIS export", events, unit_assumed=is_plain, constants=table.constants)
    assert aggregated
    table = Table(source, aggregated)
    with table.reading():
        events = collected(_aggregated(table))
    return Document("a BORIS export", events, constants=table.constants)


def _aggregated_header(source: Source) -> Header | None:
    return find_header(source, ("behavior",), ("behavior type",), ("start",), ("stop",))


def _tabular_header(source: Source) -> Header | None:
    return find_header(source, ("behavior",), ("time",), _STATUS)


def _mark_column(source: Source, header: Header) -> int | None:
    """Find the column in which the first rows have START, STOP or POINT, followed by one time alone."""
    lines = io.StringIO(source.text[:TOP], newline=None).readlines()[header.line :]
    for line in islice(filter(str.strip, lines), 20):
        cells = [
            cell.strip() for cell in next(csv.reader([line[: csv.field_size_limit()]], delimiter=header.delimiter))
        ]
        cells += ["", ""]
        for at in reversed(range(len(cells) - 2)):
            time, after = (cell.removeprefix("-") for cell in cells[at + 1 : at + 3])
            if cells[at].lower() in _MARKS and is_time(time) and not is_time(after):
                return at
    return None


def _realigned(source: Source, header: Header) -> Header:
    """Put the headings back over their cells.

    BORIS writes a heading only once, so a variable that is named like a column shifts the later ones.
    """
    status = _mark_column(source, header)
    if status is None or not {*_BEFORE_MODIFIERS, *_AFTER_MODIFIERS} <= {*header.columns}:
        return header
    modifiers = [name for name in header.columns if re.fullmatch(r"modifier #\d+", name)]
    own = [*_BEFORE_MODIFIERS, *modifiers, *_AFTER_MODIFIERS]
    first = status - own.index("behavior type")
    end = first + len(own)
    # The shift leaves the comments without a heading.
    if first < 0 or any(header.columns[end - 1 : end]):
        return header
    return replace(
        header,
        headings=[*header.headings[:first], *own, *header.headings[end:]],
        columns=[*header.columns[:first], *own, *header.columns[end:]],
    )


def _layout(header: Header, times: list[int | None], others: list[int | None]) -> Layout:
    codes = [header.find("subject"), header.find("behavior"), *header.starting("modifier")]
    return Layout(times, codes, others, [header.find("observation id")], header.matching(_OWN))


def _aggregated(table: Table) -> Iterator[Event]:
    find, maker = table.header.find, cache(boris_codes.event_maker)
    others = [find("behavior type"), find("comment start"), find("comment stop")]
    layout = _layout(table.header, [find("start"), find("stop")], others)
    for start, stop, subject, behavior, *modifiers, kind, first, second in one_coding(table, layout, essential=4):
        if kind.lower() == "point":
            stop = start
        elif not kind.lower().startswith("state"):
            raise ValueError(f"'{kind[:40]}' is not STATE or POINT")
        elif stop.lower() in (*NO_VALUE, "unpaired"):
            raise ValueError(f"the START at {start} s has no STOP")
        span = from_zero(signed_time(start), signed_time(stop))
        yield maker(behavior, subject, *modifiers)(*span, joined(first, second))


def _tabular(table: Table) -> Iterator[Event]:
    find, maker = table.header.find, cache(boris_codes.event_maker)
    marks: dict[str, list[Mark]] = {"start": [], "stop": []}
    others = [find(*_STATUS), find("comment"), find("media duration", "total length"), find("time offset")]
    length = offset = ""
    for row in one_coding(table, _layout(table.header, [find("time")], others), essential=3):
        time, subject, behavior, *modifiers, status, comment, length, offset = row
        at, kind, codes = signed_time(time), status.lower(), (behavior, subject, *modifiers)
        if kind == "point":
            yield maker(*codes)(*from_zero(at, at), comment)
        elif kind in marks:
            marks[kind].append(Mark(at, table.row, comment, codes))
        else:
            raise ValueError(f"'{status[:40]}' is not START, STOP or POINT")
    times = {mark.time for mark in (*marks["start"], *marks["stop"])}
    if len(times) == 1 and len(marks["stop"]) > 1:
        raise ValueError("every START and STOP has the same time; see that the headings stand over the right columns")
    running = list[Mark]()
    pairs = list(paired(marks["start"], marks["stop"], running=running))
    end = _recordings_end(table.source, length, offset) if running else None
    for start, stop in [*pairs, *closed_at_end(running, pairs, end)]:
        table.row = stop.row
        yield maker(*start.codes)(*from_zero(start.time, stop.time), joined(start.comment, stop.comment))


def _recordings_end(source: Source, length: str, offset: str) -> float | None:
    """Return when the first player's files end. Players' lengths are parted by bars, and files' by semicolons."""
    files = length.partition("|")[0].split(";")
    if not all(map(is_time, files)):
        return None
    above = _OLD_OFFSET.search(source.text[:TOP])
    return round(sum(map(signed_time, files)) + signed_time(offset or (above[1] if above else "0")), 3)
