"""Merges a person's coding with a machine's."""

from collections import defaultdict
from collections.abc import Collection
from operator import attrgetter

from scbu.paradigms.coverage import outside
from scbu.records import Coding, Event, Protocol
from scbu.records.event import ALWAYS, Coverage
from scbu.records.notes import GUESSES, Note
from scbu.util import intervals


def coded_by_person(human: Coding, protocol: Protocol) -> Coverage:
    """Return when a person coded each behaviour: wherever that is declared, and in each trial that has their row.

    Args:
        human: The person's events with the visit's trials, and the coverage that was declared.
        protocol: Names the behaviours.
    """
    rows: defaultdict[str, list[intervals.Span]] = defaultdict(list)
    for event in human.events:
        if protocol.is_act(event):
            rows[event.behavior].append(event.span)
    prompts = sorted(event.start for event in human.events if event.behavior == "prompt")
    # A row that is over before the prompt, such as where the child had been looking, says nothing of the response.
    after_prompt = {}
    for trial in (event.span for event in human.events if event.behavior == "trial"):
        cue = next((start for start in prompts if trial[0] <= start < trial[1]), trial[0])
        after_prompt[trial] = (cue, trial[1])
    covered = {}
    for behavior in {*human.coded, *rows}:
        own = intervals.merge(rows[behavior])
        touched = [trial for trial, rest in after_prompt.items() if any(intervals.touches(row, [rest]) for row in own)]
        covered[behavior] = intervals.merge([*human.watched(behavior), *own, *touched])
    return covered


def combine(human: Coding, machine: Coding, protocol: Protocol) -> Coding:
    """Return a person's coding, with the machine's for each behaviour and trial that the person did not code.

    Args:
        human: The events of the visit's files. Their changes of emotion, if any, are kept alone.
        machine: The parser's events.
        protocol: Names the behaviours.
    """
    by_person = coded_by_person(human, protocol)
    watched = intervals.merge(span for behavior in protocol.needed for span in by_person.get(behavior, []))
    has_emotion = any(event.behavior == "emotion" for event in human.events)
    events = list(human.events)
    for event in machine.events:
        if event.behavior == "hidden":
            events += outside(event, watched)
            # The person saw their own behaviour there, and nobody saw the others.
            for span in intervals.within(watched, event.span):
                for behavior in sorted(protocol.needed):
                    events += outside(Event(*span, "child", "unmeasured", behavior), by_person.get(behavior, []))
        elif event.actor != "child":
            events.append(event)
        elif not (event.behavior == "emotion" and has_emotion):
            behavior = event.target if event.behavior == "unmeasured" else event.behavior
            events += outside(event, by_person[behavior]) if behavior in by_person else [event]
    notes = [*human.notes, *machine.notes]
    counted = (paradigm for paradigm in protocol.paradigms.values() if paradigm.criterion)
    if all(human.watched(behavior) == [ALWAYS] for paradigm in counted for behavior in paradigm.needed):
        notes = [Note("video_described_only", note) if note.code in GUESSES else note for note in notes]
    if "look" in human.coded and not any(protocol.is_act(event) for event in human.events):
        text = (
            "'coded' says that a person coded the looks, which sets the video or log aside, but the events hold no row "
            "of the child's. To use the machine's coding, take 'coded' out of visit.yaml."
        )
        notes.append(Note("coding_empty", text))
    if undeclared := by_person.keys() - human.coded:
        notes.append(_coded_in_part(undeclared, by_person.keys()))
    combined = machine.model_copy(
        update={
            "events": sorted(dict.fromkeys(events), key=attrgetter("start")),
            "notes": list(dict.fromkeys(notes)),
            "sources": [*human.sources, *machine.sources],
        }
    )
    return combined.also_covering(by_person)


def _coded_in_part(undeclared: Collection[str], all_coded: Collection[str]) -> Note:
    return Note(
        "coded_in_part",
        f"A person's rows of {', '.join(sorted(undeclared))} replace the machine's only in the trials that have one. "
        f"If the person coded every trial, add the line 'coded: [{', '.join(sorted(all_coded))}]' to visit.yaml.",
    )
