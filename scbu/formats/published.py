"""The text scripts of the SCBU paper's authors: `mm:ss.mmm-mm:ss.mmm: sentence`."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from scbu.formats import published_phrases as phrases
from scbu.formats.document import Document
from scbu.formats.source import Source
from scbu.formats.times import parse_time
from scbu.records import CHILD_BEHAVIORS, Child, Event, clock
from scbu.records.notes import Note
from scbu.util.errors import InputError
from scbu.util.files import check_size

MAX_CHARACTERS = 2_000_000

_TIME = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,6})?"
_STAMP = re.compile(rf"(?<![\d:])({_TIME})\s{{0,3}}[-\u2013\u2014]\s{{0,3}}({_TIME})\s{{0,3}}[:\uff1a]")
_DAMAGED_STAMP = re.compile(r"(?<![\d:])(?=\d{1,3}:\d\d(?:[\d.]{0,7}[-:]|.{0,15}\d:\d\d))")
_PROMPT = re.compile(r"#\s{0,3}OBJECTIVE\s{0,3}#", re.IGNORECASE)
_SEX = re.compile(r"(?:the )?(?:gender|sex) of the child is (male|female)\b", re.IGNORECASE)
_AGE = re.compile(r"(?:the )?age of the child is (\d{1,3}(?:\.\d+)?) months?(?: old)?", re.IGNORECASE)


@dataclass(frozen=True)
class _Entry:
    start: float
    end: float
    text: str
    meanings: list[phrases.Meaning]

    def says(self, kind: str) -> bool:
        return any(meaning.kind == kind for meaning in self.meanings)


def recognises(source: Source) -> bool:
    """Return whether a line of `source` begins with a pair of timestamps, or the text opens as the authors' do."""
    top = source.text[:20_000]
    return "#CONTEXT#" in top[:200] or any(_STAMP.match(line.strip()) for line in top.splitlines())


def read(source: Source) -> Document:
    """Read the events of the script in `source`, and the child's age and sex.

    The authors' closing prompt is not read.
    """
    check_size(len(source.text), MAX_CHARACTERS, source.name)
    record, *closing = _PROMPT.split(" ".join(source.text.split()), maxsplit=1)
    if closing and (late := _STAMP.search(closing[0])):
        raise InputError(f"{source.name}: the line at {late[1]} comes after #OBJECTIVE#; keep one script in a file")
    # Lines wrap and run together, so entries are found by their timestamps alone.
    opening, *parts = _STAMP.split(record)
    child, notes = _read_opening(opening)
    entries: list[_Entry] = []
    for start, end, words in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        own, *damaged = _DAMAGED_STAMP.split(words.strip(), maxsplit=1)
        entry = _entry(start, end, own.strip(), entries[-1].start if entries else 0)
        entries.append(entry)
        entries += [_untimed(line, entry.start) for line in damaged]
    if not entries or not (closing or _ends_whole(entries)):
        raise InputError(f"{source.name}: the script stops before a trial is complete; the file looks cut off")

    events = []
    windows = sorted((entry for entry in entries if entry.says("window")), key=lambda window: window.start)
    inside: dict[int | None, list[_Entry]] = {}
    for entry in entries:
        inside.setdefault(_window_of(entry, windows), []).append(entry)
    for index, group in inside.items():
        events += _events(None if index is None else windows[index], group, notes)
    return Document("a script in the SCBU paper's format", events, child, frozenset(CHILD_BEHAVIORS), notes)


def _entry(start: str, end: str, text: str, previous_start: float) -> _Entry:
    try:
        times = Event(start=parse_time(start), end=parse_time(end), actor="", behavior="").span
    except ValueError:
        return _untimed(f"{start}-{end}: {text}", previous_start)
    return _Entry(*times, text, phrases.interpret(text))


def _untimed(line: str, previous_start: float) -> _Entry:
    """Keep a line whose times cannot be trusted beside the entry before it."""
    return _Entry(previous_start, previous_start, line, [phrases.Meaning("unread", line)])


def _ends_whole(entries: list[_Entry]) -> bool:
    """Return whether the last trial gets as far as what the child did, and the text ends with a sentence."""
    last = max((i for i, entry in enumerate(entries) if entry.says("window") or entry.says("setting")), default=0)
    described = any(entry.says("child") or entry.says("unread") for entry in entries[last:])
    return described and bool(re.search(r'\D[.!]["\u201d]?$', entries[-1].text))


def _read_opening(text: str) -> tuple[Child, list[Note]]:
    sex, age = _SEX.search(text), _AGE.search(text)
    child = Child.model_validate({"sex": sex and sex[1], "age_months": age and float(age[1])})
    rest = _AGE.sub("", _SEX.sub("", text)).replace("#CONTEXT#", "").strip(" ,.")
    return child, [Note("not_understood", f"Not understood, before the first timestamp: {rest}")] if rest else []


def _window_of(entry: _Entry, windows: list[_Entry]) -> int | None:
    index = bisect_right(windows, entry.start, key=lambda window: window.start) - 1
    return index if index >= 0 and entry.start <= windows[index].end else None


def _events(window: _Entry | None, entries: list[_Entry], notes: list[Note]) -> list[Event]:
    """Return the events of one trial, or of the time between trials."""
    meanings = [(entry, meaning) for entry in entries for meaning in entry.meanings]
    cues = sorted((pair for pair in meanings if pair[1].instruction), key=lambda pair: pair[0].start)
    cue = cues[0][1] if cues else None
    events = []
    if window and cue:
        leader = window.meanings[0].actor
        events.append(Event(start=window.start, end=window.end, actor=leader, behavior="trial", target=cue.instruction))
    elif window:
        text = f"The trial at {clock(window.start)} is left out: no line in it says which instruction was given."
        notes.append(Note("left_out", text))
        events.append(Event(start=window.start, end=window.end, actor="", behavior="unread", note=window.text))
    else:
        for entry, _ in cues:
            text = f"The instruction at {clock(entry.start)} is left out: it lies in no trial."
            notes.append(Note("left_out", text))
    stated_no_response = any(meaning.kind == "child" and meaning.absorbed for _, meaning in meanings)

    for entry, meaning in meanings:
        if meaning.kind == "unread":
            notes.append(Note("not_understood", f"Not understood, at {clock(entry.start)}: {meaning.text}"))
            # As the child's, it keeps the trial from counting as no response, unless the script itself says so.
            actor = "room" if stated_no_response else "child"
            events.append(Event(start=entry.start, end=entry.end, actor=actor, behavior="unread", note=meaning.text))
        for act in meaning.acts:
            target = act.target
            if target in phrases.SHOWN_THINGS and cue and cue.stimulus:
                if target not in ("picture", cue.stimulus):
                    text = (
                        f"At {clock(entry.start)} the script names the {target} while the {cue.stimulus} "
                        f"is shown; read as the {cue.stimulus}."
                    )
                    notes.append(Note("stimulus_renamed", text))
                target = cue.stimulus
            events.append(
                Event(
                    start=entry.end if act.afterwards else entry.start,
                    end=entry.end,
                    actor=act.actor,
                    behavior=act.behavior,
                    target=target,
                    detail=act.detail,
                    note=meaning.text if meaning.kind == "caption" else "",
                )
            )
    return events
