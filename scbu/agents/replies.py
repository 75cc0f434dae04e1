"""The form of a reply, and the reading of one. Anything doubtful is no verdict."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import permutations
from typing import Any, NamedTuple, get_args

from pydantic import ValidationError

from scbu.records import Claim, Protocol, Vote
from scbu.records.opinion import OUTCOMES, Criterion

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
_REASONS_LABEL = re.compile(r"^\W{0,8}(?:\d\. ?)?reason(?:s|ing)?[^:\n]{0,60}:", re.IGNORECASE | re.MULTILINE)
_PERSUASION = re.compile(r"^\W{0,8}(?:\d\. ?)?persuasion\b", re.IGNORECASE | re.MULTILINE)
_MOST_CLAIMS = 8


class Reading(NamedTuple):
    """What a reply says. Nothing in it has been checked yet."""

    vote: Vote | None
    reasons: str
    claims: Sequence[Claim] = ()


def reply_schema(protocol: Protocol) -> dict[str, Any]:
    """The reply that members are asked for. The verdict comes last, so that it follows from the reasons."""

    def record(**fields: object) -> dict[str, Any]:
        return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}

    def one_of(*words: str) -> dict[str, Any]:
        return {"type": "string", "enum": list(dict.fromkeys(words))}

    claim = record(
        text={"type": "string"},
        trials={"type": "array", "items": {"type": "integer"}},
        criterion=one_of(*get_args(Criterion), "none"),
        did=one_of(*OUTCOMES, *protocol.behaviors, "other"),
        times={"type": "integer"},
    )
    return record(
        claims={"type": "array", "items": claim, "maxItems": _MOST_CLAIMS},
        reasons={"type": "string"},
        verdict=one_of(*_NAMES),
    )


def without_thoughts(text: str) -> str:
    """A reply less its `<think>` block, which may have lost its start to the chat template or its end to a cut."""
    return text.rpartition("</think>")[2].partition("<think>")[0].strip()


def read_reply(text: str) -> Reading:
    """The vote and its grounds, from our schema, any similar JSON object, or free text such as the paper's."""
    if len(text := without_thoughts(text)) > _MAX_CHARACTERS:
        return Reading(None, "")
    with suppress(ValueError, RecursionError):
        start, end = text.index("{"), text.rindex("}") + 1
        # Pairs, since an object that gives its verdict twice must not be read by the last.
        fields = json.loads(text[start:end], object_pairs_hook=_Pairs, strict=False)
        if answers := [_vote(str(value), True) for key, value in fields if re.fullmatch(_LABELS, key, re.IGNORECASE)]:
            around = f"{text[:start]}\n{text[end:]}"
            answers += [*_read_prose(around)[0], *(_vote(stated, False) for stated in _STATED.findall(around))]
            return _read_fields(fields, _agreed(answers))
    answers, reasons = _read_prose(text)
    return Reading(_agreed(answers), reasons)


class _Pairs(list[tuple[str, Any]]):
    """A JSON object, with any repeated keys."""


def _read_fields(fields: _Pairs, vote: Vote | None) -> Reading:
    grounds = [value for key, value in fields if key.lower().startswith(("claim", "evidence", "reason", "rationale"))]
    parts = [part for value in grounds for part in (value if type(value) is list else [value])]
    claims = [claim for part in parts if isinstance(part, _Pairs) and (claim := _claim(dict(part)))]
    return Reading(vote, " ".join(part for part in parts if isinstance(part, str)), claims)


def _claim(fields: dict[str, Any]) -> Claim | None:
    """A claim whose other fields are malformed is still checked, by its words."""
    text = next((fields[key] for key in ("text", "claim") if isinstance(fields.get(key), str)), None)
    words = " ".join((text or " ".join(value for value in fields.values() if isinstance(value, str))).split())
    claim = Claim(text=words)
    for key in ("trials", "criterion", "did", "times"):
        with suppress(KeyError, ValidationError):
            claim = Claim.model_validate({**dict(claim), key: fields[key]})
    return claim if words else None


def _read_prose(text: str) -> tuple[list[Vote | None], str]:
    """Each verdict that is given, and the reasons."""
    text = text.replace("*", "").replace("\r", "")
    answers: list[Vote | None] = []
    reasons, position = "", 0
    for match in _LABELLED.finditer(text):
        label = match["label"].lower()
        vote = _vote(match["answer"], label.startswith("judg"))
        # "Conclusion:" and the like also head ordinary prose.
        if vote or label.startswith(("verdict", "vote", "judg")):
            answers.append(vote)
            reasons += text[position : match.start()]
            position = match.end()
    # A different verdict in the prose that follows may be the real one.
    answers += [_vote(stated, False) for stated in _STATED.findall(text, position) if answers]
    # The paper's format ends with words addressed to the other members.
    reasons = _PERSUASION.split(_REASONS_LABEL.split(reasons + text[position:], maxsplit=1)[-1])[0].strip()
    return answers, re.sub(r"^\[([^\]]*)\]", r"\1", reasons).strip()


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
