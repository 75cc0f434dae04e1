"""Turns outcomes into the rows of the tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from statistics import fmean, stdev

from scbu.evals.records.evaluation import Comparison, Mistake, Score, Setting, Spread, Subgroup, VisitOutcome
from scbu.evals.statistics import Scored, figures, holm, paired
from scbu.evals.subgroups import Subgroups
from scbu.records import Usage
from scbu.records.cohort import CohortRow

HEADLINE = ("accuracy", "f1", "sensitivity", "specificity")


@dataclass(frozen=True)
class MethodOutcomes:
    """A configuration's or a baseline's outcomes: for each repeat, in the order of the test visits."""

    name: str
    repeats: list[list[VisitOutcome]]
    settings: dict[str, Setting] = field(default_factory=dict)
    reports: Mapping[int, str] = field(default_factory=dict)
    """The path of each report, by row of the cohort."""

    def scored(self, entries: Sequence[CohortRow], repeat: int = 0) -> list[Scored]:
        """Return the outcomes of that `repeat`, beside the labels of the test visits in `entries`."""
        return [Scored(e.child, e.label, outcome) for e, outcome in zip(entries, self.repeats[repeat], strict=True)]


def score(answers: MethodOutcomes, entries: Sequence[CohortRow], subgroups: Subgroups, prevalence: float) -> Score:
    """Return the score of `answers` on `entries` and their `subgroups`, with predictive values at `prevalence`."""
    first, repeated = answers.scored(entries), len(answers.repeats) > 1
    per_repeat = [figures(answers.scored(entries, repeat), prevalence) for repeat in range(len(answers.repeats))]
    series = {name: [getattr(run, name) for run in per_repeat] for name in HEADLINE if repeated}
    changed = [len({outcome.leaning for outcome in visit}) > 1 for visit in zip(*answers.repeats, strict=True)]
    outcomes = [outcome for run in answers.repeats for outcome in run]
    return Score(
        **dict(per_repeat[0]),
        name=answers.name,
        settings=answers.settings,
        usage=total([outcome.usage for outcome in outcomes]),
        abstentions=sum(outcome.abstentions for outcome in outcomes),
        spread={
            name: Spread(mean=fmean(values), sd=stdev(values), lowest=min(values), highest=max(values))
            for name, values in series.items()
            if None not in values
        },
        unstable=fmean(changed) if repeated else None,
        subgroups=[
            Subgroup(by=by, level=level, **dict(figures([first[at] for at in members], prevalence)))
            for (by, level), members in subgroups.items()
        ],
        mistakes=[
            Mistake(
                row=entry.row,
                visit=entry.name,
                label=entry.label,
                leaning=each.outcome.leaning,
                result=each.outcome.result,
                failure=each.outcome.failure,
                report=answers.reports.get(entry.row),
            )
            for entry, each in zip(entries, first, strict=True)
            if not each.right
        ],
    )


def compare(
    configurations: Sequence[MethodOutcomes], baselines: Sequence[MethodOutcomes], entries: Sequence[CohortRow]
) -> list[Comparison]:
    """Return paired tests on `entries` of `configurations` that differ in one setting, and of each with `baselines`.

    Holm's adjustment spans them all.
    """
    pairs = [
        *(pair for pair in combinations(configurations, 2) if _neighbours(*pair)),
        *product(configurations, baselines),
    ]
    scored = {id(answers): answers.scored(entries) for answers in (*configurations, *baselines)}
    accuracy = {key: fmean(each.right for each in visits) for key, visits in scored.items()}
    tests = [paired(scored[id(first)], scored[id(second)]) for first, second in pairs]
    return [
        Comparison(
            first=first.name,
            second=second.name,
            difference=accuracy[id(first)] - accuracy[id(second)],
            first_better=wins,
            second_better=losses,
            p=p,
            p_adjusted=adjusted,
        )
        for (first, second), (wins, losses, p), adjusted in zip(pairs, tests, holm([p for *_, p in tests]), strict=True)
    ]


def has_learned(answers: MethodOutcomes, entries: Sequence[CohortRow]) -> bool:
    """Return whether a fitted baseline's `answers` on `entries` are above chance.

    Leaving a child out tilts a fit with nothing to learn against them.
    """
    found = figures(answers.scored(entries), 0.5)
    return (found.sensitivity or 0) + (found.specificity or 0) > 1


def total(usages: Sequence[Usage]) -> Usage:
    """Return the sum of `usages`. The cost is unknown if any part is."""
    costs = [usage.cost for usage in usages]
    keys = ("calls", "input_tokens", "output_tokens", "unmetered")
    counts = {key: sum(getattr(usage, key) for usage in usages) for key in keys}
    return Usage(**counts, cost=None if None in costs else sum(filter(None, costs)))


def _neighbours(one: MethodOutcomes, other: MethodOutcomes) -> bool:
    """Return whether two configurations differ in one setting.

    A setting that does not apply, such as the threshold without emotion, is no difference.
    """
    pairs = ((value, other.settings[key]) for key, value in one.settings.items())
    return sum(a != b for a, b in pairs if None not in (a, b)) == 1
