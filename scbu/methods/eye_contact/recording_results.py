"""The figures for whole recordings: the model against the coder, and one coder against another."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from scbu.methods.eye_contact.clip_results import Row
from scbu.methods.eye_contact.episodes import Scan, matches
from scbu.methods.eye_contact.sessions import Session
from scbu.methods.eye_contact.statistics import mean_of, over_folds
from scbu.methods.eye_contact.validating import Outcome
from scbu.methods.reading import covered
from scbu.methods.training import metrics
from scbu.paradigms.agreement.statistics import icc, kappa
from scbu.records.eye_contact import Finding
from scbu.util import intervals
from scbu.util.intervals import shared


def by_view_count(outcomes: Sequence[Outcome]) -> Iterator[Row]:
    """Episodes found with each number of views, over every way to have that many."""
    views = range(len(outcomes[0].scores))
    for count in range(len(views), 0, -1):
        subsets = list(combinations(views, count))
        folds = [
            mean_of([_episode_figures([s.through(few) for s in o.scans.values()], o.card.finding) for few in subsets])
            for o in outcomes
        ]
        figures = map(over_folds, np.transpose(folds))
        yield {"views": count, **dict(zip(("precision", "recall", "f1"), figures, strict=True))}


def against_coder(sessions: Sequence[Session], outcomes: Sequence[Outcome], seed: int) -> Row:
    """Step by step, and session by session. A session is known by its place in the table."""
    labels, said, children, each, onsets = [], [], list[str](), list[Row](), list[float]()
    for number, scan, finding in sorted(((n, s, o.card.finding) for o in outcomes for n, s in o.scans.items())):
        true, found, judged = scan.truth.contacts, scan.found(finding), scan.judged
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


def between_coders(sessions: Sequence[Session], rate: float) -> Iterator[Row]:
    """Cohen's kappa over the frames of each session that two people coded, averaged in each group."""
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


def _episode_figures(scans: Sequence[Scan], finding: Finding) -> list[float]:
    """Precision, recall and F1. An episode that no view saw is a miss, unless no view recorded that session."""
    pairs = [(scan.truth.contacts, scan.found(finding)) for scan in scans if scan.judged.any()]
    true, found = (sum(len(pair[side]) for pair in pairs) for side in (0, 1))
    hits = sum(len(matches(*pair)) for pair in pairs)
    return [hits / whole if whole else np.nan for whole in (found, true, (found + true) / 2)]
