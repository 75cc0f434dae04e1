"""A table with a row per event: `events.csv`, and a lab's own under like headings."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cache
from operator import attrgetter

from scbu.formats.cells import NO_VALUE, as_cell, from_cell
from scbu.formats.document import MAX_EVENTS, Document, valence
from scbu.formats.source import Source
from scbu.formats.table import TOP, Header, Table, find_header
from scbu.formats.times import WHOLE_MINUTES, wrong_unit
from scbu.records import CHILD_BEHAVIORS, Event
from scbu.records.event import BLANK, LONGEST_TRIAL, VALENCES

_HEADINGS = {
    "start": ("start", "onset", "begin"),
    "end": ("end", "stop", "offset"),
    "actor": ("actor", "subject", "tier", "person", "who", "participant"),
    "behavior": ("behavior", "code", "annotation", "event", "action"),
    "target": ("target", "modifier", "modifiers"),
    "detail": ("detail",),
    "note": ("note", "notes", "comment", "comments"),
    **{name: (name.replace("_", " "),) for name in VALENCES},
}
_TELLING = (
    *("observation", "visit", "session", "participant", "coder", "rater"),
    *(f"{name} id" for name in ("observation", "visit", "session", "participant", "child", "subject")),
)
_SPREADSHEET_HOURS = re.compile(r"\d+:\d\d:00")


def recognises(source: Source) -> bool:
    """Whether there is a header with times and a behaviour near the top."""
    return _header(source) is not None


def above_header(source: Source) -> Source:
    """What is taken for the table's title."""
    header = _header(source)
    assert header
    return replace(source, text="".join(io.StringIO(source.text[:TOP], newline=None).readlines()[: header.line - 1]))


def read(source: Source) -> Document:
    """The table's events, with their codes as they are."""
    header = _header(source)
    assert header
    columns = {name: header.find(*headings) for name, headings in _HEADINGS.items()}
    # Beside a tier, or in an actor's place, a participant is who acts and not whose visit it is.
    acts = header.find("tier") is not None or columns["actor"] == header.find("participant")
    table = Table(source, header, *(name for name in _TELLING if not (acts and name == "participant")))
    by_duration = columns["end"] is None
    if by_duration:
        columns["end"] = header.find("duration")
    read_start = table.clock(columns["start"])
    # 'start (ms), end' means both.
    read_end = table.clock(columns["end"]) if header.unit(columns["end"]) else read_start
    nobody = BLANK if columns["actor"] is None else ""
    codes, events, first = cache(_codes), [], 0
    with table.reading():
        if twice := [at for at in columns.values() if at is not None and header.columns.count(header.columns[at]) > 1]:
            raise ValueError(f"the column '{header.columns[twice[0]]}' appears twice")
        for start, end, actor, behavior, target, detail, note, *valences in table.rows(*columns.values(), essential=5):
            actor, behavior, target, detail, kind = codes(actor or nobody, behavior, target, detail)
            if not start:
                raise ValueError("'start' is empty")
            begins = ends = read_start(start)
            if end.lower() not in NO_VALUE:
                ends = round(begins + read_end(end), 3) if by_duration else read_end(end)
            elif kind in ("trial", "hidden", "unmeasured"):
                raise ValueError(f"a '{kind}' row needs an end")
            if kind == "trial" and ends - begins > LONGEST_TRIAL and not header.unit(columns["start"]):
                raise ValueError("a trial of over 30 minutes; times are in seconds, not milliseconds")
            if ends - begins >= 60 and kind in CHILD_BEHAVIORS and all(map(_SPREADSHEET_HOURS.fullmatch, (start, end))):
                raise ValueError(WHOLE_MINUTES)
            felt = [None if v.lower() in NO_VALUE else valence(v) for v in valences] if any(valences) else []
            events.append(Event(begins, ends, actor, behavior, target, detail, note and from_cell(note), *felt))
            first = first or table.row
            source.check_count(len(events), MAX_EVENTS, "events")
        if not header.unit(columns["start"]) and (doubt := wrong_unit(events)):
            table.row = first
            raise ValueError(doubt)
    return Document("a table of coded events", events)


def write(events: Sequence[Event], delimiter: str = ",") -> str:
    """Events as a table: the five standard columns, and any other that is in use."""
    columns = {}
    for index, name in enumerate(field.name for field in fields(Event)):
        cells = list(map(attrgetter(name), events))
        if index < 5 or not {*cells} <= {"", None}:
            spelt = {cell: as_cell(cell) for cell in set(cells) if isinstance(cell, str)}
            columns[name] = [spelt[cell] for cell in cells] if spelt else cells
    table = io.StringIO()
    writer = csv.writer(table, delimiter=delimiter, lineterminator="\n")
    # A stated unit keeps unusually long events from being refused as milliseconds when they are read back.
    unusual = wrong_unit(events) or any(
        e.end - e.start > LONGEST_TRIAL and e.behavior.lower() == "trial" for e in events
    )
    writer.writerow(f"{name} (s)" if unusual and name in ("start", "end") else name for name in columns)
    writer.writerows(zip(*columns.values(), strict=True))
    return table.getvalue()


def _header(source: Source) -> Header | None:
    return find_header(source, _HEADINGS["start"], (*_HEADINGS["end"], "duration"), _HEADINGS["behavior"])


def _codes(actor: str, behavior: str, target: str, detail: str) -> tuple[str, str, str, str, str]:
    """A row's codes, then its behaviour in lower case."""
    actor, behavior, target, detail = (
        "" if cell.lower() in NO_VALUE else from_cell(cell) for cell in (actor, behavior, target, detail)
    )
    kind = behavior.lower()
    if not behavior:
        raise ValueError("'behavior' is empty")
    if not actor and kind in (*CHILD_BEHAVIORS, "hidden", "leave"):
        raise ValueError("'actor' is empty; write child, doctor or parent")
    return actor, behavior, target, detail, kind
