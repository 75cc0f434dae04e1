"""From events to trials: outcomes, latencies and durations."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from scbu import intervals
from scbu.errors import InputError
from scbu.paradigms.responses import Scene
from scbu.records import ADULTS, CHILD_BEHAVIORS, Coding, DomainCount, Event, Protocol, Trial, clock

# The paper's children looked for 1.3 to 1.7 s on average, so a longer gap could hide a whole response.
LONGEST_GAP = 1.0
MOST_UNSEEN = 0.2
MAX_TRIALS = 2000
MAX_EVENTS_PER_TRIAL = 2000

_BOOKKEEPING = ("hidden", "unmeasured", "emotion", "leave")
_AIMED = ("look", "point")


def trial_windows(events: Sequence[Event], protocol: Protocol) -> list[Event]:
    """The `trial` events in time order, checked against the protocol."""
    windows = sorted((event for event in events if event.behavior == "trial"), key=lambda event: event.span)
    if len(windows) > MAX_TRIALS:
        raise InputError(f"more than the limit of {MAX_TRIALS} trials")
    for window in windows:
        if window.target not in protocol.instructions:
            first, *_, last = protocol.instructions
            raise InputError(
                f"the trial at {clock(window.start)} has '{window.target}' as its target, "
                f"which is not an instruction ({first} to {last})"
            )
        if window.start == window.end:
            raise InputError(f"the trial at {clock(window.start)} has no length")
    for earlier, later in pairwise(windows):
        if later.start < earlier.end:
            raise InputError(f"the trials at {clock(earlier.start)} and {clock(later.start)} overlap")
    return windows


def score_trials(coding: Coding, protocol: Protocol) -> list[Trial]:
    """Each trial's outcome. What was not seen never becomes `no_response`."""
    windows = trial_windows(coding.events, protocol)
    starts = [window.start for window in windows]
    touching: list[list[Event]] = [[] for _ in windows]
    for event in coding.events:
        if event.behavior in ("trial", "emotion"):
            continue
        first = max(bisect_right(starts, event.start) - 1, 0)
        for index in range(first, bisect_right(starts, event.end)):
            if windows[index].start <= event.start < windows[index].end or event.start < starts[index] < event.end:
                touching[index].append(event)
    return [
        _score(number, window, events, coding.coded, protocol)
        for number, (window, events) in enumerate(zip(windows, touching, strict=True), 1)
    ]


def count_domains(trials: Sequence[Trial], protocol: Protocol) -> list[DomainCount]:
    """How often each paradigm's social act was shown, among the trials where that could be judged."""
    counts = []
    for code, paradigm in protocol.paradigms.items():
        own = [trial for trial in trials if trial.paradigm == code]
        judged = [trial for trial in own if trial.act is not None]
        counts.append(
            DomainCount(
                domain=paradigm.domain,
                name=paradigm.name,
                act=paradigm.act,
                criterion=paradigm.criterion,
                trials=[trial.number for trial in own],
                judged=len(judged),
                shown=sum(trial.act is True for trial in judged),
                responded=sum(trial.outcome == "responded" for trial in judged),
            )
        )
    return counts


def unknown_code(event: Event, protocol: Protocol) -> str | None:
    """What in an event the protocol cannot place, if that could be a response of the child's."""
    if event.behavior in ("trial", "prompt") or event.actor in (*ADULTS, "room"):
        return None
    if event.actor != "child":
        return f"actor '{event.actor}'"
    if event.behavior not in (*CHILD_BEHAVIORS, *_BOOKKEEPING):
        return f"behaviour '{event.behavior}'"
    if event.behavior in (*_AIMED, "smile") and event.target and event.target not in protocol.targets:
        return f"target '{event.target}'"
    return None


def _score(number: int, window: Event, events: list[Event], coded: frozenset[str], protocol: Protocol) -> Trial:
    if len(events) > MAX_EVENTS_PER_TRIAL:
        raise InputError(f"the trial at {clock(window.start)} has more than {MAX_EVENTS_PER_TRIAL} events")
    instruction = protocol.instructions[window.target]
    scene = Scene(window, events, protocol)
    found = {event: response for event in events if (response := scene.response_to(event))}
    responses = sorted(found.values(), key=lambda response: response.start)
    shown = any(response.level == "full" for response in responses)
    doubt = None if shown else _doubt(scene, coded)
    return Trial(
        number=number,
        instruction=window.target,
        paradigm=instruction.paradigm,
        description=instruction.says,
        start=window.start,
        end=window.end,
        outcome="responded" if responses else "not_observed" if doubt else "no_response",
        level="full" if shown else "partial" if responses else None,
        act=None if doubt else shown,
        doubt=doubt,
        prompts_given=len(scene.prompts),
        prompts_needed=max(bisect_right(scene.prompts, responses[0].start), 1) if responses else None,
        latency=responses[0].latency if responses else None,
        responses=responses,
        other_events=[event for event in events if event not in found],
    )


def _doubt(scene: Scene, coded: frozenset[str]) -> str | None:
    """Why the absence of the social act would not mean that the child failed to show it."""
    if uncoded := [behavior for behavior in scene.paradigm.needs if behavior not in coded]:
        return f"'{uncoded[0]}' was not coded"
    children = [event for event in scene.events if event.actor == "child"]
    unseen = [event.span for event in children if event.behavior in ("hidden", "leave")]
    if _hides_too_much(unseen, scene):
        return "the child could not be seen"
    for behavior in scene.paradigm.needs:
        unseen += [event.span for event in children if (event.behavior, event.target) == ("unmeasured", behavior)]
        if _hides_too_much(unseen, scene):
            return f"'{behavior}' could not be measured"
    for event in scene.events:
        if event.end < scene.cue:
            continue
        if unknown_code(event, scene.protocol):
            return "an event could not be placed"
        if (event.actor, event.behavior, event.target) == ("child", "look", ""):
            return "the target of a look is not known"
        if scene.was_under_way(event):
            return "the child was already doing it at the prompt"
    return None


def _hides_too_much(spans: list[intervals.Span], scene: Scene) -> bool:
    lengths = [end - start for start, end in intervals.within(spans, (scene.cue, scene.window.end))]
    return max(lengths, default=0) > LONGEST_GAP or sum(lengths) > MOST_UNSEEN * (scene.window.end - scene.cue)
