"""Leaving and chasing, from where people are on the floor."""

from collections.abc import Sequence

import numpy as np

from scbu.paradigms.room import apart
from scbu.paradigms.track import Track
from scbu.util import intervals

AWAY = 0.75
"""Metres from where the child began the trial, beyond the reach of leaning or standing up."""
TOWARD = 60.0
"""Degrees by which the child's way may differ from the goal's direction."""
_BESIDE = 0.3
"""Metres from the child within which an adult is holding them, and has no direction."""
GONE = 5.0
"""Seconds for which a person must stay out of view, in a trial at the door, to have left."""


def chases(child: Track, window: intervals.Span, goal: float) -> list[intervals.Span]:
    """Return when, within `window`, the `child` was away from their place in the direction `goal`."""
    near = child.between(*window)
    placed = np.flatnonzero(~np.isnan(near.values["x"] + near.values["y"]))
    if not len(placed):
        return []
    ahead, left = (near.values[axis] - near.values[axis][placed[0]] for axis in "xy")
    toward = np.array([apart(angle, goal) <= TOWARD for angle in np.degrees(np.arctan2(left, ahead)).tolist()])
    return intervals.within(near.episodes(toward & (np.hypot(ahead, left) >= AWAY)), window)


def exit_of(parent: Track, window: intervals.Span) -> float | None:
    """Return the direction in which the `parent` was last seen by the end of `window`."""
    near = parent.between(0, window[1])
    placed = np.flatnonzero(~np.isnan(near.values["x"] + near.values["y"]))
    if not len(placed):
        return None
    return float(np.degrees(np.arctan2(near.values["y"][placed[-1]], near.values["x"][placed[-1]])))


def direction_of(adult: Track, window: intervals.Span) -> float | None:
    """Return the direction in which an `adult` mostly was during `window`, if seen and not holding the child."""
    near = adult.between(*window)
    placed = ~np.isnan(near.values["x"] + near.values["y"])
    if not placed.any():
        return None
    ahead, left = (float(np.median(near.values[axis][placed])) for axis in "xy")
    return float(np.degrees(np.arctan2(left, ahead))) if np.hypot(ahead, left) >= _BESIDE else None


def departures(person: Track, moments: Sequence[intervals.Span], recorded: float) -> list[intervals.Span]:
    """Return the long absences of `person` from view that begin in one of `moments`, up to the time `recorded`."""
    seen = intervals.merge([*person.measured("yaw"), *person.measured("x", "y")])
    absences = intervals.gaps(seen, (seen[0][0], recorded)) if seen else []
    return [(start, end) for start, end in absences if end - start >= GONE and any(a <= start < b for a, b in moments)]
