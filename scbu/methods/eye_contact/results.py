"""The paper's figures for clips and whole recordings. Their unit is the fold, and NaN marks an undefined one."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.metrics import precision_recall_fscore_support

from scbu.methods.eye_contact.cohort import CodedSession
from scbu.methods.eye_contact.cross_validation import FoldResult
from scbu.methods.eye_contact.episodes import ScoredRecording, matches
from scbu.methods.inputs import covered
from scbu.methods.training import metrics
from scbu.methods.training.metrics import Floats
from scbu.paradigms.agreement.statistics import icc, kappa
from scbu.perception.video.fusion import Scores, fuse
from scbu.records.eye_contact import EpisodeRule
from scbu.records.training import Estimate
from scbu.util import intervals
from scbu.util.intervals import shared

FIGURES = ("accuracy", "precision", "recall", "f1", "other_precision", "other_recall", "other_f1")
F1 = FIGURES.index("f1")
STREAM_SETS = {"rgb": [0], "flow": [1], "both": [0, 1]}
Row = dict[str, Any]
_CLASSES = {"eye contact": F1, "other": FIGURES.index("other_f1")}


class Paired(NamedTuple):
    """A two-sided paired t-test."""

    difference: Estimate
    t: float
    p: float
    d: float
    """Cohen's d: the mean difference over the differences' standard deviation."""


def classify(labels: ArrayLike, scores: Floats) -> Floats:
    """Return the `FIGURES` of the likelier answer against the `labels`, over the clips that have `scores`."""
    seen = np.isfinite(scores)
    if not seen.any():
        return np.full(len(FIGURES), np.nan)
    truth = np.asarray(labels, int)[seen]
    said = (scores[seen] >= 0.5).astype(int)
    each = precision_recall_fscore_support(truth, said, labels=[1, 0], zero_division=np.nan)[:3]
    return np.array([np.mean(truth == said), *np.transpose(each).ravel()])


def mean_of(values: ArrayLike) -> Floats:
    """Return the mean of the `values` that are defined, along the first axis."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.asarray(np.nanmean(np.asarray(values, float), 0))


def over_folds(values: ArrayLike, least: float = 0) -> Estimate:
    """Return the mean of the folds' `values` with Student's interval, kept between `least` and 1."""
    defined = _defined(values)
    if len(defined) < 2:
        return Estimate(float(mean_of(values)))
    margin = stats.t.ppf(0.975, len(defined) - 1) * stats.sem(defined)
    return Estimate(float(defined.mean()), *np.clip(defined.mean() + np.array([-margin, margin]), least, 1).tolist())


def paired(first: ArrayLike, second: ArrayLike) -> Paired:
    """Return the paired t-test of `first` against `second`. Differences that do not vary allow no test."""
    differences = np.subtract(first, second)
    estimate = over_folds(differences, -1)
    defined = _defined(differences)
    if len(defined) < 2 or (spread := defined.std(ddof=1)) < 1e-12:
        return Paired(estimate, np.nan, np.nan, np.nan)
    test = stats.ttest_1samp(defined, 0)
    return Paired(estimate, float(test.statistic), float(test.pvalue), float(defined.mean() / spread))


def _defined(values: ArrayLike) -> Floats:
    found = np.asarray(values, float)
    return np.asarray(found[np.isfinite(found)])


class ClipResults:
    """The figures for the test clips of the `sessions`, from the `fold_results`.

    Every one is of children whom that fold's model never saw.
    """

    def __init__(self, sessions: Sequence[CodedSession], fold_results: Sequence[FoldResult]) -> None:
        self._sessions, self._fold_results = sessions, fold_results
        self.views = len(fold_results[0].scores)
        clips = [clip for fold_result in fold_results for clip in fold_result.clips]
        self.labels = np.array([clip.contact for clip in clips])
        self._children = [sessions[clip.session].child for clip in clips]
        self.scores = np.concatenate([fold_result.scores for fold_result in fold_results], 2)
        self.best_view: Scores = np.concatenate([fuse(o.scores[[o.best_view]]) for o in fold_results])
        """The scores of the view that each fold chose on validation."""

    def per_fold(self, subsets: Sequence[Sequence[int]], streams: str = "both", group: str | None = None) -> Scores:
        """Return each fold's `FIGURES` for `streams` and a `group` of children, averaged over `subsets` of views."""
        return np.array([self._figures(fold_result, subsets, streams, group) for fold_result in self._fold_results])

    def any_of(self, count: int) -> list[tuple[int, ...]]:
        """Return every way to choose `count` views."""
        return list(combinations(range(self.views), count))

    def table(self) -> Iterator[Row]:
        """Yield the rows of the paper's table, in which a single view is the mean over the views."""
        for views, count in (("single", 1), ("all", self.views)):
            for streams in STREAM_SETS:
                figures = map(over_folds, self.per_fold(self.any_of(count), streams).T)
                yield {"views": views, "streams": streams, **dict(zip(FIGURES, figures, strict=True))}

    def single_views(self) -> Scores:
        """Return the F1 of each view in each fold."""
        return np.array([self.per_fold([view])[:, F1] for view in self.any_of(1)])

    def against_best_view(self) -> Iterator[Row]:
        """Yield paired tests of the fusion against the best single view.

        The view that is best on the test children themselves flatters the single view, so it is the harder rival.
        """
        fused = self.per_fold(self.any_of(self.views))[:, F1]
        singles = self.single_views()
        hindsight = int(np.nanargmax(mean_of(singles.T)))
        rivals = {
            "the best view on validation": [singles[o.best_view, n] for n, o in enumerate(self._fold_results)],
            f"the best view in hindsight ({hindsight + 1})": singles[hindsight],
        }
        for name, rival in rivals.items():
            yield {"against": name, "its_f1": over_folds(rival), **paired(fused, rival)._asdict()}

    def tests(self) -> Iterator[Row]:
        """Yield the paper's comparisons, among all children and within each group."""
        groups = sorted({session.label for session in self._sessions} - {""})
        every = self.any_of(self.views)
        single = self.any_of(1)
        for group in [None, *groups] if len(groups) == 2 else [None]:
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
        """Return the F1 for each number of views."""
        return {n: over_folds(self.per_fold(self.any_of(n))[:, F1]) for n in range(1, self.views + 1)}

    def pooled(self, seed: int) -> Row:
        """Return the figures of all folds' clips together, with intervals that resample children by `seed`."""
        fused = fuse(self.scores)
        both = np.isfinite(self.best_view)
        children = [child for child, seen in zip(self._children, both, strict=True) if seen]
        return {
            "all_views": metrics.evaluate(self.labels, fused, self._children, seed=seed),
            "best_view": metrics.evaluate(self.labels[both], self.best_view[both], children, seed=seed),
            "difference": metrics.difference(self.labels[both], fused[both], self.best_view[both], children, seed=seed),
            "f1_if_always_contact": float(2 * self.labels.mean() / (1 + self.labels.mean())),
        }

    def _figures(
        self, fold_result: FoldResult, subsets: Sequence[Sequence[int]], streams: str, group: str | None
    ) -> Scores:
        own = np.array([group in (None, self._sessions[clip.session].label) for clip in fold_result.clips])
        labels = np.array([clip.contact for clip in fold_result.clips])
        scores = fold_result.scores[:, STREAM_SETS[streams]]
        return mean_of([classify(labels[own], fuse(scores[list(views)])[own]) for views in subsets])


def episodes_by_view_count(fold_results: Sequence[FoldResult]) -> Iterator[Row]:
    """Yield how well the `fold_results` find episodes with each number of views, over every way to have that many."""
    views = range(len(fold_results[0].scores))
    for count in range(len(views), 0, -1):
        subsets = list(combinations(views, count))
        folds = [
            mean_of([_episode_figures([s.through(few) for s in o.scans.values()], o.card.finding) for few in subsets])
            for o in fold_results
        ]
        figures = map(over_folds, np.transpose(folds))
        yield {"views": count, **dict(zip(("precision", "recall", "f1"), figures, strict=True))}


def against_coder(sessions: Sequence[CodedSession], fold_results: Sequence[FoldResult], seed: int) -> Row:
    """Compare the `fold_results` with the coding of the `sessions`, step by step and session by session.

    A session is known by its place in the table. The intervals resample children by `seed`.
    """
    labels = []
    said = []
    children = list[str]()
    each = list[Row]()
    onsets = list[float]()
    for number, scan, finding in sorted(((n, s, o.card.finding) for o in fold_results for n, s in o.scans.items())):
        true = scan.truth.contacts
        found = scan.found(finding)
        judged = scan.judged
        labels.append(scan.during(true)[judged])
        said.append(scan.during(found)[judged])
        children += [sessions[number].child] * int(judged.sum())
        onsets += [abs(own[0] - other[0]) for own, other in matches(true, found)]
        each.append({"session": number + 1, "coded": true, "found": [(round(a, 3), round(b, 3)) for a, b in found]})
    steps = metrics.evaluate(np.concatenate(labels), np.concatenate(said), children, seed=seed)
    return {
        "steps": {name: figure for name, figure in steps.items() if name != "auc"},
        "median_onset_error": float(np.median(onsets)) if onsets else np.nan,
        "icc_of_count": icc([(len(row["coded"]), len(row["found"])) for row in each]),
        "icc_of_seconds": icc([(intervals.length(row["coded"]), intervals.length(row["found"])) for row in each]),
        "sessions": each,
    }


def between_coders(sessions: Sequence[CodedSession], rate: float) -> Iterator[Row]:
    """Yield each group's mean Cohen's kappa over the `sessions` that two people coded, at `rate` frames a second."""
    groups: dict[str, list[float | None]] = {}
    for session in sessions:
        if session.second:
            times = np.arange(0, session.seconds, 1 / rate)
            times = times[covered(shared(session.truth.coded, session.second.coded), times)]
            codes = (covered(truth.contacts, times).tolist() for truth in (session.truth, session.second))
            groups.setdefault(session.label or "all", []).append(kappa(list(zip(*codes, strict=True))))
    for group, found in sorted(groups.items()):
        values = [value for value in found if value is not None]
        spread = float(np.std(values, ddof=1)) if len(values) > 1 else np.nan
        yield {"children": group, "sessions": len(values), "kappa": float(mean_of(values)), "sd": spread}


def _episode_figures(scans: Sequence[ScoredRecording], finding: EpisodeRule) -> list[float]:
    """Return precision, recall and F1. An episode that no view saw is a miss, unless no view recorded that session."""
    pairs = [(scan.truth.contacts, scan.found(finding)) for scan in scans if scan.judged.any()]
    true, found = (sum(len(pair[side]) for pair in pairs) for side in (0, 1))
    hits = sum(len(matches(*pair)) for pair in pairs)
    return [hits / whole if whole else np.nan for whole in (found, true, (found + true) / 2)]
