"""The rules that turn a panel's opinions into a result."""

from collections import Counter
from collections.abc import Iterator, Sequence

from scbu.agents.rubric import hangs_on_unplaced_codes
from scbu.records import Opinion, Panel, RubricReading, Script, Verdict, Vote

_NEXT_STEP = {
    "ASD": "Refer for a full diagnostic evaluation, with a hearing test if there has been none.",
    "TD": "Continue routine follow-up. This does not rule out autism or delay: if anyone is concerned, refer.",
}
_REVIEW = "Have a clinician review the trials, and refer if they or the family are concerned."


def is_unanimous(opinions: Sequence[Opinion]) -> bool:
    """Whether every member cast the same vote. An abstention is never agreement."""
    return {opinion.vote for opinion in opinions} in ({"ASD"}, {"TD"})


def conclude(
    script: Script, panel: Panel, rubric: RubricReading, opinions: Sequence[Opinion], decision: Opinion | None
) -> Verdict:
    """The result, from the last round's opinions. The decider explains it, and only breaks a tie's leaning."""
    leaning = _leaning(opinions, decision, rubric)
    doubts = [*_limits(script), *_disagreements(panel, rubric, opinions, leaning)]
    causes = [cause for cause, _ in doubts]
    findings = [sign.finding for sign in rubric.signs if sign.status != "not observed"]
    determinate = None if doubts else leaning
    if determinate is None:
        rationale = " ".join([*causes, *findings])
    else:
        # Small models misstate the trials in ways that no check catches, so their words are never the rationale.
        small = {member.model for member in (*panel.members, panel.decider) if member and member.reads_counts}
        spoken = (o.reasons for o in (decision, *opinions) if o and o.vote == leaning and o.model not in small)
        rationale = next(filter(None, spoken), rubric.explanation if rubric.result == leaning else " ".join(findings))
    return Verdict(
        result=determinate or "inconclusive",
        leaning=leaning,
        consensus=is_unanimous(opinions),
        rationale=rationale,
        causes=causes,
        next_step=_NEXT_STEP[determinate] if determinate else " ".join(dict.fromkeys(step for _, step in doubts)),
    )


def _leaning(opinions: Sequence[Opinion], decision: Opinion | None, rubric: RubricReading) -> Vote | None:
    votes = Counter(opinion.vote for opinion in opinions)
    if votes["ASD"] != votes["TD"]:
        return "ASD" if votes["ASD"] > votes["TD"] else "TD"
    if votes["ASD"]:
        return (decision and decision.vote) or rubric.leaning
    return rubric.leaning if any(opinion.model == "rubric" for opinion in opinions) else None


def _limits(script: Script) -> Iterator[tuple[str, str]]:
    """Why this visit cannot give a result, whatever the panel says, each with what to do."""
    protocol, child = script.protocol, script.child
    youngest, oldest = protocol.ages_months
    if child.age_months is not None and not youngest <= child.age_months < oldest + 1:
        yield (
            f"At {child.age_months:g} months the child is outside this protocol's ages ({youngest:g} to {oldest:g}).",
            "Use an assessment made for the child's age.",
        )
    for sense, state in (("hearing", child.hearing), ("vision", child.vision)):
        if state == "loss":
            yield (
                f"The child has a known {sense} loss, which could explain missed responses.",
                "Refer to a team that can assess children with sensory loss.",
            )
    if any(trial.proposed for trial in script.trials):
        yield (
            "The trials were made out from speech, and a word said in passing can look like one.",
            "Save them with `scbu events`, check each and clear its 'proposed', then name that file under 'events'.",
        )
    if hangs_on_unplaced_codes(script):
        yield (
            "Some trials hold codes that could not be placed, and the result depends on what they mean.",
            "Translate or ignore those codes in a code map, and assess again.",
        )
    judged = [count.judged for count in script.counted if count.judged]
    if sum(judged) < protocol.min_trials or len(judged) < protocol.min_domains:
        yield (
            f"Too little was observed: {sum(judged)} trial(s) in {len(judged)} domain(s) could be judged, and a result "
            f"needs {protocol.min_trials} in {protocol.min_domains}.",
            "Code or repeat the trials that are missing or were not observed.",
        )


def _disagreements(
    panel: Panel, rubric: RubricReading, opinions: Sequence[Opinion], leaning: Vote | None
) -> Iterator[tuple[str, str]]:
    if not opinions:
        return
    votes = Counter(opinion.vote for opinion in opinions)
    if all(member.provider == "rubric" for member in panel.members):
        if rubric.result == "inconclusive":
            yield rubric.reason, _REVIEW
    elif 3 * max(votes["ASD"], votes["TD"]) < 2 * len(opinions):
        split = f"{votes['ASD']} for ASD, {votes['TD']} for TD, {votes[None]} abstaining"
        yield f"Under two thirds of the panel agreed ({split}).", _REVIEW
    elif rubric.result not in (leaning, "inconclusive"):
        yield f"The panel leans to {leaning}, but the rubric clearly reads {rubric.result}.", _REVIEW
    elif rubric.result != leaning and any(member.reads_counts for member in panel.members):
        yield (
            f"The panel leans to {leaning}, but a small model's vote needs the rubric's agreement. {rubric.reason}",
            _REVIEW,
        )
