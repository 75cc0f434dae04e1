"""What each result shows of itself in Python and in a notebook.

Only a script and an assessment have had the child's name taken out of their text. So the others show no note, path or
lab's code, any of which may hold it.
"""

from collections import Counter
from collections.abc import Sequence

from scbu import report
from scbu.records import CHILD_BEHAVIORS, Assessment, Coding, Script, clock
from scbu.records.agreement import Agreement
from scbu.records.cohort import SIMULATED
from scbu.records.display import Overview, Table, overview
from scbu.records.evaluation import Demand, Evaluation, Forecast, Score
from scbu.records.event import ACTORS, COMMON_BEHAVIORS
from scbu.records.gaze import GazeResult
from scbu.records.plan import Plan, PlannedCall
from scbu.records.script import Findings
from scbu.records.standing import Check
from scbu.report.models import privacy
from scbu.report.summary import grounds

_SHARES = ("accuracy", "sensitivity", "specificity", "f1")


@overview.register
def _assessment(found: Assessment) -> Overview:
    gist = {"result": found.result, "leaning": found.leaning, "consensus": found.consensus, "trials": len(found.trials)}
    lines = [f"{label}: {text}" for label, text in grounds(found)]
    return Overview(report.HEADLINES[found.result], gist, [_counts(found), *lines, found.notice])


@overview.register
def _script(script: Script) -> Overview:
    rows = [
        (each.number, clock(each.start), each.instruction, report.outcome(each), each.latency, each.doubt)
        for each in script.trials
    ]
    trials = Table("Trials", ("", "Time", "Instruction", "Outcome", "Latency (s)", "Not judged, since"), rows)
    judged = sum(trial.act is not None for trial in script.trials)
    return Overview(
        f"Script: {judged} of {len(rows)} trials can be judged",
        {"trials": len(rows), "judged": judged, "notes": len(script.notes)},
        [_counts(script), trials, *(f"Note: {note}" for note in script.notes), "What the models read is in .text."],
    )


@overview.register
def _coding(coding: Coding) -> Overview:
    ours = {*CHILD_BEHAVIORS, *COMMON_BEHAVIORS, *coding.coded}
    kinds = Counter(
        (event.actor if event.actor in ACTORS else "other", event.behavior if event.behavior in ours else "other")
        for event in coding.events
    )
    return Overview(
        f"Coding: {len(coding.events):,} events",
        {"events": len(coding.events), "coded": sorted(coding.coded), "notes": len(coding.notes)},
        [
            Table("Events", ("Actor", "Behaviour", "Events"), [(*kind, n) for kind, n in sorted(kinds.items())]),
            f"Watched for in the child: {', '.join(sorted(coding.coded)) or 'nothing'}.",
            f"They are in .events. {_notes(coding.notes)}",
        ],
    )


@overview.register
def _agreement(found: Agreement) -> Overview:
    events, latency, within = found.events, found.latency, f"within {found.tolerance:g} s"
    rows = [
        ("Outcomes", "kappa", found.kappa, f"{found.outcomes.agreed} of {found.outcomes.trials} trials agree"),
        ("Social act", "kappa", found.acts.kappa, f"{found.acts.agreed} of {found.acts.trials} trials agree"),
        ("Latency", "ICC", latency.icc, f"{latency.within_tolerance} of {latency.trials} {within}"),
        ("Events", "F1", found.f1, f"{events.matched} {within}, {events.only_a} only in A, {events.only_b} only in B"),
    ]
    return Overview(
        "Agreement of two codings",
        {"kappa": found.kappa, "f1": found.f1, "disagreements": len(found.disagreements)},
        [
            Table("An empty figure is undefined", ("", "Measure", "Figure", ""), rows),
            f"{len(found.disagreements)} places to look at are in .disagreements. {_notes(found.notes)}",
        ],
    )


@overview.register
def _plan(plan: Plan) -> Overview:
    rows = [
        (c.member, c.occasion, _place(c), c.input_tokens, "cached" if c.cached else report.dollars(c.max_cost))
        for c in plan.calls
    ]
    return Overview(
        f"Dry run: at most {plan.max_calls} calls and about {report.dollars(plan.max_cost)}, besides repairs",
        {"max_calls": plan.max_calls, "max_cost": plan.max_cost, "context_sent": plan.context_sent},
        [
            Table("First requests, in full in .calls", ("Member", "For", "To", "Tokens in", "At most"), rows),
            f"The visit's context {'would be' if plan.context_sent else 'would not be'} sent. No prompt was sent.",
        ],
    )


@overview.register
def _check(check: Check) -> Overview:
    members = [(each.member, each.accuracy, "; ".join(each.shortfalls) or "passed") for each in check.members]
    wholes = [(who, *dict(score).values()) for who, score in (("The panel", check.panel), ("The rubric", check.rubric))]
    return Overview(
        f"Models on {check.controls} fictional controls",
        {"passed": {each.member: each.passed for each in check.members}, "panel": check.panel},
        [
            Table("Members", ("", "Accuracy", "Standing"), members),
            Table("Results", ("", "Right", "Wrong", "Inconclusive"), wholes),
            check.notice,
        ],
    )


@overview.register
def _evaluation(found: Evaluation) -> Overview:
    headings = ("", "Accuracy", "Sensitivity", "Specificity", "F1", "Failed")
    differences = [(each.measure, each.td.mean, each.asd.mean, _p(each.p_adjusted)) for each in found.differences]
    return Overview(
        found.title,
        {"configurations": len(found.configurations), "simulated": found.simulated, "notes": len(found.notes)},
        [
            found.notice,
            found.design,
            Table("Group differences", ("", "TD mean", "ASD mean", "Adjusted p"), differences),
            Table("Configurations, with 95% intervals", headings, list(map(_score, found.configurations))),
            Table("Baselines", headings, list(map(_score, found.baselines))),
            _notes(found.notes),
        ],
    )


@overview.register
def _forecast(ahead: Forecast) -> Overview:
    rows = [(d.member, _place(d), d.calls, d.input_tokens, report.dollars(d.max_cost)) for d in ahead.first_opinions]
    return Overview(
        f"{ahead.title}: up to about {ahead.max_calls:,} calls and {report.dollars(ahead.max_cost)} are left",
        {"visits": ahead.visits, "max_calls": ahead.max_calls, "max_cost": ahead.max_cost},
        [
            SIMULATED * ahead.simulated,
            Table("First opinions", ("Member", "To", "Calls", "Tokens in", "At most"), rows),
            "No prompt was sent.",
        ],
    )


@overview.register
def _gaze(found: GazeResult) -> Overview:
    tests = [*found.areas, *found.transitions]
    differing = [(t.name, f"{t.asd:.1%}", f"{t.td:.1%}", _p(t.p_adjusted)) for t in tests if t.significant]
    predictors = [(each.name, each.figures["auc"]) for each in found.prediction.predictors] if found.prediction else []
    return Overview(
        f"Gaze: {len(differing)} of {len(tests)} areas and transitions differ between the groups",
        {"children": {group.label: group.children for group in found.groups}, "differing": len(differing)},
        [
            found.notice,
            Table("Differences", ("", "ASD", "TD", "Adjusted p"), differing),
            Table("Held-out children", ("Predictor", "AUC, with its 95% interval"), predictors),
            found.prediction.verdict if found.prediction else "",
            _notes(found.notes),
        ],
    )


def _counts(found: Findings) -> Table:
    rows = [(c.name, f"{c.shown} of {c.judged}" if c.judged else "not observed", c.criterion) for c in found.counts]
    return Table("The social act, in the trials that could be judged", ("", "Shown", "DSM-5 criterion"), rows)


def _score(score: Score) -> tuple[object, ...]:
    shares = (
        "{:.0%} ({:.0%} to {:.0%})".format(getattr(score, key), *score.intervals[key]) if key in score.intervals else ""
        for key in _SHARES
    )
    return score.name, *shares, score.failed


def _place(call: PlannedCall | Demand) -> str:
    return f"{call.address} ({privacy(call.private, call.confirmed)})"


def _p(value: float | None) -> str:
    return "" if value is None else f"{value:.2g}"


def _notes(notes: Sequence[str]) -> str:
    return f"Read the {len(notes)} note(s) in .notes. They are not shown, since they may name a child." if notes else ""
