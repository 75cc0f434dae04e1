"""One person's samples from a behaviour log, as arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scbu.paradigms import multi_view
from scbu.records import Video
from scbu.records.log import RATE, Log
from scbu.util import intervals
from scbu.util.errors import InputError

Values = NDArray[np.float64]
Mask = NDArray[np.bool_]

SHORTEST = 0.25
"""Anything briefer than this, in seconds, is taken for noise or for a head passing by."""
DROPOUT = 0.13
"""A break of up to one 8 Hz sample does not end a behaviour."""
_LONGEST_STEP = 0.5


@dataclass(frozen=True)
class Track:
    """Samples in time order, with NaN where nothing was measured."""

    times: Values
    ends: Values
    """When each sample stops standing for the person: at the next one, unless that is far off."""
    values: Mapping[str, Values]

    @classmethod
    def of(cls, log: Log, role: str, cameras: Mapping[str, Video]) -> Self:
        """A role's samples. Where views overlap, they are fused."""
        # Other programs write zeros where they lost the face.
        rows = log.table.filter(pl.col("role") == role, pl.col("confidence").ne_missing(0))
        if rows.select("time", "view").is_duplicated().any():
            raise InputError(f"the log has several '{role}' rows for one time and view")
        rows = multi_view.fuse(rows, cameras)
        times = rows["time"].to_numpy()
        steps = np.diff(times, append=np.inf)
        usual = min(float(np.median(steps)), _LONGEST_STEP) if len(times) > 2 else 1 / RATE
        values = {name: rows[name].cast(pl.Float64).to_numpy() for name in multi_view.COLUMNS}
        # Phones change their frame rate, and no step within the paper's own is a gap.
        return cls(times, times + np.where(steps <= max(1.5 * usual, 1 / RATE + 1e-6), steps, usual), values)

    def between(self, start: float, end: float) -> "Track":
        """The samples that stand for any part of a window."""
        part = slice(np.searchsorted(self.ends, start, "right"), np.searchsorted(self.times, end))
        return Track(self.times[part], self.ends[part], {name: array[part] for name, array in self.values.items()})

    def during(self, span: intervals.Span) -> slice:
        """The samples that were taken in a span."""
        return slice(*np.searchsorted(self.times, np.array(span) - 1e-6).tolist())

    def extremes(self, name: str) -> tuple[float, float] | None:
        """The lowest and highest value, among the samples that an 8 Hz camera would have taken."""
        measured = ~np.isnan(self.values[name])
        _, firsts = np.unique(np.floor(self.times[measured] * RATE + 1e-6), return_index=True)
        values = self.values[name][measured][firsts]
        return (round(float(values.min()), 2), round(float(values.max()), 2)) if len(values) else None

    def lost_at(self, time: float, name: str) -> bool:
        """Whether a value that was measured up to a time is not measured from then on."""
        at = int(np.searchsorted(self.times, time - 1e-6))
        return at == len(self.times) or self.times[at] > time + 1e-6 or bool(np.isnan(self.values[name][at]))

    def spans(self, mask: Mask, bridge: float = 1e-6) -> list[intervals.Span]:
        """The time that the chosen samples stand for."""
        return intervals.merge(zip(self.times[mask].tolist(), self.ends[mask].tolist(), strict=True), bridge)

    def episodes(self, mask: Mask, bridge: float = DROPOUT) -> list[intervals.Span]:
        """Runs of the chosen samples that last long enough to be a behaviour."""
        return [(start, end) for start, end in self.spans(mask, bridge) if end - start >= SHORTEST - 1e-6]

    def seconds(self, mask: Mask, span: intervals.Span) -> float:
        """For how long the chosen samples stand, among those taken in a span."""
        during = self.during(span)
        return float((self.ends[during] - self.times[during])[mask[during]].sum())

    def measured(self, *names: str) -> list[intervals.Span]:
        """When all the named values were measured."""
        return self.spans(~np.isnan([self.values[name] for name in names]).any(axis=0))


def latched(begins: Mask, lasts: Mask) -> Mask:
    """Hysteresis: true from each sample that begins a state, for as long as a looser condition lasts."""
    index = np.arange(len(begins))
    began, ended = (np.maximum.accumulate(np.where(mask, index, -1)) for mask in (begins, ~(begins | lasts)))
    return np.asarray(began > ended)
