"""Claims that rest on no single trial: what was never assessed, how a domain rates, and whether the panel agreed."""

import re
from collections.abc import Iterator, Sequence

from scbu.agents.evidence.facts import Finding
from scbu.agents.evidence.references import Sentence
from scbu.records import Claim, Opinion, Script

_TOPICS = {
    "B": r"repetitive|stereotyp|restricted|fixat|circumscribed|sensory|flap|ritual|sameness|echolal|rocking|mannerism"
    r"|lin(?:ed|ing|es?) (?:\w+ )?up|(?:hyper|hypo|over|under)-?(?:react|sensitiv|respons)|\brrbs?\b|stimming|spinning"
    r"|(?:criteri(?:on|a)|domain) b\b|\bb[1-4]\b|tactile|rigid|inflexib",
    "A3": r"\ba3\b|relationships",
}
_ASSESS = (
    r"(?:assess|prob|evaluat|test|measur|examin|cover|rat|judg|address|captur|sampl|determin|establish|comment|design"
    r"|elicit|scor|know|say|conclu|rul|confirm|inform|speak|exclu|infer|tell|explor|information|data|way)"
)
_DISCLAIMED = re.compile(
    rf"(?:\b(?:not|no|never|cannot|neither|nor|nothing|without)|n't) (?!further|more)(?:[\w-]+ ){{0,3}}?{_ASSESS}"
    rf"|\bun{_ASSESS}|neither present|\b(?:reports?|reported|history|clinic's note)\b"
)
_SUPPOSED = re.compile(
    r"\b(?:would|should|must|needs?|needed|requires?|whether|if|outside|beyond|says? little|further)\b"
)
_ASSERTED = r"\b(?:is|are|was|were) (?:\w+ly )?(?:absent|present|evident|normal|typical|intact)\b(?! or)"
_RATING = re.compile(
    r"(?<!not )\b(strong|weak) in (\w+(?:(?:,? and also in|,? and|,) (?!strong|weak)\w+(?=[,.;]| and\b| but\b|$))*)"
)
_AGREED = re.compile(
    r"unanim|consensus|\b(?:all|every|both)\b[\w ]{0,25}\b(?:agree|concur)|\b(?:we|panel) (?:all )?agree"
)
_QUALIFIED = re.compile(
    r"\b(?:no|not|never|without|short|lacks?|near|nearly|almost|but|although|though|majority)\b|n't"
)


def check_unassessed(claim: Claim, sentence: Sentence, script: Script) -> Iterator[Finding]:
    """What the protocol does not probe is neither present nor absent."""
    for criterion, words in _TOPICS.items():
        # The separation trials are described, so a member may well file a true fact under relationships.
        named = re.search(words, sentence.text) or (criterion == claim.criterion == "B")
        if not named or criterion in script.protocol.criteria:
            continue
        denied = re.search(rf"\b(?:no|free of) (?:[\w-]+ ){{0,2}}(?:{words})|{_ASSERTED}", sentence.text)
        if not _DISCLAIMED.search(sentence.text) and (denied or not _SUPPOSED.search(sentence.text)):
            yield Finding(False, [], f"This protocol does not assess criterion {criterion}.")


def check_ratings(sentence: Sentence, script: Script) -> Iterator[Finding]:
    """Small models are told which domains are strong and which weak."""
    for strength, listed in _RATING.findall(sentence.text):
        for count in script.counted:
            if count.domain in re.findall(r"\w+", listed):
                rated = ("strong" if count.usual else "weak") if count.judged else "not observed"
                yield Finding(rated == strength, count.trials, f"The child is {rated} in {count.domain}.")


def check_agreement(sentence: Sentence, heard: Sequence[Opinion]) -> Iterator[Finding]:
    """A decider may not call a split a consensus."""
    split = len({opinion.vote for opinion in heard}) > 1
    if split and _AGREED.search(sentence.text) and not _QUALIFIED.search(sentence.text):
        yield Finding(False, [], "The panel was not unanimous.")
