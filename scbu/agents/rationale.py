"""The rationale of a result."""

from collections.abc import Sequence

from scbu.records import Claim, Opinion, Panel, RubricReading, Script, Vote


def rationale_of(
    script: Script,
    panel: Panel,
    rubric: RubricReading,
    speakers: Sequence[Opinion],
    result: Vote | None,
    causes: Sequence[str],
) -> tuple[str, list[Claim]]:
    """Return a result's rationale and the claims that it makes."""
    # Small models misstate the trials in ways that no check catches, so their words are never the rationale.
    small = {member.model for member in (*panel.members, panel.decider) if member and member.reads_counts}
    agreeing = (o for o in speakers if o.vote == result and o.reasons and o.model not in small)
    if result and (speaker := next(agreeing, None)):
        return speaker.reasons, [claim for claim in speaker.claims if claim.status != "contradicted"]
    claims = rubric.claims(script.counts)
    plain = " ".join([*causes, *(claim.text for claim in claims)])
    return rubric.explanation if rubric.result == result else plain, claims
