"""Proposes trials and prompts from what was said, for a visit that lists none."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from scbu.records import Event, Protocol
from scbu.records.event import PROPOSED

NAME = "{name}"
_LEAD_IN, _WAIT = 1.0, 10.0
"""Seconds by which a trial opens before its first prompt, and runs on after its last."""
_RUNS_ON = 2.5
"""A name within this many seconds before an instruction belongs to that."""
_PAUSE = 1.0
"""An instruction may hold a pause this long."""
_ALIKE = 0.75
"""How alike a word's spelling must be to the child's name, from 0 to 1, to be taken for it."""
_MOST_WORDS = 12
"""A longer utterance is conversation."""


@dataclass(frozen=True)
class _Cue:
    said: Event
    labels: list[str]
    """The instructions that it could be."""
    name_only: bool


def propose(utterances: Sequence[Event], name: str, protocol: Protocol) -> list[Event]:
    """Return trials and prompts made out from speech.

    Args:
        utterances: `speak` events whose notes hold the words.
        name: The child's name.
        protocol: Gives each instruction's phrases.
    """
    heard = list(_heard(utterances, _words(name), protocol))
    following = zip(heard, [*heard[1:], None], strict=False)
    cues = [
        cue
        for cue, then in following
        if not (cue.name_only and then and not then.name_only and then.said.start - cue.said.end <= _RUNS_ON)
    ]
    series: list[list[_Cue]] = []
    for cue in cues:
        last = series[-1][-1] if series else None
        if last and last.labels == cue.labels and cue.said.start - last.said.end <= _WAIT and _one_speaker(last, cue):
            series[-1].append(cue)
        else:
            series.append([cue])
    events, given, free_from = [], list[str](), 0.0
    for own, later in zip(series, [*series[1:], None], strict=False):
        label = _label(own, given, protocol)
        given.append(label)
        wait = max(_WAIT, protocol.window_of(protocol.instructions[label]) or 0)
        start, end = max(own[0].said.start - _LEAD_IN, free_from), own[-1].said.start + wait
        if later:
            end = min(end, max(later[0].said.start - _LEAD_IN, own[-1].said.end))
        free_from, actor = round(end, 3), _adult(own[0])
        events.append(Event(round(start, 3), free_from, actor, "trial", label, PROPOSED))
        events += [Event(*cue.said.span, _adult(cue), "prompt") for cue in own]
    return events


def addresses(text: str, name: str, protocol: Protocol) -> bool:
    """Return whether `text` is said to the child: it holds their `name`, or is an instruction of `protocol`."""
    said, parts = Event(0, 0, "room", "speak", note=text), _words(name)
    return NAME in _marked(_words(text), parts) or _cue(said, parts, protocol) is not None


def _marked(words: list[str], name: list[str]) -> list[str]:
    """Return the words, with the name marked. It is often misheard, so a near spelling will do."""

    def is_name(word: str) -> bool:
        return any(word[0] == part[0] and SequenceMatcher(None, word, part).ratio() >= _ALIKE for part in name)

    return [NAME if is_name(word) else word for word in words]


def _heard(utterances: Sequence[Event], name: list[str], protocol: Protocol) -> Iterator[_Cue]:
    begun = None
    for said in utterances:
        cue = _cue(said, name, protocol)
        if not cue and begun and said.start - begun.end <= _PAUSE:
            cue = _cue(replace(said, start=begun.start, note=f"{begun.note} {said.note}"), name, protocol)
        begun = None if cue else said
        if cue:
            yield cue


def _adult(cue: _Cue) -> str:
    return "room" if cue.said.actor == "child" else cue.said.actor


def _one_speaker(first: _Cue, second: _Cue) -> bool:
    return len({_adult(first), _adult(second)} - {"room"}) < 2


def _label(series: list[_Cue], given: list[str], protocol: Protocol) -> str:
    """Choose among instructions with the same words: the one about the speaker, or else the least given so far."""
    speakers = {_adult(cue) for cue in series}
    return min(
        series[0].labels, key=lambda label: (protocol.instructions[label].target not in speakers, given.count(label))
    )


def _cue(said: Event, name: list[str], protocol: Protocol) -> _Cue | None:
    words = _words(said.note)
    if not words or len(words) > _MOST_WORDS:
        return None
    marked = _marked(words, name)
    name_only = NAME in marked and {*marked} <= {NAME, "hey"}
    labels = [
        label
        for label, instruction in protocol.instructions.items()
        if any(name_only if phrase == NAME else _holds(words, marked, phrase) for phrase in instruction.phrases)
    ]
    return _Cue(said, labels, name_only) if labels else None


def _holds(words: list[str], marked: list[str], phrase: str) -> bool:
    """Return whether a phrase's words come in that order, with any others between, and with or without a last s."""
    remaining = iter(zip(words, marked, strict=True))
    return all(any(wanted in heard or f"{wanted}s" in heard for heard in remaining) for wanted in _words(phrase))


def _words(text: str) -> list[str]:
    """Split a text into words, in lower case and without accents.

    Chinese has no spaces, so each character is a word.
    """
    bare = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.findall(r"\{name\}|[\u4e00-\u9fff]|[^\W_\u4e00-\u9fff]+", bare)
