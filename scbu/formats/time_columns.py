"""The columns of a table that hold times, and the units that their headings state."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from scbu.formats.table import Header, Table, spaced
from scbu.formats.times import parse_time

STARTS, ENDS = ("start", "onset", "begin"), ("end", "stop", "offset")
_UNITS = {
    "s": r"s|secs?|seconds|ss\.msec",
    "ms": r"ms|msecs?|milliseconds",
    "clock": r"(h+:)?m+:s+(\.\w+)?|min:sec",
    "frames": r"f|fr|frames?( (number|no\.?|index))?",
    "minutes": r"mins?|minutes",
    "other": r"h|hrs?|hours|d|days|samples|[uμ]s|microseconds|pal|ntsc|smpte|hh:mm:ss:ff.*",
}
"""By preference, for a table that gives one time in several."""
_HEADING = re.compile(
    rf"(?P<frame>frame ?)?(?P<name>{'|'.join((*STARTS, *ENDS))}|duration)( ?time)?[ (\[-]*(in )?(?P<unit>.*?)[)\]]?"
)
_DAY_FRACTION = re.compile(r"0?[.,]\d{4,}|\d[.,]?\d*e-\d+", re.IGNORECASE)
_DECIMAL_MINUTES = re.compile(r"[.,]([6-9]|\d{3})")


class TimeColumn(NamedTuple):
    """A column of starts, ends or durations."""

    at: int
    name: str
    unit: str | None


def time_columns(header: Header) -> list[TimeColumn]:
    """Find every column of starts, ends or durations in `header`."""
    found = []
    for at, heading in enumerate(header.headings):
        match = _HEADING.fullmatch(spaced(heading))
        if match is None:
            continue
        words = match["unit"] or (match["frame"] or "").strip()
        unit = next((unit for unit, pattern in _UNITS.items() if re.fullmatch(pattern, words)), None)
        if unit or not words:
            found.append(TimeColumn(at, match["name"], unit))
    return found


def start_and_end(header: Header) -> tuple[TimeColumn, TimeColumn] | None:
    """Choose the `header`'s best columns for the start, and for the end or else the duration."""
    columns = time_columns(header)
    start, end = _best(columns, STARTS), _best(columns, (*ENDS, "duration"))
    return (start, end) if start and end else None


def _best(columns: list[TimeColumn], names: tuple[str, ...]) -> TimeColumn | None:
    def rank(column: TimeColumn) -> tuple[bool, int, int]:
        is_awkward = column.unit in ("frames", "minutes", "other")
        return is_awkward, names.index(column.name), [*_UNITS, None].index(column.unit)

    return min((column for column in columns if column.name in names), key=rank, default=None)


class TimeReader:
    """Turns the starts and ends of a `table` into seconds, and remembers how they were written."""

    def __init__(self, table: Table) -> None:
        """Choose the columns of `table`, whose header must have a start, and an end or a duration."""
        found = start_and_end(table.header)
        assert found
        self._table, (self.start, self.end) = table, found
        self.columns = time_columns(table.header)
        for own in found:
            if sum((column.name, column.unit) == (own.name, own.unit) for column in self.columns) > 1:
                raise ValueError(f"the column '{own.name}' appears twice")
        # 'start (ms), end' means both.
        self._units = self.start.unit, self.end.unit or self.start.unit
        self._read_start, self._read_end = map(self._reader, found, self._units)
        self._starts, self._ends = list[str](), list[str]()

    @property
    def states_unit(self) -> bool:
        """Whether the heading says what a bare number means."""
        return self.start.unit not in (None, "clock")

    @property
    def unit_assumed(self) -> bool:
        """Whether any bare number was read as seconds without a heading that says so."""
        return not self.states_unit and any(":" not in cell and cell[-1].isdigit() for cell in self._starts)

    def span(self, start: str, end: str) -> tuple[float, float]:
        """Give the seconds of a row's `start` and `end` cells. Without an end it is an instant."""
        begins = self._read_start(start)
        self._starts.append(start)
        if not end:
            return begins, begins
        self._ends.append(end)
        ends = self._read_end(end)
        return begins, round(begins + ends, 3) if self.end.name == "duration" else ends

    def check(self) -> None:
        """Refuse times that, now that all are read, have two readings."""
        cells = [*self._starts, *self._ends]
        if "minutes" in self._units:
            _check_minutes(cells if self._units[0] == "minutes" else self._ends)
        if not self.states_unit and (self.start.unit or any(":" in cell for cell in self._starts)):
            times = self._starts if self.end.name == "duration" or self.end.unit else cells
            fraction = next(filter(_DAY_FRACTION.fullmatch, times), None)
            if fraction:
                raise ValueError(
                    f"'{fraction[:40]}' stands among clock times, and looks like a spreadsheet's fraction of a day. "
                    "Format every cell as a time, or write seconds"
                )

    def _reader(self, column: TimeColumn, unit: str | None) -> Callable[[str], float]:
        heading, fps = self._table.header.headings[column.at].strip(), self._table.source.fps
        if unit == "other":
            raise ValueError(f"the unit of '{heading}' is not one that SCBU reads; write seconds or mm:ss.mmm")
        if unit == "frames":
            if not fps:
                raise ValueError(f"'{heading}' counts frames; give their rate with --fps, or 'fps:' in visit.yaml")
            return lambda cell: round(_frame(cell) / fps, 3)
        if unit == "minutes":
            return _minutes
        return self._table.milliseconds() if unit == "ms" else parse_time


def _frame(cell: str) -> int:
    number = cell.removesuffix(".0")
    if not number.isdecimal():
        raise ValueError(f"'{cell[:40]}' is not a frame's number")
    return int(number)


def _minutes(cell: str) -> float:
    seconds = parse_time(cell)
    number = cell.replace(",", ".")
    return round(60 * float(number), 3) if number.replace(".", "", 1).isdecimal() else seconds


def _check_minutes(cells: Collection[str]) -> None:
    fractions = [cell for cell in cells if ":" not in cell and re.search(r"[.,]0*[1-9]", cell)]
    if fractions and not any(map(_DECIMAL_MINUTES.search, fractions)):
        raise ValueError(
            f"'{fractions[0][:40]}' may be decimal minutes, or minutes and seconds; write seconds or mm:ss"
        )
