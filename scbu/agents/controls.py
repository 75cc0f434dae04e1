"""The fictional controls, and their events under the standard protocol."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args

from scbu.records import Child, Event, Protocol, Record, Vote
from scbu.util.files import read_yaml

Variant = Literal["as written", "sex swapped", "reordered"]
VARIANTS: tuple[Variant, ...] = get_args(Variant)
CONTROLS = Path(__file__).with_suffix(".yaml")

_TRIAL_SECONDS, _BETWEEN_PROMPTS = 30, 5
_FIRST_TRIAL, _BETWEEN_TRIALS = 30, 60


class Control(Record):
    """A fictional child whom a clinician would classify without much hesitation."""

    label: Vote
    about: str
    """A description for the reader. No model is given it."""
    age_months: float
    sex: Literal["male", "female"]
    trials: dict[str, str]
    """Per instruction, what happens in order: `again` (a further prompt), `hidden`, a behaviour aimed at the
    stimulus, or a look at the `adult`, the `hand` or the `toy`."""

    def child(self, variant: Variant) -> Child:
        """Return the child as a visit would describe them, in that `variant`."""
        sex = self.sex
        if variant == "sex swapped":
            sex = "female" if sex == "male" else "male"
        return Child(age_months=self.age_months, sex=sex)

    def events(self, variant: Variant, protocol: Protocol) -> list[Event]:
        """Return the child's events under `protocol`, in that `variant`.

        Latencies are drawn alike for both labels, and stay with their trial in any order.
        """
        order = list(self.trials)
        if variant == "reordered":  # The parent cannot leave until the end.
            order[:-2] = random.Random(self.about).sample(order[:-2], len(order) - 2)
        return [
            event
            for at, code in enumerate(order)
            for event in self._trial(code, _FIRST_TRIAL + _BETWEEN_TRIALS * at, protocol)
        ]

    def _trial(self, code: str, start: float, protocol: Protocol) -> Iterator[Event]:
        chance, stimulus = random.Random(self.about + code), protocol.instructions[code].target
        yield Event(start, start + _TRIAL_SECONDS, "doctor", "trial", code)
        yield Event(start + 1, start + 2, "doctor", "prompt")
        prompted = now = start + 1
        for word in self.trials[code].split():
            if word == "again":
                prompted = now = max(now, prompted + _BETWEEN_PROMPTS)
                yield Event(now, now + 1, "doctor", "prompt")
            elif word == "hidden":
                yield Event(start, start + _TRIAL_SECONDS, "child", "hidden")
            else:
                # A look outlasts the next onset, so that a smile after it is a smile at that person.
                now += chance.randint(3, 8) / 4
                looks = {"look": stimulus, "adult": chance.choice(["doctor", "parent"]), "hand": "hand", "toy": "toy"}
                if word in looks:
                    behavior, target = "look", looks[word]
                else:
                    behavior, target = word, stimulus if word == "point" else ""
                yield Event(now, now + chance.randint(9, 16) / 4, "child", behavior, target)


class _Controls(Record):
    controls: list[Control]


def controls() -> list[Control]:
    """Return the shipped controls, twelve of each label."""
    return read_yaml(CONTROLS, _Controls).controls
