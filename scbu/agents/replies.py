"""Reads a verdict and its reasons out of a reply. Anything doubtful is no verdict."""

import json
import re
from contextlib import suppress

from scbu.records import Vote

_MAX_CHARACTERS = 200_000
_LABELS = r"verdict|vote|consensus|decision|diagnosis|conclusion|answer|result|judge?ment(?: results?)?"
_LABELLED = re.compile(
    rf"(?:^|(?<=[.!?\]] ))[ #>-]{{0,8}}(?:\d\. ?)?(?:final |my |revised |autism spectrum disorder )?"
    rf"(?P<label>{_LABELS}) ?[:\uff1a]\s{{0,4}}(?P<answer>[^\n]{{0,300}})",
    re.IGNORECASE | re.MULTILINE,
)
# The answer must stand alone: "ASD is unlikely" and "ASD or TD" are not answers.
_ANSWER = re.compile(
    r"[\[\"' ]*(ASD|TD|[01])[\"' ]*(?:\((?P<gloss>[^)]*)\) ?)?(?:[\].!](?!\d)(?P<rest>.*))?", re.IGNORECASE
)
_GLOSS = {
    "ASD": r"(ASD|autism( spectrum disorder)?|signs of autism( seen)?)",
    "TD": r"(TD|typical(ly)? develop\w+|(signs of autism )?not seen)",
}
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
        label, answer = match["label"].lower(), match["answer"]
        vote = _vote(answer, label.startswith("judg"))
        # "Conclusion:" and the like also head ordinary prose.
        if vote or label.startswith(("verdict", "vote", "judg")):
            answers.append(vote)
            reasons_text += text[position : match.start()]
            position = match.end()
    reasons_text = _REASONS_LABEL.sub("", (reasons_text + text[position:]).strip()).strip()
    return _agreed(answers), re.sub(r"^\[([^\]]*)\]", r"\1", reasons_text).strip()


def _json_object(text: str) -> dict[str, object] | None:
    with suppress(ValueError, RecursionError):
        fields = json.loads(text[text.index("{") : text.rindex("}") + 1])
        if any(re.fullmatch(_LABELS, key, re.IGNORECASE) for key in fields):
            return dict(fields)
    return None


def _vote(answer: str, digits: bool) -> Vote | None:
    """The paper's format answers 1 for ASD and 0 for TD."""
    if not (match := _ANSWER.fullmatch(answer.strip())) or (match[1].isdigit() and not digits):
        return None
    vote: Vote = "ASD" if match[1].upper() in ("ASD", "1") else "TD"
    if match["gloss"] and not re.fullmatch(_GLOSS[vote], match["gloss"].strip(), re.IGNORECASE):
        return None
    names_both = re.search(r"\bTD\b|\[0\]" if vote == "ASD" else r"\bASD\b|\[1\]", match["rest"] or "")
    return None if names_both else vote


def _agreed(answers: list[Vote | None]) -> Vote | None:
    return answers[0] if len(set(answers)) == 1 else None
