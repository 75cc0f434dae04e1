"""From scored trials to the script."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from scbu.prompts import render
from scbu.prompts.privacy import without_name
from scbu.records import Coding, DomainCount, EmotionSegment, Event, Protocol, Response, Script, Trial, Visit

_SPOKEN_OF = ("look", "point", "smile", "speak", "cry", "chase", "leave")


def write_script(
    visit: Visit, coding: Coding, trials: list[Trial], counts: list[DomainCount], protocol: Protocol
) -> Script:
    """The visit in words. Users' own words are left out of the text, so it can go to any model."""
    name = visit.child.name
    starts = [trial.start for trial in trials]

    def trial_at(time: float) -> int | None:
        number = bisect_right(starts, time)
        return number if number and time < trials[number - 1].end else None

    emotion = [
        EmotionSegment(
            start=event.start,
            end=event.end,
            trial=trial_at((event.start + event.end) / 2),
            description=render("emotion", change=event),
            caption=without_name(event.note, name),
            **event.model_dump(include={"valence_before", "valence_peak", "valence_after"}),
        )
        for event in coding.events
        if (event.actor, event.behavior) == ("child", "emotion")
    ]
    between = Counter(
        event.behavior
        for event in coding.events
        if event.actor == "child" and event.behavior in _SPOKEN_OF and trial_at(event.start) is None
    )
    text = render(
        "script",
        child=visit.child,
        protocol=protocol,
        counts=counts,
        trials=[(trial, _moments(trial, emotion)) for trial in trials],
        between=between,
        changes_between=sum(segment.trial is None for segment in emotion),
        estimated_valence=any(segment.valence_peak is not None for segment in emotion),
    )
    return Script(
        text=text + "\n",
        protocol=protocol,
        child=visit.child,
        context=without_name(visit.context, name),
        trials=[_without_name(trial, name, protocol) for trial in trials],
        counts=counts,
        emotion=emotion,
        notes=[without_name(note, name) for note in coding.notes],
        sources=coding.sources,
    )


def _moments(trial: Trial, emotion: Sequence[EmotionSegment]) -> list[tuple[str, Event | Response | EmotionSegment]]:
    """Everything in a trial, in time order, each with its kind. At a tie, the prompt comes first."""
    moments: list[tuple[str, Event | Response | EmotionSegment]] = [
        *(("prompt", event) for event in trial.other_events if event.behavior == "prompt"),
        *(("event", event) for event in trial.other_events if event.behavior not in ("prompt", "unmeasured")),
        *(("response", response) for response in trial.responses),
        *(("emotion", segment) for segment in emotion if segment.trial == trial.number),
    ]
    return sorted(moments, key=lambda moment: moment[1].start)


def _without_name(trial: Trial, name: str, protocol: Protocol) -> Trial:
    """The trial with the name taken out of whatever the user typed. A child called Bird leaves the bird alone."""
    codes = {*protocol.targets, *_SPOKEN_OF, "child"}

    def redacted(event: Event) -> Event:
        typed = {key: text for key, text in event if isinstance(text, str) and (key == "note" or text not in codes)}
        return event.model_copy(update={key: without_name(text, name) for key, text in typed.items()})

    return trial.model_copy(update={"other_events": list(map(redacted, trial.other_events))}) if name else trial
