"""The figures for clips: each stream and view alone and fused, and the paired tests between them."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from scbu.methods.eye_contact.sessions import Session
from scbu.methods.eye_contact.statistics import F1, FIGURES, classify, mean_of, over_folds, paired
from scbu.methods.eye_contact.validating import Outcome
from scbu.methods.training import metrics
from scbu.perception.fusion import Scores, fuse
from scbu.records.training import Estimate

STREAM_SETS = {"rgb": [0], "flow": [1], "both": [0, 1]}
Row = dict[str, Any]
_CLASSES = {"eye contact": F1, "other": FIGURES.index("other_f1")}


class ClipResults:
    """Every figure here is of children whom that fold's model never saw."""

    def __init__(self, sessions: Sequence[Session], outcomes: Sequence[Outcome]) -> None:
        self._sessions, self._outcomes = sessions, outcomes
        self.views = len(outcomes[0].scores)
        clips = [clip for outcome in outcomes for clip in outcome.clips]
        self.labels = np.array([clip.contact for clip in clips])
        self._children = [sessions[clip.session].child for clip in clips]
        self.scores = np.concatenate([outcome.scores for outcome in outcomes], 2)
        self.best_view: Scores = np.concatenate([fuse(o.scores[[o.best_view]]) for o in outcomes])
        """The scores of the view that each fold chose on validation."""

    def per_fold(self, subsets: Sequence[Sequence[int]], streams: str = "both", group: str | None = None) -> Scores:
        """The `FIGURES` of each fold, averaged over some subsets of the views."""
        return np.array([self._figures(outcome, subsets, streams, group) for outcome in self._outcomes])

    def any_of(self, count: int) -> list[tuple[int, ...]]:
        """Every way to have that many views."""
        return list(combinations(range(self.views), count))

    def table(self) -> Iterator[Row]:
        """The paper's table: a single view is the mean over the views."""
        for views, count in (("single", 1), ("all", self.views)):
            for streams in STREAM_SETS:
                figures = map(over_folds, self.per_fold(self.any_of(count), streams).T)
                yield {"views": views, "streams": streams, **dict(zip(FIGURES, figures, strict=True))}

    def single_views(self) -> Scores:
        """F1 for each view and fold."""
        return np.array([self.per_fold([view])[:, F1] for view in self.any_of(1)])

    def against_best_view(self) -> Iterator[Row]:
        """The view that is best on the test children themselves flatters the single view, so it is the harder rival."""
        fused, singles = self.per_fold(self.any_of(self.views))[:, F1], self.single_views()
        hindsight = int(np.nanargmax(mean_of(singles.T)))
        rivals = {
            "the best view on validation": [singles[o.best_view, n] for n, o in enumerate(self._outcomes)],
            f"the best view in hindsight ({hindsight + 1})": singles[hindsight],
        }
        for name, rival in rivals.items():
            yield {"against": name, "its_f1": over_folds(rival), **paired(fused, rival)._asdict()}

    def tests(self) -> Iterator[Row]:
        """The paper's comparisons, among all children and within each group."""
        groups = sorted({session.label for session in self._sessions} - {""})
        every, single = self.any_of(self.views), self.any_of(1)
        for group in [None, *groups * (len(groups) == 2)]:
            fused = {streams: self.per_fold(every, streams, group) for streams in STREAM_SETS}
            pairs = {f"all views - single ({s})": (fused[s], self.per_fold(single, s, group)) for s in STREAM_SETS}
            pairs |= {f"both streams - {s}": (fused["both"], fused[s]) for s in ("rgb", "flow")}
            if group is None and len(groups) == 2:
                pairs[" - ".join(groups)] = self.per_fold(every, group=groups[0]), self.per_fold(every, group=groups[1])
            for name, (first, second) in pairs.items():
                for kind, column in _CLASSES.items():
                    test = paired(first[:, column], second[:, column])._asdict()
                    yield {"children": group or "all", "comparison": name, "f1_of": kind, **test}

    def by_view_count(self) -> dict[int, Estimate]:
        """F1 with views taken away."""
        return {n: over_folds(self.per_fold(self.any_of(n))[:, F1]) for n in range(1, self.views + 1)}

    def pooled(self, seed: int) -> Row:
        """All folds' clips together, with intervals that resample children."""
        fused, both = fuse(self.scores), np.isfinite(self.best_view)
        children = [child for child, seen in zip(self._children, both, strict=True) if seen]
        return {
            "all_views": metrics.evaluate(self.labels, fused, self._children, seed=seed),
            "best_view": metrics.evaluate(self.labels[both], self.best_view[both], children, seed=seed),
            "difference": metrics.difference(self.labels[both], fused[both], self.best_view[both], children, seed=seed),
            "f1_if_always_contact": float(2 * self.labels.mean() / (1 + self.labels.mean())),
        }

    def _figures(self, outcome: Outcome, subsets: Sequence[Sequence[int]], streams: str, group: str | None) -> Scores:
        own = np.array([group in (None, self._sessions[clip.session].label) for clip in outcome.clips])
        labels, scores = np.array([clip.contact for clip in outcome.clips]), outcome.scores[:, STREAM_SETS[streams]]
        return mean_of([classify(labels[own], fuse(scores[list(views)])[own]) for views in subsets])
