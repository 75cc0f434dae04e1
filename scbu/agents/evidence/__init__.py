"""Checks a member's claims against the trials, by their fields and by their words.

Words can often be read in several ways. A claim is contradicted only if it is false in every reading.
"""

import re
from collections.abc import Iterator, Sequence

from scbu.agents.evidence.facts import Finding, did_in, shown_in, unknown_trials
from scbu.agents.evidence.prose import check_sentence
from scbu.agents.evidence.references import Sentence
from scbu.agents.evidence.topics import check_agreement, check_ratings, check_unassessed
from scbu.agents.replies import Reading
from scbu.records import Claim, Opinion, Script
from scbu.records.opinion import OUTCOMES

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\s+|\n+")
_MOST_CLAIMS = 200
_LONGEST_CLAIM = 2000


def check_reading(reading: Reading, script: Script, heard: Sequence[Opinion] = ()) -> tuple[str, list[Claim]]:
    """A reply's reasons, less what is contradicted, and its claims with their status. `heard` is the panel's vote."""
    stated = [*reading.claims, *(Claim(text=text.strip()) for text in _SENTENCE_END.split(reading.reasons))]
    # What is too long to check is left out, rather than passed on unchecked.
    fitting = [claim for claim in stated if 0 < len(claim.text) <= _LONGEST_CLAIM][:_MOST_CLAIMS]
    claims = [check_claim(claim, script, heard) for claim in fitting]
    return " ".join(claim.text for claim in claims if claim.status != "contradicted"), claims


def check_claim(claim: Claim, script: Script, heard: Sequence[Opinion] = ()) -> Claim:
    """The claim with its status. A sentence of prose is given the trials and criterion that its words name."""
    sentence = Sentence(claim.text, script)
    # Words can be shown false in part, but only a closed form can be shown wholly true.
    exact = [*_check_fields(claim, script), *check_ratings(sentence, script)]
    findings = [
        *unknown_trials([*claim.trials, *sentence.unknown], script),
        *check_unassessed(claim, sentence, script),
        *check_agreement(sentence, heard),
        *exact,
        *check_sentence(sentence, claim, script),
    ]
    wrong = next((finding for finding in findings if not finding.true), None)
    trials = claim.trials or sorted({number for finding in findings for number in finding.trials})
    criteria = {count.criterion for count in script.counts if set(count.trials) & set(trials)}
    return claim.model_copy(
        update={
            "text": _storable(claim.text),
            "did": claim.did and _storable(claim.did),
            "trials": trials,
            "criterion": claim.criterion or (criteria.pop() if len(criteria) == 1 else None),
            "status": "contradicted" if wrong else "supported" if exact else "uncheckable",
            "correction": wrong.correction if wrong else "",
        }
    )


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()  # JSON can carry half of a surrogate pair.


def _check_fields(claim: Claim, script: Script) -> Iterator[Finding]:
    trials = [trial for trial in script.trials if trial.number in claim.trials]
    if not trials or claim.times is None or claim.did not in (*OUTCOMES, *script.protocol.behaviors):
        return
    readings = did_in(claim.did) + (did_in(claim.did, ["toy"]) if "toy" in claim.text else [])
    counts = {sum(map(reading, trials)) for reading in readings}
    # What was not seen is no miss.
    unseen = claim.times == 0 and claim.did not in ("none", "unobserved") and all(t.act is None for t in trials)
    yield Finding(claim.times in counts and not unseen, [trial.number for trial in trials], shown_in(trials))
