"""`events.csv`, as SCBU writes it and as people and spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from scbu.errors import InputError
from scbu.files import explain
from scbu.formats.document import Document
from scbu.formats.times import parse_time
from scbu.records import Event

_COLUMNS = list(Event.model_fields)
_STANDARD = _COLUMNS[:5]
_REQUIRED = {"start", "end", "actor", "behavior"}
_SYNONYMS = {"behaviour": "behavior", "notes": "note", "comment": "note", "comments": "note"}
_NO_VALUE = {"-", "na", "n/a", "#n/a", "nan", "none", "null"}
_FORMULA_STARTS = ("=", "+", "-", "@", "'")
_LINES_ABOVE_HEADER = 50
_LONGEST_TRIAL = 1800


def recognises(text: str) -> bool:
    """Whether the text has our header near its top."""
    return _find_header(text) is not None


def read(text: str, path: Path) -> Document:
    """The table's events. Codes are kept as they are, but for letter case."""
    found = _find_header(text)
    assert found
    header_line, delimiter, columns = found
    if twice := [name for name in _COLUMNS if columns.count(name) > 1]:
        raise InputError(f"{path}, line {header_line}: the column '{twice[0]}' appears twice")
    lines = io.StringIO(text, newline=None).readlines()[header_line:]
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    events = []
    try:
        for row in rows:
            cells = [cell.strip() for cell in row]
            if not any(cells) or _is_comment(cells) or _repeats_header(cells, columns):
                continue
            if rows.line_num == len(lines) and not lines[-1].endswith("\n") and len(cells) < _width(columns):
                raise ValueError("the last row is incomplete; the file looks cut off")
            events.append(_event(columns, cells))
    except (ValueError, csv.Error) as error:
        problem = explain(error) if isinstance(error, ValidationError) else error
        raise InputError(f"{path}, line {header_line + rows.line_num}: {problem}") from error
    if not events:
        raise InputError(f"{path}: there are no events under the header")
    return Document("a table of coded events", events)


def write(events: Sequence[Event]) -> str:
    """Events as CSV: the five standard columns, and any other that is in use."""
    columns = [c for c in _COLUMNS if c in _STANDARD or any(getattr(e, c) not in ("", None) for e in events)]
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(getattr(event, column)) for column in columns] for event in events)
    return table.getvalue()


def _cell(value: str | float | None) -> str | float | None:
    # A spreadsheet would run such text as a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _is_comment(cells: list[str]) -> bool:
    # A spreadsheet's #VALUE! also starts with the sign, and dropping that row would lose an event.
    return (cells[0].startswith("#") and not re.fullmatch(r"##+|#[A-Z/0]+[!?]?", cells[0])) or cells == ["#"]


def _repeats_header(cells: list[str], columns: list[str]) -> bool:
    # A time in the start column settles it, without tidying every cell of every row.
    at = columns.index("start")
    return len(cells) == len(columns) and not cells[at][:1].isdigit() and _column_names(cells) == columns


def _code(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).lower().removesuffix(".")


def _column_names(cells: list[str]) -> list[str]:
    names = (re.sub(r"[ _]?[(\[]?\b(s|secs?|seconds)[)\]]?$|[ _]time$", "", cell.strip().lower()) for cell in cells)
    return [_SYNONYMS.get(name, name) for name in names]


def _width(columns: list[str]) -> int:
    return 1 + max(index for index, name in enumerate(columns) if name in _STANDARD)


def _find_header(text: str) -> tuple[int, str, list[str]] | None:
    top = io.StringIO(text[:100_000], newline=None).readlines()[:_LINES_ABOVE_HEADER]
    for number, line in enumerate(top, 1):
        for delimiter in ",;\t|":
            columns = _column_names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
            if set(columns) >= _REQUIRED:
                return number, delimiter, columns
    return None


def _event(columns: list[str], cells: list[str]) -> Event:
    if any(cells[len(columns) :]):
        raise ValueError("more cells than columns; with decimal commas, separate the cells by semicolons")
    row = {
        name: cell[1:] if cell[0] == "'" and cell[1:].startswith(_FORMULA_STARTS) else cell
        for name, cell in zip(columns, cells, strict=False)
        if cell and (name == "note" or cell.lower() not in _NO_VALUE)
    }
    if missing := [name for name in ("start", "behavior") if name not in row]:
        raise ValueError(f"'{missing[0]}' is empty")
    start = parse_time(row["start"])
    behavior = _code(row["behavior"])
    if "actor" not in row and behavior not in ("trial", "prompt"):
        raise ValueError("'actor' is empty; write child, doctor or parent")
    if "end" not in row and behavior in ("trial", "hidden", "unmeasured"):
        raise ValueError(f"a '{behavior}' row needs an end")
    target = _code(row.get("target", ""))
    event = Event(
        start=start,
        end=parse_time(row["end"]) if "end" in row else start,
        actor=_code(row.get("actor", "")),
        behavior=behavior,
        target=target.upper() if behavior == "trial" else target,
        detail=_code(row.get("detail", "")),
        note=row.get("note", ""),
        **{name: float(row[name].replace(",", ".")) for name in _COLUMNS[-3:] if name in row},
    )
    if behavior == "trial" and event.end - start > _LONGEST_TRIAL:
        raise ValueError("a trial of over 30 minutes; times are in seconds, not milliseconds")
    return event
