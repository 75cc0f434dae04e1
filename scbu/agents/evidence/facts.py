"""What the trials say, in the terms that claims use."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from scbu.records import Script, Trial

Test = Callable[[Trial], bool]

_MOST_SHOWN = 16
_OUTCOMES: dict[str, Test] = {
    "full": lambda trial: trial.level == "full",
    "partial": lambda trial: trial.level == "partial",
    "none": lambda trial: trial.outcome == "no_response",
    "missed": lambda trial: trial.act is False,
    "responded": lambda trial: trial.outcome == "responded",
    "unobserved": lambda trial: trial.act is None,
}


class Finding(NamedTuple):
    """One checked part of a claim."""

    true: bool
    trials: Sequence[int]
    correction: str
    """What to tell the member if it is false. It is written from codes, and never from the member's words."""


def did_in(did: str, targets: Sequence[str] = ()) -> list[Test]:
    """The readings of "the child did this in a trial": for a behaviour, as a response or at any time."""
    if did in _OUTCOMES:
        return [_OUTCOMES[did]]

    def as_response(trial: Trial) -> bool:
        return any(r.behavior == did and (not targets or r.target in targets) for r in trial.responses)

    def at_any_time(trial: Trial) -> bool:
        others = (event for event in trial.other_events if (event.actor, event.behavior) == ("child", did))
        return as_response(trial) or any(
            # Staying with the toy is a look too, but never what "looked" alone means.
            event.target in targets if targets else event.target != "toy"
            for event in others
        )

    return [as_response, at_any_time]


def shown_in(trials: Sequence[Trial]) -> str:
    """The trials' outcomes, in a sentence."""

    def outcome(trial: Trial) -> str:
        if trial.outcome != "responded":
            return trial.outcome.replace("_", " ")
        return f"{trial.level} ({', '.join(dict.fromkeys(response.description for response in trial.responses))})"

    listed = "; ".join(f"{trial.number}, {outcome(trial)}" for trial in trials[:_MOST_SHOWN])
    return f"Trial {listed}{'; and more' if len(trials) > _MOST_SHOWN else ''}."


def unknown_trials(numbers: Sequence[int | str], script: Script) -> Iterator[Finding]:
    """A finding against any number or instruction that is no trial of this visit."""
    for number in numbers:
        if isinstance(number, str) or not 1 <= number <= len(script.trials):
            yield Finding(False, [], f"This visit has {len(script.trials)} trials, and no trial {number}.")
