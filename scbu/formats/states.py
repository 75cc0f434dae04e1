"""Logs that mark a behaviour's start and stop on separate rows, as BORIS and Observer XT do."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Generic, NamedTuple, TypeVar

Key = TypeVar("Key", bound=Hashable)


class Mark(NamedTuple):
    """One start or stop."""

    time: float
    row: int
    comment: str
    length: float | None = None
    """A start's own duration, which stands in for a missing stop."""


class UnpairedError(ValueError):
    """A start without a stop, or a stop without a start."""

    def __init__(self, mark: Mark, kind: str, missing: str) -> None:
        super().__init__(f"the {kind} at {mark.time:g} s has no {missing}")
        self.row = mark.row


class States(Generic[Key]):
    """The starts and stops of each subject's behaviours, in any order."""

    def __init__(self) -> None:
        self.starts: defaultdict[Key, list[Mark]] = defaultdict(list)
        self.stops: defaultdict[Key, list[Mark]] = defaultdict(list)

    def paired(self) -> Iterator[tuple[Key, Mark, Mark]]:
        """Each start with the stop that follows it, before the same behaviour starts again."""
        for key in dict.fromkeys([*self.starts, *self.stops]):
            starts, stops = sorted(self.starts[key], reverse=True), sorted(self.stops[key], reverse=True)
            while starts and not (stops and stops[-1].time < starts[-1].time):
                start = starts.pop()
                if stops and (not starts or stops[-1].time <= starts[-1].time):
                    yield key, start, stops.pop()
                elif start.length:
                    yield key, start, Mark(round(start.time + start.length, 3), start.row, "")
                else:
                    raise UnpairedError(start, "START", "STOP")
            if stops:
                raise UnpairedError(stops[-1], "STOP", "START")


def joined(first: str, second: str) -> str:
    """A start's comment and its stop's."""
    return f"{first} / {second}" if first and second and first != second else first or second
