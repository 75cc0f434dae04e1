"""From events to trials: outcomes, latencies and durations."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from scbu.errors import InputError
from scbu.paradigms.doubts import doubt_a_miss, doubt_a_success
from scbu.paradigms.responses import Scene
from scbu.records import Coding, DomainCount, Event, Protocol, Trial, clock
from scbu.records.event import LONGEST_TRIAL, PROPOSED, TRANSLATED

MAX_TRIALS = 2000
MAX_EVENTS_PER_TRIAL = 2000
MAX_EVENTS_IN_TRIALS = 200_000
"""An event counts once for each trial that it touches."""


def trial_windows(events: Sequence[Event], protocol: Protocol) -> list[Event]:
    """The `trial` events in time order, checked against the protocol."""
    windows = sorted((event for event in events if event.behavior == "trial"), key=lambda event: event.span)
    if len(windows) > MAX_TRIALS:
        raise InputError(f"more than the limit of {MAX_TRIALS} trials")
    for window in windows:
        if window.target not in protocol.instructions:
            raise InputError(
                f"the trial at {clock(window.start)} has {window.target[:40]!r} as its target, "
                f"which is not an instruction of the protocol ({', '.join(protocol.instructions)}). "
                "Name your own protocol, or map the code"
            )
        if window.start == window.end:
            raise InputError(f"the trial at {clock(window.start)} has no length")
        if window.end - window.start > LONGEST_TRIAL:
            raise InputError(f"the trial at {clock(window.start)} is over 30 minutes long")
    for earlier, later in pairwise(windows):
        if later.start < earlier.end:
            raise InputError(f"the trials at {clock(earlier.start)} and {clock(later.start)} overlap")
    return windows


def score_trials(coding: Coding, protocol: Protocol) -> list[Trial]:
    """Each trial's outcome. What was not seen never becomes `no_response`."""
    windows = trial_windows(coding.events, protocol)
    _check_clock(coding.events, windows, protocol)
    starts = [window.start for window in windows]
    touching: list[list[Event]] = [[] for _ in windows]
    total = 0
    for event in coding.events:
        if event.behavior in ("trial", "emotion", "coded", TRANSLATED):
            continue
        first = max(bisect_right(starts, event.start) - 1, 0)
        for index in range(first, bisect_right(starts, event.end)):
            if windows[index].start <= event.start < windows[index].end or event.start < starts[index] < event.end:
                touching[index].append(event)
                total += 1
            if len(touching[index]) > MAX_EVENTS_PER_TRIAL:
                raise InputError(f"the trial at {clock(starts[index])} has more than {MAX_EVENTS_PER_TRIAL} events")
        if total > MAX_EVENTS_IN_TRIALS:
            raise InputError(f"more than the limit of {MAX_EVENTS_IN_TRIALS:,} events within trials")
    return [
        _score(number, window, events, coding.coded, protocol)
        for number, (window, events) in enumerate(zip(windows, touching, strict=True), 1)
    ]


def _check_clock(events: Sequence[Event], windows: Sequence[Event], protocol: Protocol) -> None:
    """A coding in another unit than its trials would miss every one of them."""
    first = next((e.start for e in events if e.actor == "child" and e.behavior in protocol.behaviors), 0)
    if windows and first > max(20 * windows[-1].end, 1000):
        raise InputError(
            f"the child's first event is at {first:g} s, and the trials end at {windows[-1].end:g} s; "
            "its times look like milliseconds"
        )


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


def _score(number: int, window: Event, events: list[Event], coded: frozenset[str], protocol: Protocol) -> Trial:
    instruction = protocol.instructions[window.target]
    # So that the order of a file's rows makes no difference.
    events = sorted(events, key=attrgetter("start", "end", "actor", "behavior", "target", "detail", "note"))
    scene = Scene(window, events, protocol)
    found = scene.responses()
    responses = sorted(found.values(), key=lambda response: response.start)
    onset = next((response.start for response in responses if response.level == "full"), None)
    shown = onset is not None
    doubt = doubt_a_miss(scene, coded) if onset is None else doubt_a_success(scene, coded, onset)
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
        proposed=window.detail == PROPOSED,
        cue=scene.cue,
        prompts_given=len(scene.prompts),
        prompts_needed=max(bisect_right(scene.prompts, responses[0].start), 1) if responses else None,
        latency=responses[0].latency if responses else None,
        responses=responses,
        other_events=[event for event in events if event not in found],
    )
