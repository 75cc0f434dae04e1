"""Emotion dynamics: the paper's Algorithm 1."""

from collections.abc import Iterator

import numpy as np

from scbu.paradigms.measures import MARGIN
from scbu.paradigms.track import Track, Values
from scbu.records import Event
from scbu.records.event import Curve
from scbu.records.log import RATE
from scbu.util import intervals

THRESHOLD = 0.175
"""Change of valence per 8 Hz step: the value of the paper's experiments, not its listing's 0.2."""


def find_dynamics(track: Track, threshold: float = THRESHOLD) -> list[Event]:
    """Return an `emotion` event around each change of valence in `track` that is over `threshold` per step.

    None reaches across a gap in tracking.
    """
    events = []
    for stretch, grid, valence in _at_rate(track):
        points = grid[1:][np.abs(np.diff(valence)) > threshold + 1e-9].tolist()
        around = [(point - MARGIN, point + MARGIN) for point in points]
        for start, end in intervals.within(around, (max(stretch[0], 0), stretch[1])):
            inside = valence[np.searchsorted(grid, start - 1e-6) : np.searchsorted(grid, end + 1e-6)]
            events.append(
                Event(
                    start=round(start, 3),
                    end=round(end, 3),
                    actor="child",
                    behavior="emotion",
                    valence_before=round(float(inside[0]), 2),
                    valence_peak=round(float(inside[np.abs(inside - inside[0]).argmax()]), 2),
                    valence_after=round(float(inside[-1]), 2),
                )
            )
    return events


def valence_curve(track: Track) -> list[Curve]:
    """Return the valence of `track` at 8 Hz, with a curve for each tracked stretch."""
    return [
        Curve(start=float(grid[0]), step=1 / RATE, values=valence.round(2).tolist())
        for _, grid, valence in _at_rate(track)
        if len(grid)
    ]


def _at_rate(track: Track) -> Iterator[tuple[intervals.Span, Values, Values]]:
    """Yield each tracked stretch, with its times and valences."""
    for stretch in track.measured("valence"):
        part = track.between(*stretch)
        measured = ~np.isnan(part.values["valence"])
        times, values = part.times[measured], part.values["valence"][measured]
        # The threshold is per step, so other rates are brought to 8 Hz first.
        grid = np.arange(np.ceil(max(times[0], 0) * RATE - 1e-6), np.floor(times[-1] * RATE + 1e-6) + 1) / RATE
        # Of a faster log, take what an 8 Hz camera would have seen: blending two samples would blunt a step.
        faster = len(times) > len(grid) + 1
        valence = values[np.searchsorted(times, grid + 1e-4) - 1] if faster else np.interp(grid, times, values)
        yield stretch, grid, valence
