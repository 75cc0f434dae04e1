"""What the child points at, from the direction of the finger."""

import numpy as np

from scbu.paradigms.room import Directions, apart
from scbu.paradigms.track import Track
from scbu.util import intervals

FLICKER = 0.3
"""Seconds for which a finger may be lost without ending a point."""
PRECISE = 15.0
"""Degrees by which a finger may miss a target and still point at it."""
ROUGH = 45.0
"""Degrees by which it may miss the stimulus and still point roughly at it."""
ASTRAY = 75.0
"""A finger's depth is hard to see, so only this far off is a point surely at something else."""


def aim_of(track: Track, span: intervals.Span, directions: Directions) -> tuple[str, str]:
    """Return the target, among `directions`, and the detail of the point that `track` makes during `span`.

    Both are empty if its direction, or the stimulus's, is not known.
    """
    angles = np.radians(track.values["aim"][track.during(span)])
    stimulus, direction = next(iter(directions.items()))
    if direction is None or np.isnan(angles).all():
        return "", ""
    angle = float(np.degrees(np.arctan2(np.nanmedian(np.sin(angles)), np.nanmedian(np.cos(angles)))))
    for target, at in directions.items():
        if at is not None and apart(angle, at) <= PRECISE:
            return target, ""
    off = apart(angle, direction)
    return (stimulus, "rough") if off <= ROUGH else ("other" if off > ASTRAY else "", "")
