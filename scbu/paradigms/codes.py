"""From a lab's codes to a protocol's.

Each code becomes some of our words, through the code map or because it already is ours. The words are then read
as a sentence: an actor, a behaviour, then its target and detail. A code that has no words stays as it is.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from scbu.errors import InputError
from scbu.records import CodeMap, Event, Protocol
from scbu.records.event import ACTORS, BLANK, COMMON_BEHAVIORS, COVERAGE, DETAILS, STAGING

IGNORE = "ignore"
ANY = "*"
_FILLERS = ("at", "to", "the")
_PLURALS = {"trials": "trial", "prompts": "prompt"}


class Codes(NamedTuple):
    """An event without its times."""

    actor: str
    behavior: str
    target: str = ""
    detail: str = ""
    text: str = ""
    """Free text that stood where a code would."""


class Translator:
    """Puts events into a protocol's words."""

    def __init__(self, protocol: Protocol, code_map: CodeMap) -> None:
        self.protocol = protocol
        self._behaviors = {*protocol.behaviors, *COMMON_BEHAVIORS}
        words = (*ACTORS, *self._behaviors, *protocol.targets, *protocol.instructions, *DETAILS)
        self._ours = {word.lower(): word for word in words} | _PLURALS
        self._actors, self._codes = (self._entries(table) for table in (code_map.actors, code_map.codes))
        self.translate = cache(self._translate)
        # A parent's `speak` says nothing about whether the child's was coded.
        actors = [*code_map.actors, "child"]
        scoped = [key.rpartition(" / ") for key in code_map.codes]
        pairs = [(who, code) for actor, _, code in scoped for who in ([actor] if actor else actors)]
        meanings = (
            codes
            for who, code in [*pairs, *((who, BLANK) for who in actors)]
            for codes in self.translate(who, code, "", "")
        )
        self.named = frozenset(codes.behavior for codes in meanings if codes.actor == "child") & {*protocol.behaviors}
        """The child's behaviours that the map names."""

    def events(self, events: Iterable[Event]) -> Iterator[Event]:
        """The events in our words, less those that the map ignores. One event may say two things."""
        for event in events:
            given = (event.actor, event.behavior, event.target, event.detail, "")
            for codes in self.translate(*given[:4]):
                if codes == given:
                    yield event
                else:
                    note = " ".join(filter(None, (codes.text, event.note))) if codes.text else event.note
                    felt = (event.valence_before, event.valence_peak, event.valence_after)
                    yield Event(event.start, event.end, *codes[:4], note, *felt)

    def knows(self, actor: str, code: str | None = None) -> bool:
        """Whether an actor, or one of its codes, is mapped or already ours."""
        if code is None:
            return bool(_lookup(self._actors, actor)) or self._own_words(actor) is not None
        return bool(_lookup(self._codes, f"{actor} / {code}", code, f"{actor} / {ANY}") or self._own_words(code))

    def _entries(self, table: Mapping[str, str | None]) -> dict[str, list[str] | None]:
        entries: dict[str, list[str] | None] = {}
        for key, value in table.items():
            words = self._own_words(value or "") if _plain(value or "") != IGNORE else [IGNORE]
            if words is None:
                known = ", ".join(dict.fromkeys([IGNORE, *self._ours.values()]))
                raise InputError(f"'{key}: {value}' is not in SCBU's words, which are {known}")
            entries[re.sub(r"\s+/\s+", " / ", key.strip())] = words or None
        return {_loose(key): words for key, words in entries.items()} | entries

    def _own_words(self, code: str) -> list[str] | None:
        """The code's words if all are ours, as in `Look`, `child_look`, `look@child` or `look at parent`."""
        if (plain := _plain(code)) in self._ours:
            return [self._ours[plain]]
        words = []
        for piece in re.split(r"[\s:,/]+", " ".join(reversed(plain.split("@")))):
            words += [piece] if piece in self._ours else re.split(r"[_.-]", piece)
        words = [word for word in words if word and word not in _FILLERS]
        return (
            [self._ours[word] for word in words] if self._ours.keys() >= set(words) and (words or not plain) else None
        )

    def _translate(self, actor: str, behavior: str, target: str, detail: str) -> tuple[Codes, ...]:
        who = _lookup(self._actors, actor) or self._own_words(actor)
        words = [actor] if who is None else list(who)
        if IGNORE in words:
            return ()
        ours, texts, ignored = [who is not None] * len(words), [], False
        for place, code in enumerate(filter(None, (behavior, target, *detail.split("|")))):
            known = _lookup(self._codes, f"{actor} / {code}", code)
            if known is None and (known := _lookup(self._codes, f"{actor} / {ANY}")) is not None:
                texts += [code] if code != BLANK else []
                known = [] if place else known
            said = any(word in self._behaviors for word, own in zip(words, ours, strict=True) if own)
            if known is None:
                known = [] if said and code == BLANK else self._own_words(code)
                # After the behaviour, `look` is a word that was spoken and not a second behaviour.
                if known and said and words[-1] not in COVERAGE and self._behaviors & {*known}:
                    known = [] if known == words[-1:] else None
            elif known and known[0] in self.protocol.instructions and not said:
                known = ["trial", *known]
            if known == [IGNORE]:
                ignored = ignored or not place
                continue
            ignored = ignored and not self._behaviors & {*(known or ())}
            words += [code] if known is None else known
            ours += [False] if known is None else [True] * len(known)
        sentence = list(self._sentence(words, ours, " ".join(texts), bool(who is None or who)))
        return () if ignored else tuple(sentence)

    def _sentence(self, words: list[str], ours: list[bool], text: str, has_actor: bool) -> Iterator[Codes]:
        verbs = [
            index
            for index, word in enumerate(words)
            if ours[index]
            and word in self._behaviors
            and not (index and ours[index - 1] and words[index - 1] in COVERAGE)
        ]
        if not verbs:
            actor, behavior, target, *details = [*([] if has_actor else [""]), *words, "", ""]
            yield Codes(actor, behavior or BLANK, target, "|".join(filter(None, details)), text)
            return
        before = words[: verbs[0]]
        actor = next((word for word in reversed(before) if word in ACTORS), before[0] if before else "")
        # Whatever else came before the behaviour stays with the event, so that it is not lost.
        stray = [word for word in before[1:] if word not in ACTORS]
        for first, last in zip(verbs, [*verbs[1:], len(words)], strict=True):
            after = [*words[first + 1 : last], *stray]
            target = next((word for word in after if word not in DETAILS), "")
            details = [word for word in dict.fromkeys(after) if word != target]
            nobody = "" if words[first] in (*STAGING, "unread") else BLANK
            yield Codes(actor or nobody, words[first], target, "|".join(details), text)


def _plain(code: str) -> str:
    return unicodedata.normalize("NFKC", code).strip().lower().removesuffix(".")


def _loose(key: str) -> str:
    """A key in any letter case, but for short codes: `s` and `S` often differ."""
    return "\0".join(part.casefold() if len(part) > 2 else part for part in key.split(" / ")) + "\0"


def _lookup(entries: Mapping[str, list[str] | None], *keys: str) -> list[str] | None:
    found = (entries[key] if key in entries else entries.get(_loose(key)) for key in keys)
    return next(filter(None, found), None)


def unplaced(event: Event | Codes, protocol: Protocol) -> str | None:
    """What in an event the protocol has no word for."""
    if event.behavior == "trial":
        return None if event.target in protocol.instructions else f"instruction '{event.target}'"
    if event.behavior == "prompt" or (event.actor, event.behavior) == ("room", "unread"):
        return None
    if event.behavior not in protocol.behaviors and event.behavior not in COMMON_BEHAVIORS:
        return f"behaviour '{event.behavior}'" + (f" of '{event.actor}'" if event.actor not in ("", "child") else "")
    if event.actor not in ACTORS:
        return f"actor '{event.actor}'"
    if event.behavior == "unread":
        return "a line that was not understood"
    if event.actor != "child" or event.behavior in ("speak", "hidden", "leave", "emotion"):
        return None
    if event.behavior in COVERAGE:
        return None if event.target in protocol.behaviors else f"behaviour '{event.target}'"
    if event.target and event.target not in protocol.targets:
        return f"target '{event.target}'"
    return f"detail '{event.detail}'" if event.detail and event.detail not in DETAILS else None
