"""Logs that mark a behaviour's start and stop on separate rows, as BORIS and Observer XT do."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from scbu.formats.times import parse_time
from scbu.records.event import folded
from scbu.util import intervals

_LAST_STRETCH = 60
"""Seconds before the last mark within which a state may begin and be left running."""
_EARLIEST = -0.5
"""Seconds. A mark a few frames before the clock starts was meant for its start."""


class Mark(NamedTuple):
    """One start or stop."""

    time: float
    row: int
    comment: str
    codes: tuple[str, ...]
    length: float | None = None
    """A start's own duration, which stands in for a missing stop."""


class UnpairedError(ValueError):
    """A `mark` that is a start or a stop, as `kind` says, and whose partner is `missing`."""

    def __init__(self, mark: Mark, kind: str, missing: str) -> None:
        super().__init__(f"the {kind} of '{mark.codes[0][:40]}' at {mark.time:g} s has no {missing}")
        self.row = mark.row


def signed_time(text: str) -> float:
    """Read a `text` as seconds, which are negative for a mark made before the observation's zero."""
    return -parse_time(text[1:]) if text.startswith("-") and text[1:] else parse_time(text)


def from_zero(start: float, end: float) -> tuple[float, float]:
    """Cut the span from `start` to `end` to the visit's clock, unless it lies wholly before."""
    if start <= end < _EARLIEST:
        raise ValueError(f"it lies at {start:g} s, before the clock starts; move the observation's zero")
    return (start, end) if end < start else (max(0.0, start), max(0.0, end))


def paired(
    starts: list[Mark], stops: list[Mark], telling: int | None = None, running: list[Mark] | None = None
) -> Iterator[tuple[Mark, Mark]]:
    """Pair each start with the stop that follows it before the same state starts again.

    Args:
        starts: The starts, in any order.
        stops: The stops, in any order.
        telling: How many of a mark's codes tell its state. By default, all do.
        running: If given, a state's last start is added to this where it has no stop, and is no error.
    """
    state_of = cache(lambda codes: tuple(map(folded, codes[:telling])))
    states: defaultdict[tuple[str, ...], tuple[list[Mark], list[Mark]]] = defaultdict(lambda: ([], []))
    for side, marks in enumerate((starts, stops)):
        for mark in sorted(marks, reverse=True):
            states[state_of(mark.codes)][side].append(mark)
    for begun, ended in states.values():
        while begun and not (ended and ended[-1].time < begun[-1].time):
            start = begun.pop()
            if ended and (not begun or ended[-1].time <= begun[-1].time):
                yield start, ended.pop()
            elif start.length:
                yield start, start._replace(time=round(start.time + start.length, 3))
            elif running is not None and not begun:
                running.append(start)
            else:
                raise UnpairedError(start, "START", "STOP")
        if ended:
            raise UnpairedError(ended[-1], "STOP", "START")


def closed_at_end(
    running: Iterable[Mark],
    pairs: Sequence[tuple[Mark, Mark]],
    end: float | None,
    excludes: Callable[[str], frozenset[str]] = lambda _: frozenset(),
) -> list[tuple[Mark, Mark]]:
    """Pair each of the `running` starts with the `end` of the recording, if that is known.

    BORIS's marks simply alternate, so a mark that was forgotten earlier also leaves a state running. That is refused
    wherever the finished `pairs`, or the behaviours that the ethogram says a behaviour `excludes`, hint at it.
    A mark's codes are its behaviour, subject and modifiers.
    """
    running = sorted(running)
    if not running:
        return []
    last = max(mark.time for mark in (*running, *(stop for _, stop in pairs)))
    closed = [(start, start._replace(time=max(end or 0, start.time))) for start in running]
    for start in running:
        behavior, subject = start.codes[:2]
        is_last = last - start.time <= _LAST_STRETCH or bool(excludes(behavior))
        rivals = {behavior, *excludes(behavior)}
        own, others = list[tuple[float, float]](), list[tuple[float, float]]()
        for first, second in (*pairs, *closed):
            if first.codes == start.codes:
                own.append((first.time, second.time))
            elif first.codes[1] == subject and first.codes[0] in rivals:
                others.append((first.time, second.time))
        if end is None or not is_last or intervals.shared(own, others):
            raise UnpairedError(start, "START", "STOP, or an earlier one has none")
    return closed


def joined(first: str, second: str) -> str:
    """Return one comment from a start's, which is `first`, and its stop's, which is `second`."""
    return f"{first} / {second}" if first and second and first != second else first or second
