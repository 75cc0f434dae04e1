"""What a coding covers, and what it leaves out."""

from collections import Counter
from collections.abc import Iterator, Sequence

from scbu.paradigms.codes import Codes, unplaced
from scbu.records import Coding, Event, Protocol, Trial, Visit
from scbu.records.event import COVERAGE

_MOST_NAMED = 12


def implied(events: Sequence[Event], protocol: Protocol, scheme: frozenset[str] | None = None) -> frozenset[str]:
    """The behaviours that undeclared events cover: those that appear, and the whole scheme if a look does.

    The scheme is what a lab has codes for; by default, everything.
    """
    own = {(event.behavior, event.target) for event in events if event.actor == "child"}
    appearing = {target if behavior in COVERAGE else behavior for behavior, target in own}
    everything = frozenset(protocol.behaviors)
    looks = any(behavior == "look" for behavior, _ in own)
    return everything & (appearing | (everything if scheme is None else scheme) if looks else appearing)


def self_describing(coding: Coding, protocol: Protocol, mapped: bool) -> Coding:
    """The coding with rows that say what it covers, wherever its events alone would imply more or less.

    Under a code map a look implies less, so there every covered behaviour that does not appear is declared.
    """
    events, covered = coding.events, coding.coded & protocol.needed
    end = max((event.end for event in events if event.behavior != "hidden"), default=0)
    most, least = implied(events, protocol), implied(events, protocol, frozenset() if mapped else None)
    # Only a trial reads anything into a behaviour's absence.
    staged = any(event.behavior == "trial" for event in events)
    declared = {"unmeasured": (most & protocol.needed) - covered, "coded": covered - least if staged else set()}
    rows = [Event(0.0, end, "child", kind, behavior) for kind, which in declared.items() for behavior in sorted(which)]
    held = {event for event in events if event.behavior in COVERAGE}
    return coding.model_copy(update={"events": [*(row for row in rows if row not in held), *events]})


def combine(human: Coding, machine: Coding) -> Coding:
    """One coding from a file's events and the parser's. The file's changes of emotion, if any, are kept alone."""
    has_emotion = any(event.behavior == "emotion" for event in human.events)
    added = [event for event in machine.events if not (has_emotion and event.behavior == "emotion")]
    return Coding(
        events=sorted(dict.fromkeys([*human.events, *added]), key=lambda event: event.start),
        coded=human.coded | machine.coded,
        valence=machine.valence,
        arousal=machine.arousal,
        valence_curve=machine.valence_curve,
        notes=[*human.notes, *machine.notes],
        sources=[*human.sources, *machine.sources],
    )


def unplaced_note(events: Sequence[Event], protocol: Protocol) -> str | None:
    """The codes that the protocol has no word for, commonest first."""
    unknown: Counter[str] = Counter()
    # Lines that a reader could not understand already have their own notes.
    kinds = Counter((e.actor, e.behavior, e.target, e.detail) for e in events if e.behavior != "unread")
    for kind, uses in kinds.items():
        if code := unplaced(Codes(*kind), protocol):
            unknown[" ".join((code if len(code) < 80 else f"{code[:80]}...'").split())] += uses
    if not unknown:
        return None
    more = f" and {len(unknown) - _MOST_NAMED} more" if len(unknown) > _MOST_NAMED else ""
    named = ", ".join(code for code, _ in unknown.most_common(_MOST_NAMED))
    return (
        f"Codes that could not be placed: {named}{more}. They never count against the child. "
        "`scbu codes` drafts a map in which to translate or ignore them."
    )


def notes(visit: Visit, coding: Coding, trials: Sequence[Trial], protocol: Protocol) -> Iterator[str]:
    """What was left unobserved, and how to put that right."""
    if unknown := unplaced_note(coding.events, protocol):
        yield unknown
    if visit.child.age_months is None:
        youngest, oldest = protocol.ages_months
        yield f"The child's age was not given. This protocol is for ages {youngest:g} to {oldest:g} months."
    needed = {behavior for trial in trials if trial.doubt for behavior in protocol.paradigms[trial.paradigm].needed}
    if uncoded := sorted(needed - coding.coded):
        yield (
            f"Not coded, so not observed: {', '.join(uncoded)}. If the events do cover these, declare it in "
            f"visit.yaml: coded: [{', '.join(sorted({*coding.coded, *uncoded}))}]"
        )


def assumed_note(events: Sequence[Event], coded: frozenset[str], protocol: Protocol) -> list[str]:
    """What counts as coded only because a look was."""
    needed = {
        behavior
        for event in events
        if event.behavior == "trial" and (instruction := protocol.instructions.get(event.target))
        if (paradigm := protocol.paradigms[instruction.paradigm]).criterion
        for behavior in paradigm.needed
    }
    unseen = sorted((coded & needed) - implied(events, protocol, frozenset()))
    note = (
        f"The events hold no {' or '.join(unseen)} by the child, which is taken to mean that there was none. "
        "If that was not coded, list what was under 'coded:' in visit.yaml."
    )
    return [note] if unseen else []
