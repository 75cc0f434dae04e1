"""Chooses which of a workbook's sheets are the visit, so that none with events is left out unnoticed."""

import csv
import io
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import pairwise

from scbu.formats.source import Source
from scbu.formats.table import TOP
from scbu.formats.times import is_time, parse_time
from scbu.util.errors import InputError


def chosen(sheets: Mapping[str, Source], known: Collection[str], book: Source) -> dict[str, Source]:
    """Return the sheets to read, by name.

    Args:
        sheets: Every sheet of the file, by name.
        known: The names of those that a reader knows.
        book: The file's name, and the observation that was asked for, which may be `Trials + Child`.
    """
    by_name = {name.casefold(): name for name in known}
    wanted = (book.observation or "").casefold()
    parts = [wanted] if wanted in by_name else [part.strip() for part in wanted.split("+")]
    if len(parts) > 1 and all(part in by_name for part in parts):
        return {by_name[part]: replace(sheets[by_name[part]], observation=None) for part in parts}
    if len(known) > 1 or (wanted and wanted in by_name):
        try:
            name = book.choose(known)
        except InputError as error:
            both = " + ".join(list(known)[:2])
            raise InputError(f"{error}. If sheets are parts of one coding, name them all, as in '{both}'") from error
        return {name: replace(sheets[name], observation=None)}
    (name,) = known
    for other in sheets:
        if other != name and _holds_events(sheets[other], sheets[name]):
            raise InputError(
                f"{sheets[other].name}: has rows of times and codes, under no headings that SCBU knows. If they belong "
                f"to this visit, move them to the sheet '{name}'. If not, delete the sheet, or name '{name}' with "
                "--observation, or 'observation:' in visit.yaml"
            )
    return {name: sheets[name]}


def _holds_events(sheet: Source, known: Source) -> bool:
    codes = {cell for row in _top_rows(known) for cell in row if not is_time(cell)}
    rows = _top_rows(sheet)
    events = sum(_is_event(row, codes) for row in rows)
    return events > 0 and events >= len(rows) / 2


def _is_event(row: list[str], codes: set[str]) -> bool:
    """It has a start, an end and a word, or else a time and two of the other sheet's codes."""
    words = {cell for cell in row if not is_time(cell)}
    has_span = any(is_time(a) and is_time(b) and parse_time(a) <= parse_time(b) for a, b in pairwise(row))
    return (has_span and bool(words)) or (any(map(is_time, row)) and len(words & codes) > 1)


def _top_rows(sheet: Source) -> list[list[str]]:
    rows = csv.reader(io.StringIO(sheet.text[: min(TOP, csv.field_size_limit())], newline=None))
    filled = ([cell.strip().lower() for cell in row if cell.strip()] for row in rows)
    return [row for row in filled if row]
