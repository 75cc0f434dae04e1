"""The rules that turn a panel's opinions into a result."""

from collections import Counter
from collections.abc import Iterator, Sequence

from scbu.agents.rationale import rationale_of
from scbu.agents.rubric import hangs_on_unplaced_codes
from scbu.records import Member, Opinion, Panel, RubricReading, Script, Verdict, Vote
from scbu.records.assessment import Change, Stability

_NEXT_STEP = {
    "ASD": "Refer for a full diagnostic evaluation, with a hearing test if there has been none.",
    "TD": "Continue routine follow-up. This does not rule out autism or delay: refer if a parent or anyone else is "
    "concerned.",
}
_REVIEW = "Have a clinician review the trials, and refer if they or the family are concerned."


def is_unanimous(opinions: Sequence[Opinion]) -> bool:
    """Whether every counted member cast the same vote. An abstention is never agreement."""
    return {opinion.vote for opinion in opinions if opinion.counted} in ({"ASD"}, {"TD"})


def changes_of_mind(rounds: Sequence[Sequence[Opinion]]) -> list[Change]:
    """Each vote that differs from that member's last. Abstaining is not a change."""
    changes, last = [], dict[int, Vote]()
    for number, opinions in enumerate(rounds):
        for seat, opinion in enumerate(opinions):
            if opinion.vote:
                if (before := last.get(seat, opinion.vote)) != opinion.vote:
                    changes.append(Change(member=opinion.member, round=number, before=before, after=opinion.vote))
                last[seat] = opinion.vote
    return changes


def conclude(
    script: Script,
    panel: Panel,
    rubric: RubricReading,
    last: Sequence[Opinion],
    decision: Opinion | None,
    repeats: Sequence[Verdict] = (),
) -> Verdict:
    """The result, from the last round's opinions and any further repeats. The decider only explains it."""
    opinions = [opinion for opinion in last if opinion.counted]
    members = [member for member, opinion in zip(panel.members, last, strict=False) if opinion.counted]
    majority = _majority(opinions, decision, rubric)
    leaning = (panel.forced and decision and decision.vote) or majority
    doubts = [*_limits(script), *_disagreements(members, rubric, opinions, majority)]
    if last and not opinions:
        doubts.append(("Every member of the panel failed its check.", "Assess again with other models."))
    if leaning != majority:
        doubts.append((f"The decider says {leaning}, against most of the panel.", _REVIEW))
    if not doubts:
        doubts += _instability(leaning, repeats)
    causes = [cause for cause, _ in doubts]
    determinate = None if doubts else leaning
    speakers = [decision, *opinions] if decision else opinions
    rationale, claims = rationale_of(script, rubric, speakers, determinate, causes)
    return Verdict(
        result=determinate or "inconclusive",
        leaning=leaning,
        consensus=is_unanimous(opinions),
        rationale=rationale,
        claims=claims,
        worded_by="code",
        dissent=[opinion.member for opinion in opinions if opinion.dissents(leaning)],
        causes=causes,
        next_step=_NEXT_STEP[determinate] if determinate else " ".join(dict.fromkeys(step for _, step in doubts)),
    )


def stability(repeats: Sequence[Verdict]) -> Stability:
    """How far the repeats agree with the first."""
    results = [repeat.result for repeat in repeats]
    leanings = [repeat.leaning for repeat in repeats]
    return Stability(results=results, leanings=leanings, agreement=results.count(results[0]) / len(results))


def _instability(result: Vote | None, repeats: Sequence[Verdict]) -> Iterator[tuple[str, str]]:
    results = Counter([result, *(repeat.result for repeat in repeats)])
    if (results["ASD"] and results["TD"]) or 3 * results[result] < 2 * results.total():
        tally = ", ".join(f"{number} {name}" for name, number in results.items())
        yield f"The result did not hold when the panel sat again ({tally}).", _REVIEW


def _majority(opinions: Sequence[Opinion], decision: Opinion | None, rubric: RubricReading) -> Vote | None:
    """The decider breaks a tie."""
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
    if protocol.excludes(child.age_months):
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
            "Check each against the video in `scbu review`, or list the trials yourself, and assess again.",
        )
    if hangs_on_unplaced_codes(script):
        yield (
            "Some trials hold codes that could not be placed, and the result depends on what they mean.",
            "Translate or ignore those codes in a code map, and assess again.",
        )
    judged = [count.judged for count in script.counted if count.judged]
    if sum(judged) < protocol.min_trials or len(judged) < protocol.min_domains:
        yield (
            f"Too little was observed. A result needs {protocol.min_trials} judged trials across "
            f"{protocol.min_domains} skills, and this visit has {sum(judged)} across {len(judged)}.",
            "Code or repeat the trials that are missing or were not observed.",
        )


def _disagreements(
    members: Sequence[Member], rubric: RubricReading, opinions: Sequence[Opinion], leaning: Vote | None
) -> Iterator[tuple[str, str]]:
    if not opinions:
        return
    votes = Counter(opinion.vote for opinion in opinions)
    if all(member.provider == "rubric" for member in members):
        if rubric.result == "inconclusive":
            yield rubric.reason, _REVIEW
    elif 3 * max(votes["ASD"], votes["TD"]) < 2 * len(opinions):
        split = f"{votes['ASD']} for ASD, {votes['TD']} for TD, {votes[None]} abstaining"
        yield f"Under two thirds of the panel agreed ({split}).", _REVIEW
    elif rubric.result not in (leaning, "inconclusive"):
        yield f"The panel leans to {leaning}, but the rubric clearly reads {rubric.result}.", _REVIEW
    elif rubric.result != leaning and any(member.reads_counts for member in members):
        yield (
            f"The panel leans to {leaning}, but a small model's vote needs the rubric's agreement. {rubric.reason}",
            _REVIEW,
        )
