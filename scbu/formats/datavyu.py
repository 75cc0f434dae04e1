"""Datavyu: the `db` inside a project (.opf), and its tables of cells."""

import re
from collections.abc import Iterator, Sequence

from scbu.formats.codings import Layout, one_coding
from scbu.formats.document import FIELDS, MAX_EVENTS, Document, coded_event, collected
from scbu.formats.source import Source
from scbu.formats.states import joined
from scbu.formats.table import Header, Table, find_header, headers
from scbu.formats.times import parse_milliseconds, parse_time
from scbu.records import Event
from scbu.util.errors import InputError

_COLUMN = re.compile(r"(?>(.*?) \((MATRIX|TEXT|NOMINAL),(?:true|false))(?:,.*?)?\)(?:-(.*))?")
_CELL = re.compile(r"([\d:]+),([\d:]+),(.*)", re.DOTALL)
_VALUE = re.compile(r"((?:[^,\\]|\\.)*+)(,?)", re.DOTALL)
_LINE = re.compile(r"(?:[^\n\\]++|\\.)*+\n?", re.DOTALL)
"""A backslash before a line's end keeps a text cell going."""
_TIME = re.compile(r"\d\d:\d\d:\d\d:\d{3}")
_PLACE = ("file", "column", "ordinal", "onset", "offset")
_NAMES = {"behaviour": "behavior", "comment": "note", "notes": "note", **{name: name for name in (*FIELDS, "actor")}}


def recognises(source: Source) -> bool:
    """Return whether `source` holds a Datavyu project's cells, or a table of them."""
    return _is_project(source) or bool(_long_header(source) or _wide_header(source))


def read(source: Source) -> Document:
    """Make an event of each cell in `source`, with its column as the actor."""
    if _is_project(source):
        lines = source.lines()
        source.check_count(len(lines), MAX_EVENTS, "lines")
        return Document("a Datavyu project", list(_project_cells("".join(lines), source.name)))
    long = _long_header(source)
    header = long or _wide_header(source)
    assert header
    table = Table(source, header)
    with table.reading():
        events = collected(_long_cells(table) if long else _wide_cells(table))
    return Document("a Datavyu export", events, unit_assumed=not _TIME.search(source.text), constants=table.constants)


def _is_project(source: Source) -> bool:
    return bool(re.match(r"#[34]\s*\n.*\((MATRIX|TEXT|NOMINAL),", source.text[:2000]))


def _long_header(source: Source) -> Header | None:
    return find_header(source, ("column",), ("ordinal",), ("onset",), ("offset",))


def _wide_header(source: Source) -> Header | None:
    return next((line for line in headers(source) if any(name.endswith(".onset") for name in line.columns)), None)


def _project_cells(text: str, file: str) -> Iterator[Event]:
    column, matrix, names, number = "", False, ["value"], 0
    for piece in _LINE.finditer(f"{text}\n\n"):
        number, line = number + piece[0].count("\n"), piece[0].removesuffix("\n")
        if number == 1 or not line.strip():
            continue
        try:
            if cell := _CELL.fullmatch(line):
                values = _split(cell[3][1:-1]) if matrix else [_unescaped(cell[3])]
                if len(values) != len(names) or (matrix and not cell[3].endswith(")")):
                    raise ValueError(f"the cell does not have its column's {len(names)} code(s)")
                yield _event(column, parse_time(cell[1]), parse_time(cell[2]), names, values)
            elif heading := _COLUMN.fullmatch(line):
                column, matrix = _unescaped(heading[1]), heading[2] == "MATRIX"
                names = [name.rpartition("|")[0] for name in _split(heading[3] or "")] if matrix else ["value"]
            else:
                raise ValueError("neither a column nor a cell")
        except ValueError as error:
            raise InputError(f"{file}, row {number} (column '{column}'): {error}") from error


def _split(text: str) -> list[str]:
    if "\\" not in text:
        return text.split(",")
    return [_unescaped(value) for value, comma in _VALUE.findall(f"{text},") if comma]


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL)


def _long_cells(table: Table) -> Iterator[Event]:
    header = table.header
    codes = [index for index, name in enumerate(header.columns) if name and name not in _PLACE]
    names = [header.headings[index].strip() for index in codes]
    times, place = [header.find("onset"), header.find("offset")], header.matching("ordinal")
    layout = Layout(times, [header.find("column")], codes, [header.find("file")], place)
    for onset, offset, column, *values in one_coding(table, layout, essential=3):
        values = ["" if value == "NA" else value for value in values]
        yield _event(column, _seconds(onset), _seconds(offset), names, values)


def _wide_cells(table: Table) -> Iterator[Event]:
    """Read columns side by side, as `looks.onset, looks.offset, looks.target`."""
    groups: dict[str, dict[str, int]] = {}
    for index, heading in enumerate(table.header.headings):
        column, _, name = heading.strip().rpartition(".")
        own = groups.setdefault(column, {})
        if own.setdefault(name.lower() if name.lower() in _PLACE else name, index) != index and column:
            raise ValueError(f"the column '{heading}' appears twice")
    for column, codes in groups.items():
        if column and len(missing := {"onset", "offset"} - codes.keys()) == 1:
            raise ValueError(f"there is no column '{column}.{missing.pop()}'")
    groups = {column: codes for column, codes in groups.items() if {"onset", "offset"} <= codes.keys()}
    names = {column: [name for name in codes if name not in _PLACE] for column, codes in groups.items()}
    grouped = [index for codes in groups.values() for index in codes.values()]
    onsets = [codes["onset"] for codes in groups.values()]
    for row in table.rows(*range(len(table.header.headings)), essential=1):
        if not any(row[at] for at in onsets) and any(map(_TIME.fullmatch, row)):
            raise ValueError("the row has a time, but none under an onset's heading")
    layout = Layout(onsets[:1], grouped, telling=[table.header.find("file")])
    for row in one_coding(table, layout, essential=1):
        cells = dict(zip(grouped, row[1:], strict=True))
        for column, at in groups.items():
            if onset := cells[at["onset"]]:
                times = _seconds(onset), _seconds(cells[at["offset"]])
                yield _event(column, *times, names[column], [cells[at[name]] for name in names[column]])
            elif any(cells[at[name]] for name in ("offset", *names[column])):
                raise ValueError(f"'{column}.onset' is empty")


def _seconds(cell: str) -> float:
    seconds = parse_milliseconds(cell)
    if ":" not in cell and re.search(r"[.,]0*[1-9]", cell):
        raise ValueError(f"'{cell[:40]}' may be seconds, and Datavyu's times are whole milliseconds; write mm:ss.mmm")
    return seconds


def _event(column: str, onset: float, offset: float, names: Sequence[str], values: Sequence[str]) -> Event:
    named, codes = dict[str, str](), []
    for name, value in zip(names, map(str.strip, values), strict=True):
        if not value or value == f"<{name}>":
            continue
        if (field := _NAMES.get(name.lower())) == "note":
            named[field] = joined(named.get(field, ""), value)
        elif field and field not in named:
            named[field] = value
        else:
            # Among several codes, a value such as 1 means nothing without its name.
            codes.append(f"{name}={value}" if len(names) > 1 else value)
    if (actor := named.pop("actor", None)) and "behavior" not in named:
        named["behavior"] = column
    # An offset that was never set is 0.
    return coded_event(onset, offset or onset, actor or column, codes, named)
