"""An assessment for people to read: an HTML report, and a summary for the terminal."""

from collections import Counter

from scbu.records import Assessment

HEADLINES = {
    "ASD": "Signs of autism seen: refer",
    "TD": "Signs of autism not seen in this visit",
    "inconclusive": "Inconclusive",
}


def agreement(assessment: Assessment) -> str:
    """How far the panel agreed, in a sentence."""
    if not assessment.rounds:
        return "No panel was consulted, since no trial could be judged."
    last = assessment.rounds[-1]
    if all(opinion.model == "rubric" for opinion in last):
        return "Judged by the rubric alone."
    votes = Counter(opinion.vote or "abstained" for opinion in last)
    decision = assessment.decision
    differs = (
        f" The decider differs, and says {decision.vote}." if decision and decision.dissents(assessment.leaning) else ""
    )
    if len(last) == 1:
        return f"One model judged alone: {next(iter(votes))}.{differs}"
    tally = ", ".join(f"{number} {vote}" for vote, number in votes.most_common())
    discussions = len(assessment.rounds) - 1
    when = f"after {discussions} round{'s' * (discussions > 1)} of discussion" if discussions else "without discussion"
    shared = " All members run on one language model." if len({opinion.model for opinion in last}) == 1 else ""
    return f"{'Unanimous' if assessment.consensus else 'Not unanimous'} ({tally}), {when}.{differs}{shared}"


def observation(assessment: Assessment) -> str:
    """How much was observed, in a sentence."""
    judged = sum(trial.act is not None for trial in assessment.trials)
    return f"{judged} of {len(assessment.trials)} trials could be judged."
