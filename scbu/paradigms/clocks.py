"""Tells when the child's events were timed on another clock than the trials."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from scbu.records import ADULTS, Event, Protocol
from scbu.records.notes import Note
from scbu.util import intervals
from scbu.util.errors import InputError

_MOST_TRIED = 200
"""Events in an even sample, which is enough to tell a clock."""
_HARDLY_ANY, _NEARLY_ALL = 0.1, 0.8
"""Shares of the events: those that fit their trials as they are, and those that one shift would make fit."""
_FEW, _SEVERAL = 3, 6
"""Fewer events than these fall outside the trials by chance too easily."""
_PLAY = ("toy", "other")
_AT_REST = ("toy", "doctor")
_FAR_PAST_TRIALS, _LATEST_FIRST_EVENT = 20, 1000
"""A first event past so many times the trials' end, and past so many seconds, is too late for a mere offset."""


class _Sighting(NamedTuple):
    """One of the child's events, and the trials in which it belongs."""

    event: Event
    trials: Sequence[intervals.Span]

    @property
    def fits(self) -> bool:
        """Whether some of the event lies in one of those trials."""
        return intervals.touches(self.event.span, self.trials)

    def shifts(self) -> list[intervals.Span]:
        """Return the shifts of the event's times that put some of it into one of those trials."""
        return intervals.merge((start - self.event.end, end - self.event.start) for start, end in self.trials)


def other_clock(events: Sequence[Event], windows: Sequence[Event], protocol: Protocol) -> Note | None:
    """Return a note if the child's events miss the trials, as they do when two files start at different moments.

    Args:
        events: The coding's events, in time order.
        windows: Its trials, in time order.
        protocol: Names the behaviours, and each instruction's stimulus.

    Raises:
        InputError: If the child's times look like milliseconds.
    """
    done = [event for event in events if protocol.is_act(event)]
    if not (done and windows):
        return None
    if done[0].start > max(_FAR_PAST_TRIALS * windows[-1].end, _LATEST_FIRST_EVENT):
        raise InputError(
            f"the child's first event is at {done[0].start:g} s, and the trials end at {windows[-1].end:g} s; "
            "its times look like milliseconds"
        )
    every_trial = intervals.merge(window.span for window in windows)
    showing: defaultdict[str, list[intervals.Span]] = defaultdict(list)
    for window in windows:
        showing[protocol.instructions[window.target].target].append(window.span)
    # Between trials a machine marks each turn of the head, with no target.
    turns = [event for event in done if event.behavior == "look" and not event.target]
    anywhere = [_Sighting(event, every_trial) for event in done if event.target or event.behavior != "look"]
    # Play between the trials is to be expected on any clock.
    anywhere = [each for each in _sample(anywhere) if each.event.target not in _PLAY or each.fits]
    # A shift by a whole trial keeps events within trials, but takes a look at the flower into the tree's.
    at_stimuli = [_Sighting(e, showing[e.target]) for e in done if e.target in showing and e.target not in ADULTS]
    misfit = _misfit(anywhere, _FEW) or _misfit(at_stimuli, _SEVERAL)
    if not misfit and len(turns) >= _SEVERAL:
        # A machine finds a head at rest on any clock, so only the child's movements can tell.
        moving = [_Sighting(e, every_trial) for e in done if e.behavior != "look" or e.target not in _AT_REST]
        misfit = _misfit(moving, None)
    if not misfit:
        return None
    return Note(
        "other_clock",
        f"The child's events seem to be on another clock than the trials: {misfit}. Put them on one clock, in "
        "seconds, or give a video's or log's 'offset'. If the times are right, take out the child's events that lie "
        "outside their trials.",
    )


def _misfit(sightings: Sequence[_Sighting], least: int | None) -> str:
    """Say how the events miss their trials, if a shift makes nearly all fit, or hardly any of at `least` so many do."""
    sample = _sample(sightings)
    fitting = sum(sighting.fits for sighting in sample)
    if 2 * fitting >= len(sample):
        return ""
    most, shift = _commonest([span for sighting in sample for span in sighting.shifts()])
    if (len(sample) >= _SEVERAL and most >= _NEARLY_ALL * len(sample)) or _FEW < len(sample) == most:
        direction = "earlier" if shift < 0 else "later"
        return f"most lie outside their trials, and would fit about {abs(shift):.0f} s {direction}"
    if least and len(sample) >= least and fitting <= _HARDLY_ANY * len(sample):
        return "nearly all lie outside their trials"
    return ""


def _sample(sightings: Sequence[_Sighting]) -> Sequence[_Sighting]:
    return sightings[:: len(sightings) // _MOST_TRIED + 1]


def _commonest(spans: Sequence[intervals.Span]) -> tuple[int, float]:
    """Return the most spans that share a value, and the middle of the smallest such values."""
    edges = sorted([*((start, 1) for start, _ in spans), *((end, -1) for _, end in spans)])
    candidates, depth = [], 0
    for (value, change), (following, _) in pairwise(edges):
        depth += change
        candidates.append((depth, (value + following) / 2))
    return max(candidates, key=lambda candidate: (candidate[0], -abs(candidate[1])))
