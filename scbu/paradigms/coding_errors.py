"""Finds the errors that would make a whole coding read as something that it is not."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from scbu.paradigms.responses import TrialEvents
from scbu.records import ADULTS, Event, Protocol, clock
from scbu.util import intervals
from scbu.util.errors import InputError

_SEVERAL_TRIALS = 3
"""Two sources that share fewer trials than this may only overlap where one takes over from the other."""


def check_actors(events: Iterable[Event], protocol: Protocol) -> None:
    """Refuse acts that their actor cannot have done, as when a spreadsheet's actor column was filled down.

    Args:
        events: A person's rows, in the protocol's words.
        protocol: Names the behaviours.
    """
    for event in events:
        at_self = event.actor in ADULTS and event.target == event.actor and event.behavior in ("look", "smile")
        by_room = event.actor == "room" and event.behavior in protocol.needed
        if at_self or by_room:
            aim = f" at the {event.target}" if at_self else ""
            raise InputError(
                f"at {clock(event.start)} the {event.actor} has a '{event.behavior}'{aim}. "
                "Check the actor of this row and of those around it: the child's rows need 'child'"
            )


def check_one_coding(looks: Mapping[str, Sequence[Event]], windows: Sequence[Event]) -> None:
    """Refuse two sources that both code the child's looks, since their union would have every success of either.

    Args:
        looks: The child's looks, by the name of their file or tier. Tiers that divide the targets are one coding.
        windows: The trials.
    """
    for (first, ones), (second, others) in combinations(looks.items(), 2):
        if {*ones} == {*others}:
            continue
        if not {look.target for look in ones} & {look.target for look in others}:
            continue
        shared = _trials_with(ones, windows) & _trials_with(others, windows)
        if len(shared) >= _SEVERAL_TRIALS:
            raise InputError(
                f"{first} and {second} both code the child's looks in {len(shared)} trials, as two coders or two "
                "children would. Keep one, or ignore the other in the code map. `scbu agree` compares two codings"
            )


def _trials_with(events: Sequence[Event], windows: Sequence[Event]) -> set[Event]:
    spans = intervals.merge(event.span for event in events)
    return {window for window in windows if any(intervals.touches(span, [window.span]) for span in spans)}


def never_run(trials: Sequence[TrialEvents]) -> set[Event]:
    """Return the last trials among `trials` if they hold nothing at all, though each trial before has a prompt.

    That is a template of which only the top was filled in. One empty paradigm is not enough, since some have no prompt.
    """
    end = len(trials)
    while end and not trials[end - 1].events:
        end -= 1
    filled, empty = trials[:end], trials[end:]
    if all(trial.prompts for trial in filled) and _counted_domains(filled) > 1 and _counted_domains(empty) > 1:
        return {trial.window for trial in empty}
    return set()


def false_starts(trials: Sequence[TrialEvents]) -> set[Event]:
    """Return those of `trials` that have no prompt and no act, though another of that instruction has a prompt."""
    prompted = {trial.window.target for trial in trials if trial.prompts}
    return {trial.window for trial in trials if trial.window.target in prompted and not (trial.prompts or trial.act)}


def _counted_domains(trials: Sequence[TrialEvents]) -> int:
    return len({trial.paradigm.domain for trial in trials if trial.paradigm.criterion})
