"""Episodes in whole recordings: choosing how to find them on validation, and comparing them with a coder's."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_curve

from scbu.methods.eye_contact.cohort import Truth
from scbu.methods.inputs import covered
from scbu.perception.video import fusion
from scbu.records.eye_contact import EpisodeRule
from scbu.util.intervals import Span, shared

_WINDOWS = (0, 0.5, 1.0)
"""Seconds over which averaging is tried."""


class ScoredRecording(NamedTuple):
    """A whole recording's logits, beside its coding."""

    logits: fusion.Scores
    truth: Truth
    step: float

    def through(self, views: Sequence[int]) -> "ScoredRecording":
        """Return the recording as if only these `views` had been recorded."""
        return self._replace(logits=self.logits[list(views)])

    @property
    def judged(self) -> NDArray[np.bool_]:
        """Return which steps were both coded and seen."""
        return self.during(self.truth.coded) & (fusion.views_seeing(self.logits) > 0)

    def during(self, spans: Sequence[Span]) -> NDArray[np.bool_]:
        """Return which steps lie in `spans`."""
        return covered(spans, np.arange(self.logits.shape[2]) * self.step)

    def found(self, finding: EpisodeRule) -> list[Span]:
        """Return the model's episodes in the time that was coded, by the `finding`'s window and thresholds."""
        return shared(fusion.episodes(self.logits, finding, self.step), self.truth.coded)


def choose_finding(scans: Sequence[ScoredRecording]) -> EpisodeRule:
    """Return the window and thresholds with the best F1 over the steps of `scans`.

    Fewer views give noisier means, so each count of views has its own threshold.
    """
    views = range(len(scans[0].logits))
    windows = sorted({int(seconds / scans[0].step) | 1 for seconds in _WINDOWS})
    window = max(windows, key=lambda window: _best(scans, window)[0])
    subsets = ([scan.through(few) for few in combinations(views, n + 1) for scan in scans] for n in views)
    return EpisodeRule(window=window, thresholds=[_best(each, window)[1] for each in subsets])


def matches(true: Sequence[Span], found: Sequence[Span]) -> list[tuple[Span, Span]]:
    """Return the pairs of `true` and `found` episodes that share over half of the time that either lasts.

    No episode can then be in two.
    """
    pairs = []
    ends = [end for _, end in found]
    for own in true:
        for other in found[bisect_left(ends, own[0]) : bisect_left(ends, own[1]) + 1]:
            first, second, third, last = sorted([*own, *other])
            if own[0] < other[1] and other[0] < own[1] and third - second > (last - first) / 2 + 1e-9:
                pairs.append((own, other))
    return pairs


def _best(scans: Sequence[ScoredRecording], window: int) -> tuple[float, float]:
    """Return the highest F1, and its threshold."""
    labels = np.concatenate([scan.during(scan.truth.contacts)[scan.judged] for scan in scans])
    scores = np.concatenate([fusion.fuse(fusion.consensus(scan.logits, window))[scan.judged] for scan in scans])
    if not labels.any():
        return 0.0, 0.5
    precision, recall, thresholds = precision_recall_curve(labels, scores)
    f1 = (2 * precision * recall / (precision + recall).clip(1e-12))[:-1]
    return float(f1.max()), float(thresholds[f1.argmax()])
