"""A visit's gaze: its share toward the adults, and its shifts. From events, so that corrections carry over."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter, itemgetter
from typing import NamedTuple

from scbu.records import ADULTS, Coding, Event, Protocol, Trial
from scbu.records.trial import Gaze, Shift
from scbu.util import intervals

LONGEST_SHIFT = 1.0
"""Seconds between two looks, beyond which the child may have looked somewhere else on the way."""


class _Dwell(NamedTuple):
    start: float
    end: float
    target: str
    """Empty if it is not known."""
    stretch: int
    """Which unbroken stretch of watching it lies in."""


def gaze_of(coding: Coding, trials: Sequence[Trial], protocol: Protocol) -> Gaze | None:
    """Return where the child looked, or None unless some look in a counted trial has a length and a known target.

    Args:
        coding: The visit's events, and what they cover.
        trials: Its trials, scored.
        protocol: Says which trials count, and names the targets.
    """
    if "look" not in coding.coded:
        return None
    # In a trial that is only described, such as the separation, an adult may not be there to look at.
    described = {code for code, paradigm in protocol.paradigms.items() if not paradigm.criterion}
    watched = [span for trial in trials if trial.paradigm not in described for span in _watched(trial)]
    watched = [part for span in watched for part in intervals.within(coding.watched("look"), span)]
    looks = [event for event in coding.events if (event.actor, event.behavior) == ("child", "look")]
    dwells = list(_dwells(looks, watched, protocol))
    marked = round(sum(dwell.end - dwell.start for dwell in dwells if dwell.target), 3)
    if not marked:
        return None
    pairs = Counter(
        (min(one.target, other.target), max(one.target, other.target))
        for one, other in pairwise(dwells)
        if one.target and other.target and one.target != other.target
        if one.stretch == other.stretch and other.start - one.end <= LONGEST_SHIFT + 1e-6
    )
    toward_adults = round(sum(dwell.end - dwell.start for dwell in dwells if dwell.target in ADULTS), 3)
    return Gaze(
        watched=round(intervals.length(watched), 3),
        marked=marked,
        toward_adults=toward_adults,
        share=round(toward_adults / marked, 4),
        shifts=[
            Shift(
                between=(protocol.targets[one], protocol.targets[other]),
                count=count,
                adult_and_thing=(one in ADULTS) != (other in ADULTS),
            )
            for (one, other), count in sorted(pairs.items(), key=lambda item: (-item[1], item[0]))
        ],
    )


def _watched(trial: Trial) -> list[intervals.Span]:
    """Return the parts of a trial in which a look could have been seen."""
    blind = (
        event.span
        for event in trial.other_events
        if event.hides_child or (event.behavior, event.target) == ("unmeasured", "look")
    )
    return intervals.gaps(blind, (trial.start, trial.end))


def _dwells(looks: Sequence[Event], watched: Sequence[intervals.Span], protocol: Protocol) -> Iterator[_Dwell]:
    """Yield the looks within the watched time, one at a time. Of two that overlap, the later interrupts the earlier."""
    waiting = sorted(looks, key=lambda look: (-look.start, look.end, look.target, look.detail))
    under_way: list[Event] = []
    edges = sorted({edge for span in (*watched, *map(attrgetter("span"), looks)) for edge in span})
    for start, end in pairwise(edges):
        while waiting and waiting[-1].start <= start:
            under_way.append(waiting.pop())
        while under_way and under_way[-1].end <= start:
            under_way.pop()
        stretch = bisect_right(watched, start, key=itemgetter(0)) - 1
        if under_way and stretch >= 0 and start < watched[stretch][1]:
            look = under_way[-1]
            # A rough look went only part of the way to its target.
            known = look.target in protocol.targets and look.detail != "rough"
            yield _Dwell(start, end, look.target if known else "", stretch)
