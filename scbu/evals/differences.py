"""The paper's Table IV: how the groups differ in latency, duration, valence, arousal and dynamics."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean, stdev

from scbu.evals.records.evaluation import Difference, GroupSample
from scbu.evals.scripts import USUAL, Scripts
from scbu.evals.statistics import LEVEL, holm
from scbu.records import Measures
from scbu.records.cohort import CohortRow

_LEAST_SD = 1e-9  # Any less is rounding error, and would make t huge.
_OF_EMOTION = {
    "valence_max": "valence maximum",
    "valence_min": "valence minimum",
    "arousal_max": "arousal maximum",
    "arousal_min": "arousal minimum",
    "dynamic_frequency": "dynamic frequency",
    "dynamic_latency": "dynamic latency (s)",
}


def differences(entries: Sequence[CohortRow], scripts: Scripts) -> list[Difference]:
    """Return a test of TD against ASD for each measure in the `scripts` of `entries`.

    A child counts once, with the mean of their visits.
    """
    values: defaultdict[tuple[int, str], defaultdict[tuple[str, str], list[float]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for entry in entries:
        for measure, value in _measures(scripts[entry.row][USUAL].script.measures):
            values[measure][entry.label, entry.child].append(value)
    found = []
    for (_, name), children in sorted(values.items()):
        td = [fmean(own) for (label, _), own in children.items() if label == "TD"]
        asd = [fmean(own) for (label, _), own in children.items() if label == "ASD"]
        found.append(_tested(name, td, asd))
    adjusted = iter(holm([each.p for each in found if each.p is not None]))
    return [each if each.p is None else each.model_copy(update={"p_adjusted": next(adjusted)}) for each in found]


def _measures(measures: Measures) -> Iterator[tuple[tuple[int, str], float]]:
    """Yield each measure's place in the table and its name, with its value."""
    for means in measures.responses:
        yield (0, f"{means.behavior} latency (s)"), means.latency
        yield (1, f"{means.behavior} duration (s)"), means.duration
    for place, (key, name) in enumerate(_OF_EMOTION.items(), 2):
        if (value := getattr(measures, key)) is not None:
            yield (place, name), value


def _tested(measure: str, *groups: list[float]) -> Difference:
    from scipy.stats import ttest_ind

    td, asd = (
        GroupSample(n=len(own), mean=fmean(own) if own else None, sd=stdev(own) if len(own) > 1 else None, values=own)
        for own in groups
    )
    if td.sd is None or asd.sd is None or max(td.sd, asd.sd) < _LEAST_SD:
        return Difference(measure=measure, td=td, asd=asd, t=None, interval=None, p=None, p_adjusted=None)
    test = ttest_ind(td.values, asd.values, equal_var=False)
    interval = tuple(test.confidence_interval(LEVEL))
    return Difference(
        measure=measure, td=td, asd=asd, t=test.statistic, interval=interval, p=test.pvalue, p_adjusted=None
    )
