"""From each view's and stream's scores to episodes of eye contact. Scores are (view, stream, moment), NaN if unseen."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import convolve1d
from scipy.special import expit

from scbu.records.eye_contact import EpisodeRule
from scbu.util import intervals

Scores = NDArray[np.float64]
_SHORTEST = 0.25
"""Seconds. A shorter run is a glance in passing, and a break no longer than this is a blink."""


def fuse(scores: Scores) -> Scores:
    """Return the late fusion of `scores`: the mean probability of the streams and views that saw each moment."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(scores, (0, 1)) / np.isfinite(scores).sum((0, 1)))


def views_seeing(scores: Scores) -> NDArray[np.intp]:
    """Return how many views have `scores` for each moment."""
    return np.asarray(np.isfinite(scores).any(1).sum(0))


def consensus(logits: Scores, window: int) -> Scores:
    """Return probabilities from the mean of the `logits` in a `window` around each moment, as for a clip.

    What was unseen stays so.
    """
    seen = np.isfinite(logits)
    total, count = (convolve1d(part, np.ones(window), mode="constant") for part in (np.nan_to_num(logits), 1.0 * seen))
    return np.where(seen, expit(total / count.clip(1)), np.nan)


def margins(logits: Scores, finding: EpisodeRule) -> Scores:
    """Return by how much each moment's fused `logits` pass the `finding`'s threshold for as many views as saw it."""
    thresholds = np.take(finding.thresholds, views_seeing(logits) - 1, mode="clip")
    return np.asarray(fuse(consensus(logits, finding.window)) - thresholds)


def episodes(logits: Scores, finding: EpisodeRule, step: float) -> list[intervals.Span]:
    """Return the episodes in `logits` taken every `step` seconds from 0, by the `finding`'s window and thresholds."""
    times = np.flatnonzero(margins(logits, finding) >= 0) * step
    runs = intervals.merge(((max(time - step / 2, 0), time + step / 2) for time in times.tolist()), _SHORTEST)
    return [(start, end) for start, end in runs if end - start >= _SHORTEST - 1e-6]
