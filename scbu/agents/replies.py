"""Reads a verdict and its reasons out of a reply. Anything doubtful is no verdict."""

import json
import re
from contextlib import suppress
from itertools import permutations

from scbu.records import Vote

_MAX_CHARACTERS = 200_000
_LABELS = r"verdict|vote|consensus|decision|diagnosis|conclusion|answer|result|judge?ment(?: results?)?"
_QUALIFIERS = r"(?:(?:my|final|revised|updated|new|overall|autism spectrum disorder) ){0,2}"
_LABELLED = re.compile(
    rf"(?:^|(?<=[.!?\]] ))[ #-]{{0,8}}(?:\d\. ?)?{_QUALIFIERS}(?P<label>{_LABELS})"
    r"(?: ?[:\uff1a]|(?: is| remains)\b:?| ?$)\s{0,4}(?P<answer>(?:(?!reasons?:)[^\n]){0,300})",
    re.IGNORECASE | re.MULTILINE,
)
_STATED = re.compile(r"\b(?:verdict|vote)\W{1,4}(?:(?:is|to|now|for) ){0,2}(ASD|TD)\b", re.IGNORECASE)
_NAMES: dict[Vote, str] = {
    "ASD": r"ASD|autism spectrum disorder|signs of autism(?: seen)?(?! not)",
    "TD": r"TD|typical(?:ly)? develop\w+|(?:signs of autism )?not seen|no signs of autism(?: seen)?",
}
_DIGITS: dict[Vote, str] = {"ASD": "1", "TD": "0"}
_REASONS_LABEL = re.compile(r"^\W*(?:\d\. ?)?reason(?:s|ing)?[^:\n]{0,60}:", re.IGNORECASE)


def read_reply(text: str) -> tuple[Vote | None, str]:
    """The vote and the reasons, from our format, the paper's, or a JSON object."""
    text = text[:_MAX_CHARACTERS].rpartition("</think>")[2].partition("<think>")[0].strip()
    if fields := _json_object(text):
        answers = [
            _vote(str(value), True) for key, value in fields.items() if re.fullmatch(_LABELS, key, re.IGNORECASE)
        ]
        reasons = [value for key, value in fields.items() if key.lower().startswith(("reason", "rationale"))]
        parts = [part for value in reasons for part in (value if isinstance(value, list) else [value])]
        return _agreed(answers), " ".join(part if isinstance(part, str) else json.dumps(part) for part in parts)

    text = text.replace("*", "").replace("\r", "")
    answers, reasons_text, position = [], "", 0
    for match in _LABELLED.finditer(text):
        label = match["label"].lower()
        vote = _vote(match["answer"], label.startswith("judg"))
        # "Conclusion:" and the like also head ordinary prose.
        if vote or label.startswith(("verdict", "vote", "judg")):
            answers.append(vote)
            reasons_text += text[position : match.start()]
            position = match.end()
    # A different verdict in the prose that follows may be the real one.
    answers += [_vote(stated, False) for stated in _STATED.findall(text, position) if answers]
    reasons_text = _REASONS_LABEL.sub("", (reasons_text + text[position:]).strip()).strip()
    return _agreed(answers), re.sub(r"^\[([^\]]*)\]", r"\1", reasons_text).strip()


def _json_object(text: str) -> dict[str, object] | None:
    with suppress(ValueError, RecursionError):
        fields = json.loads(text[text.index("{") : text.rindex("}") + 1])
        if any(re.fullmatch(_LABELS, key, re.IGNORECASE) for key in fields):
            return dict(fields)
    return None


def _vote(answer: str, digits: bool) -> Vote | None:
    """The answer, if it stands alone: "ASD is unlikely" and "ASD or TD" do not. The paper writes 1 and 0."""
    for vote, other in permutations(_NAMES):
        name = f"{_NAMES[vote]}|{_DIGITS[vote]}" if digits else _NAMES[vote]
        gloss = rf"[ (:\u2013\u2014-]+(?:{name}|unchanged)\)?"
        match = re.fullmatch(rf"[\[\"' ]*(?:{name})(?:{gloss})?[\"' ]*(?:[\].!](?!\d)(.*))?", answer.strip(), re.I)
        if match and not re.search(rf"\b{other}\b|\[{_DIGITS[other]}\]", match[1] or ""):
            return vote
    return None


def _agreed(answers: list[Vote | None]) -> Vote | None:
    return answers[0] if len(set(answers)) == 1 else None
