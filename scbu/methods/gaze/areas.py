"""The 4 by 4 areas of interest, and what one recording's kept frames say about them."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scbu.methods.training.metrics import Floats

SIDE = 4
AREAS = [row + column for row in "ABCD" for column in "ABCD"]
"""The areas' names: the row from the top, then the column from the left."""
UPPER = np.triu_indices(len(AREAS), 1)
PAIRS = [f"{AREAS[one]}-{AREAS[other]}" for one, other in zip(*UPPER, strict=True)]
LONGEST_BLINK = 0.3
"""Seconds without gaze across which two frames still make a transition."""
_FINE = 40

Codes = NDArray[np.int8]


def area_of(x: pl.Expr, y: pl.Expr) -> pl.Expr:
    """Return the number of the area that holds `x`, `y`.

    A point on a border belongs to the area right of it, or below it.
    """
    column, row = ((along * SIDE / 2).floor().clip(0, SIDE - 1) for along in (x + 1, 1 - y))
    return (row * SIDE + column).cast(pl.Int8)


def shares(kept: pl.DataFrame) -> Floats:
    """Return each area's share of the time in the `kept` frames.

    Frames are weighed by their length, since trackers change their rate.
    """
    seconds = np.bincount(kept["area"].to_numpy(), kept["seconds"].to_numpy(), len(AREAS))
    return np.asarray(seconds / seconds.sum())


def transitions(kept: pl.DataFrame) -> Floats | None:
    """Return each pair's share of the moves between areas in the `kept` frames, either way; None without moves."""
    area, run, time, seconds = (kept[name].to_numpy() for name in ("area", "run", "time", "seconds"))
    seen = (np.diff(run) == 0) & (np.diff(time) - seconds[:-1] <= LONGEST_BLINK + 1e-6)
    counts = np.zeros((len(AREAS), len(AREAS)))
    np.add.at(counts, (area[:-1][seen], area[1:][seen]), 1)
    pairs = (counts + counts.T)[UPPER]
    return pairs / pairs.sum() if pairs.any() else None


def matrix(pairs: Floats) -> Floats:
    """Return the values for `pairs` of areas as a symmetric 16 by 16 matrix."""
    upper = np.zeros((len(AREAS), len(AREAS)))
    upper[UPPER] = pairs
    return upper + upper.T


def density(kept: pl.DataFrame) -> Floats:
    """Return the shares of the `kept` frames' time on a finer grid, from the top left."""
    down = (-kept["y"]).to_numpy()
    across = kept["x"].to_numpy()
    seconds = kept["seconds"].to_numpy()
    return np.asarray(np.histogram2d(down, across, _FINE, [(-1, 1)] * 2, weights=seconds / seconds.sum())[0])


def sequence(kept: pl.DataFrame, rate: float) -> Codes:
    """Return the areas of the `kept` frames at an even `rate`, with the dropped time closed up.

    A tracker's own rate could give the group away.
    """
    ends = kept["seconds"].cum_sum().to_numpy()
    moments = np.arange(min(0.5 / rate, ends[-1] / 2), ends[-1], 1 / rate)
    return np.asarray(kept["area"].to_numpy()[np.searchsorted(ends[:-1], moments)], np.int8)
