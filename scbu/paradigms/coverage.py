"""What a coding covers, and what it leaves out."""

from collections.abc import Iterator, Sequence

from scbu.paradigms.doubts import unknown_code
from scbu.records import CHILD_BEHAVIORS, Coding, Event, Protocol, Trial, Visit

_MOST_NAMED = 10


def implied(events: Sequence[Event]) -> frozenset[str]:
    """The behaviours that undeclared events cover: all if they hold a look by the child, else those that appear."""
    appearing = frozenset(event.behavior for event in events if event.actor == "child") & frozenset(CHILD_BEHAVIORS)
    return frozenset(CHILD_BEHAVIORS) if "look" in appearing else appearing


def self_describing(coding: Coding, protocol: Protocol) -> Coding:
    """The coding with `unmeasured` events for what it does not cover, if its events alone would imply more."""
    end = max((event.end for event in coding.events), default=0)
    uncoded = sorted((implied(coding.events) & protocol.needed) - coding.coded)
    gaps = [Event(start=0, end=end, actor="child", behavior="unmeasured", target=behavior) for behavior in uncoded]
    return coding.model_copy(update={"events": [*gaps, *coding.events]})


def combine(human: Coding, machine: Coding) -> Coding:
    """One coding from a file's events and the parser's. The file's changes of emotion, if any, are kept alone."""
    has_emotion = any(event.behavior == "emotion" for event in human.events)
    added = [event for event in machine.events if not (has_emotion and event.behavior == "emotion")]
    return Coding(
        events=sorted(dict.fromkeys([*human.events, *added]), key=lambda event: event.start),
        coded=human.coded | machine.coded,
        notes=[*human.notes, *machine.notes],
        sources=[*human.sources, *machine.sources],
    )


def notes(visit: Visit, coding: Coding, trials: Sequence[Trial], protocol: Protocol) -> Iterator[str]:
    """What was left unobserved, and how to put that right."""
    if visit.child.age_months is None:
        youngest, oldest = protocol.ages_months
        yield f"The child's age was not given. This protocol is for ages {youngest:g} to {oldest:g} months."
    needed = {behavior for trial in trials if trial.doubt for behavior in protocol.paradigms[trial.paradigm].needs}
    if uncoded := sorted(needed - coding.coded):
        yield (
            f"Not coded, so not observed: {', '.join(uncoded)}. If the events do cover these, declare it in "
            f"visit.yaml: coded: [{', '.join(sorted({*coding.coded, *uncoded}))}]"
        )
    # Lines that a reader could not understand already have their own notes.
    codes = (unknown_code(event, protocol) for event in coding.events if event.behavior != "unread")
    if unknown := list(dict.fromkeys(filter(None, codes))):
        more = f" and {len(unknown) - _MOST_NAMED} more" if len(unknown) > _MOST_NAMED else ""
        named = ", ".join(unknown[:_MOST_NAMED])
        yield f"Codes that could not be placed: {named}{more}. They never count against the child."
