"""Defines the form of a member's reply, and reads one. Only an exact verdict is a vote."""

import json
import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import BaseModel, Field, ValidationError

from scbu.agents.thoughts import without_thoughts
from scbu.records import Claim, Protocol, Vote
from scbu.records.opinion import OUTCOMES, Criterion

MAX_CHARACTERS = 200_000
_CLAIMS_ASKED, _CLAIMS_READ = 8, 200
_VOTES: dict[str, Vote] = {"asd": "ASD", "td": "TD"}
_PAPER_VOTES: dict[str, Vote] = {**_VOTES, "1": "ASD", "0": "TD"}
# These words can void a vote, and never give one.
_CONTRARY = {
    "ASD": re.compile(r"\b(?:td|typical(?:ly)?(?: develop\w+)?|not? asd|inconclusive)\b", re.IGNORECASE),
    "TD": re.compile(r"\b(?:asd|autis\w+(?: spectrum disorder)?|not td|inconclusive)\b", re.IGNORECASE),
}

_JSON_START = re.compile(r"^[ \t]*(?:```(?:json)?[ \t]*)?(?=\{)", re.IGNORECASE | re.MULTILINE)
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*"?)|,(?=\s*[}\]])', re.DOTALL)
_FENCE = re.compile(r"(?:```|~~~)\w*")
_LIST_MARK = re.compile(r"^(?:\d[.)]|-) ?")
_PAPER_LABEL = re.compile(r"(?:autism spectrum disorder )?judge?ment results?")
_SECTION_LABEL = re.compile(r"reason(?:s|ing)?(?: for .*(?:verdict|judge?ment))?|persuasion")
_INLINE_VERDICT = re.compile(r"verdict[\"' ]*:[\[\"' ]*(asd|td)\b")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Reading(NamedTuple):
    """What a reply says. Nothing in it has been checked yet."""

    vote: Vote | None
    reasons: str = ""
    claims: Sequence[Claim] = ()


class _Line(NamedTuple):
    """A line as it was written, then without markup in lower case, and that split at its first colon."""

    written: str
    plain: str
    label: str
    value: str


class _ClaimFields(BaseModel):
    """The fields of a claim, with numbers small enough to store."""

    trials: list[Annotated[int, Field(ge=0, lt=10**6)]]
    criterion: Criterion | Literal["none"] | None = None
    did: str
    times: int = Field(ge=0, lt=10**6)


def reply_schema(protocol: Protocol) -> dict[str, Any]:
    """Return the JSON schema of a reply under `protocol`. The verdict is last, so that it follows from the reasons."""

    def record(**fields: object) -> dict[str, Any]:
        return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}

    def one_of(*words: str) -> dict[str, Any]:
        return {"type": "string", "enum": list(dict.fromkeys(words))}

    claim = record(
        trials={"type": "array", "items": {"type": "integer"}},
        criterion=one_of(*protocol.criteria, "none"),
        did=one_of(*OUTCOMES, *protocol.behaviors),
        times={"type": "integer"},
    )
    return record(
        claims={"type": "array", "items": claim, "maxItems": _CLAIMS_ASKED},
        reasons={"type": "string"},
        verdict=one_of(*get_args(Vote)),
    )


def read_reply(text: str) -> Reading:
    """Return the vote, reasons and claims in the reply `text`, which may still hold the model's thoughts."""
    text = without_thoughts(text)
    if len(text) > MAX_CHARACTERS:
        return Reading(None)
    start = _JSON_START.search(text)
    if start:
        return _read_json(text[: start.start()], text[start.end() :])
    return _read_lines(_lines(text))


def _read_json(before: str, text: str) -> Reading:
    pairs: list[tuple[str, Any]] = []

    def record(own: list[tuple[str, Any]]) -> dict[str, Any]:
        # A dict would hide a verdict that is given twice.
        lowered = [(key.lower(), value) for key, value in own]
        pairs.extend(lowered)
        return dict(lowered)

    text = _STRING_OR_TRAILING_COMMA.sub(r"\1", text)
    try:
        fields, end = json.JSONDecoder(object_pairs_hook=record, strict=False).raw_decode(text)
    except (ValueError, RecursionError):
        return Reading(None)
    vote = _VOTES.get(_bare(fields.get("verdict")))
    rest_of_line, _, after = text[end:].partition("\n")
    if vote is None or rest_of_line.strip("`. \t\r") or "{" in after:
        return Reading(None)
    for key, value in pairs:
        if key.endswith("verdict") and _bare(value) != vote.lower():
            return Reading(None)
        if _gives_another(vote, key, value):
            return Reading(None)
    lines_before, lines_after = _lines(before), _lines(after)
    # Models often announce their own JSON, so it is in doubt only if the text then goes on.
    if (_leads_in(lines_before) and lines_after) or _is_contested(vote, lines_before, lines_after):
        return Reading(None)
    reasons = " ".join(part for part in _listed(fields.get("reasons")) if isinstance(part, str))
    claims = [_read_claim(claim) for claim in _listed(fields.get("claims"))[:_CLAIMS_READ]]
    return Reading(vote, _printable(reasons), claims)


def _read_claim(given: object) -> Claim:
    words = given.get("text") if isinstance(given, dict) else given
    quote = _printable(words) if isinstance(words, str) else ""
    try:
        fields = _ClaimFields.model_validate(given)
    except ValidationError:
        return Claim(text="", quote=quote)
    criterion = None if fields.criterion == "none" else fields.criterion
    return Claim(text="", quote=quote, trials=fields.trials, criterion=criterion, did=fields.did, times=fields.times)


def _read_lines(lines: list[_Line]) -> Reading:
    if len(lines) == 1 and _bare(lines[0].plain) in _VOTES:
        return Reading(_VOTES[_bare(lines[0].plain)])
    at = next((at for at, line in enumerate(lines) if _is_verdict(line)), None)
    if at is None:
        return Reading(None)
    vote = _vote_of(lines[at])
    before, after = lines[:at], lines[at + 1 :]
    if vote is None or _leads_in(before) or _is_contested(vote, before, after):
        return Reading(None)
    return Reading(vote, _reasons([line for line in lines if not _is_verdict(line)]))


def _leads_in(lines: list[_Line]) -> bool:
    """Return whether the lines end in a colon, so that what follows may be a quotation or an example."""
    return bool(lines) and lines[-1].plain.endswith(":") and not _SECTION_LABEL.fullmatch(lines[-1].plain[:-1])


def _is_contested(vote: Vote, before: list[_Line], after: list[_Line]) -> bool:
    """Return whether the lines around a verdict give another one, or may take it back."""
    for line in (*before, *after):
        if _is_verdict(line) and _vote_of(line) != vote:
            return True
        if any(_VOTES[word] != vote for word in _INLINE_VERDICT.findall(line.plain)):
            return True
        if _gives_another(vote, line.label, line.value):
            return True
    for line in after:
        if _SECTION_LABEL.fullmatch(line.label):
            break  # Reasons may weigh both verdicts.
        if not _is_verdict(line) and _CONTRARY[vote].search(line.plain):
            return True
    return False


def _gives_another(vote: Vote, label: str, value: object) -> bool:
    """Return whether a JSON key or a line's label, with its value, gives a verdict other than `vote`."""
    if _SECTION_LABEL.fullmatch(label):
        return False
    if label.endswith(("diagnosis", "vote", "decision", "judgment", "judgement", "answer")):
        return bool(_CONTRARY[vote].search(_bare(value)))
    return bool(_CONTRARY[vote].fullmatch(_bare(value)))


def _lines(text: str) -> list[_Line]:
    """Split a text into its lines. A verdict under its own heading becomes that heading's value."""
    lines: list[_Line] = []
    for written in text.splitlines():
        plain = " ".join(re.sub(r"[*#`_]", "", written).lower().replace("\uff1a", ":").split())
        if not plain or (_FENCE.fullmatch(written.strip()) and plain not in _VOTES):
            continue
        label, _, value = _LIST_MARK.sub("", plain).partition(":")
        if lines and _is_verdict(lines[-1]) and not lines[-1].value:
            heading = lines.pop()
            label, value = heading.label, value if label == heading.label else plain
        lines.append(_Line(written, plain, label.strip(), value.strip()))
    return lines


def _is_verdict(line: _Line) -> bool:
    if line.label == "consensus":  # The paper's decider writes this. Without brackets it may describe the others.
        return line.value.startswith("[")
    return line.label in ("verdict", "final verdict") or bool(_PAPER_LABEL.fullmatch(line.label))


def _vote_of(line: _Line) -> Vote | None:
    votes = _PAPER_VOTES if _PAPER_LABEL.fullmatch(line.label) else _VOTES
    return votes.get(_bare(line.value))


def _bare(value: object) -> str:
    """Return a value without its bold, quotation marks, square brackets, capitals and full stop."""
    if not isinstance(value, str):
        return ""
    return value.lower().strip("*[]\"' ").removesuffix(".").strip("*[]\"' ")


def _reasons(lines: list[_Line]) -> str:
    kept: list[str] = []
    for line in lines:
        if line.label == "persuasion":
            break  # The paper's format ends with words to the other members.
        written = line.written.replace("**", "")
        kept.append(written.partition(":")[2] if _SECTION_LABEL.fullmatch(line.label) else written)
    return _printable("\n".join(kept))


def _listed(value: object) -> list[object]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _printable(text: str) -> str:
    """Return text that is safe to store and print. JSON can carry escape codes, and half of a surrogate pair."""
    return _CONTROL_CHARACTER.sub("", text).encode(errors="replace").decode().strip()
