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

MAX_CHARACTERS = 200_000
_LABELS = r"verdict|vote|consensus|decision|diagnosis|conclusion|answer|result|judge?ment(?: results?)?"
_QUALIFIERS = r"(?:(?:my|final|revised|updated|new|overall|autism spectrum disorder) ){0,2}"
_LABELLED = re.compile(
    rf"(?:^|(?<=[.!?\]] ))[ #-]{{0,8}}(?:\d\. ?)?{_QUALIFIERS}(?P<label>{_LABELS})"
    r"(?: ?[:\uff1a]|(?: is| remains)\b:?| ?$)\s{0,4}(?P<answer>(?:(?!reasons?:)[^\n]){0,300})",
    re.IGNORECASE | re.MULTILINE,
)
_STATED = re.compile(r"\b(?:verdict|vote|answer|decision)\W{1,4}(?:(?:is|to|now|for) ){0,2}(ASD|TD)\b", re.IGNORECASE)
_NAMES: dict[Vote, str] = {
    "ASD": r"ASD|autism spectrum disorder|signs of autism(?: seen)?(?! not)",
    "TD": r"TD|typical(?:ly)? develop\w+|(?:signs of autism )?not seen|no signs of autism(?: seen)?",
}
_DIGITS: dict[Vote, str] = {"ASD": "1", "TD": "0"}
_REASONS_LABEL = re.compile(r"^\W{0,8}(?:\d\. ?)?reason(?:s|ing)?[^:\n]{0,60}:", re.IGNORECASE | re.MULTILINE)
_PERSUASION = re.compile(r"^\W{0,8}(?:\d\. ?)?persuasion\b", re.IGNORECASE | re.MULTILINE)
_THOUGHTS_END = re.compile(r"</think(?:ing)?>|\[/think\]", re.IGNORECASE)
_THOUGHTS_START = re.compile(r"<think(?:ing)?>|\[think\]", re.IGNORECASE)
_OWN = re.compile(rf"\bmy {_QUALIFIERS}(?:verdict|vote) (?:is|remains) (?:now )?(ASD|TD)\b(?! or)", re.IGNORECASE)
_AFTERTHOUGHT = re.compile(
    r"(?:^|[.!?] )(?:or|(?:\w{1,20} ){0,2}\w{1,20}[:,]) (?:perhaps |maybe )?(ASD|TD)[.!]? ?$",
    re.IGNORECASE | re.MULTILINE,
)
_RETRACTION = re.compile(r"\b(?:correction:|on (?:reflection|second thought)|I (?:change|retract)\b)[^.!?\n]*", re.I)
_UNDECIDED = r"inconclusive|undecided|unsure|can(?:not|'t) (?:decide|say|tell)|take (?:that|it) back"
_REPORTS = r"\b(?:wrote|writes|said|says|replied|answered|voted|argued|(?<!\bI )(?<!\bI have )(?<!I've )concluded)"
_NOT_IN_THE_ROOM = "(?<!doctor )(?<!parent )(?<!adult )(?<!child )"
# What comes just before a verdict that is someone else's, an earlier one, an example, supposed or refused.
_FRAME = re.compile(
    rf"{_REPORTS}(?:,? |:\s*)\Z|{_NOT_IN_THE_ROOM}{_REPORTS}:[^\n]*\Z|(?:^|\n)>[^\n]*\Z|\u201c[^\u201d\n]*\Z"
    r"|\b(?:(?:previous|earlier|first|original|initial) \w+ was|for example|an example|e\.g\.)(?:,? |:\s*)\Z"
    r"|\b(?:(?:if|had|were) [^.!?\n]*\bwould|I (?:cannot|can't|won't|will not|refuse to) (?:give|write|say))"
    r"[^.!?\n]*(?::\s*)?\Z|\b(?:suppose|imagine|hypothetically)\b[^.!?\n]*[.:]? ?(?:(?<=:)\n)?\Z",
    re.IGNORECASE,
)
_LEAD = 300
"""Characters before a verdict in which its frame is looked for."""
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
    return _THOUGHTS_START.split(_THOUGHTS_END.split(text)[-1])[0].strip()


def read_reply(text: str) -> Reading:
    """The vote and its grounds, from our schema, any similar JSON object, or free text such as the paper's."""
    if len(text := without_thoughts(text)) > MAX_CHARACTERS:
        return Reading(None, "")
    with suppress(ValueError, RecursionError):
        start, end = text.index("{"), text.rindex("}") + 1
        # Pairs, since an object that gives its verdict twice must not be read by the last.
        fields = json.loads(text[start:end], object_pairs_hook=_Pairs, strict=False)
        if answers := [_vote(str(value), True) for key, value in fields if _is_label(key)]:
            around = f"{text[:start]}\n{text[end:]}"
            answers += [*_read_prose(around)[0], *(_vote(stated, False) for stated in _STATED.findall(around))]
            reading = _read_fields(fields)
            answers += [_vote(stated, False) for stated in _OWN.findall(reading.reasons)]
            lead = re.sub(r"```\w*\s*\Z", "", text[:start])
            return reading if _is_framed(lead, len(lead)) else reading._replace(vote=_agreed(answers))
    if text.count('{"') > text.count("}"):
        return Reading(None, "")  # JSON that was cut off, whatever its strings say.
    answers, reasons = _read_prose(text)
    return Reading(_agreed(answers), reasons)


class _Pairs(list[tuple[str, Any]]):
    """A JSON object, with any repeated keys."""


def _is_label(key: str) -> bool:
    return bool(re.fullmatch(rf"{_QUALIFIERS}(?:{_LABELS})", key.replace("_", " "), re.IGNORECASE))


def _is_framed(text: str, at: int) -> bool:
    """Whether the verdict at that place is not the member's own answer."""
    in_quotes = text.count('"', text.rfind("\n", 0, at) + 1, at) % 2
    return bool(in_quotes or _FRAME.search(text, max(at - _LEAD, 0), at))


def _read_fields(fields: _Pairs) -> Reading:
    grounds = [value for key, value in fields if key.lower().startswith(("claim", "evidence", "reason", "rationale"))]
    parts = [part for value in grounds for part in (value if type(value) is list else [value])]
    claims = [claim for part in parts if isinstance(part, _Pairs) and (claim := _claim(dict(part)))]
    return Reading(None, " ".join(part for part in parts if isinstance(part, str)), claims)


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
    reasons, position, denied = "", 0, set()
    for match in _LABELLED.finditer(text):
        label = match["label"].lower()
        vote = _vote(match["answer"], label.startswith("judg"))
        denied.add(_vote(match["answer"].lower().partition("not ")[2], False))
        # "Conclusion:" and the like also head ordinary prose, and "Result: not seen" may be one skill's.
        explicit = label.startswith(("verdict", "vote", "judg"))
        if (
            explicit
            or (vote and not re.match(r"\W*not seen", match["answer"], re.I))
            or re.match(_UNDECIDED, match["answer"], re.I)
        ):
            answers.append(None if _is_framed(text, match.start()) else vote)
            reasons += text[position : match.start()]
            position = match.end()
    # A different verdict in the prose that follows may be the real one.
    later = [*_STATED.findall(text, position), *_AFTERTHOUGHT.findall(text, position)]
    answers += [_vote(stated, False) for stated in later if answers]
    retracted = " ".join(_RETRACTION.findall(text, position)) if answers else ""
    answers += [vote for vote, name in _NAMES.items() if re.search(rf"\b(?:{name})\b", retracted, re.I)]
    answers = [None if answer in denied else answer for answer in answers]
    # The paper's format ends with words addressed to the other members.
    reasons = _PERSUASION.split(_REASONS_LABEL.split(reasons + text[position:], maxsplit=1)[-1])[0].strip()
    return answers, re.sub(r"^\[([^\]]*)\]", r"\1", reasons).strip()


def _vote(answer: str, digits: bool) -> Vote | None:
    """The answer, if it stands alone: "ASD is unlikely" and "ASD or TD" do not. The paper writes 1 and 0."""
    for vote, other in permutations(_NAMES):
        name = f"{_NAMES[vote]}|{_DIGITS[vote]}" if digits else _NAMES[vote]
        gloss = rf"[ (:\u2013\u2014-]+(?:{name}|unchanged)\)?"
        ending = r"\](?! ?(?!because|based on|since)(?-i:[a-z?]))|[.!](?!\d)"
        match = re.fullmatch(rf"[\[\"' ]*(?:{name})(?:{gloss})?[\"' ]*(?:(?:{ending})(.*))?", answer.strip(), re.I)
        if match and not _goes_back_on(match[1] or "", other):
            return vote
    return None


def _goes_back_on(rest: str, other: Vote) -> bool:
    """Whether what follows an answer names the other, or is undecided about more than a trial."""
    besides_trials = re.sub(r"\btrials? (?:\d+ )?(?:is|are|was|were) inconclusive", "", rest, flags=re.I)
    return bool(re.search(rf"\b{other}\b|\[{_DIGITS[other]}\]|(?i:{_UNDECIDED})", besides_trials))


def _agreed(answers: list[Vote | None]) -> Vote | None:
    return answers[0] if len(set(answers)) == 1 else None
