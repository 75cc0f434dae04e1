"""BORIS's states that were still running when the coder stopped."""

from collections.abc import Callable, Iterable, Sequence

from scbu.formats.states import Mark, UnpairedError
from scbu.util import intervals

_LAST_STRETCH = 60
"""Seconds before the last mark within which a state may begin and be left running."""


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
