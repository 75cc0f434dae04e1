"""Writes the rationale of a result from checked claims."""

from collections.abc import Sequence

from scbu.records import Claim, Opinion, RubricReading, Script, Vote


def rationale_of(
    script: Script, rubric: RubricReading, speakers: Sequence[Opinion], result: Vote | None, causes: Sequence[str]
) -> tuple[str, list[Claim]]:
    """Return a result's rationale and the claims that it is made of. Neither holds any of a model's words.

    The claims are the supported ones of the first of `speakers` who voted for `result` and has any. Otherwise they
    are the `rubric`'s counts of `script`. An inconclusive `result` is None, and its rationale starts with `causes`.
    """
    agreeing = [speaker for speaker in speakers if result and speaker.vote == result]
    for speaker in agreeing:
        if speaker.by_rubric:
            break
        # That a trial could not be judged is true, but no ground for a result.
        claims = {claim.text: claim.replace(quote="") for claim in speaker.supported if claim.did != "unobserved"}
        if claims:
            return " ".join(claims), list(claims.values())
    counts = rubric.claims(script.counts)
    if rubric.result == result:
        return rubric.explanation, counts
    return " ".join([*causes, *(claim.text for claim in counts)]), counts
