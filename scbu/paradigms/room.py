"""Where things are, as seen from the child's seat."""

from scbu.records import ADULTS, Protocol, Visit
from scbu.util.errors import InputError

Directions = dict[str, float | None]
"""Targets and their directions, with the trial's stimulus first."""


class Room:
    """The room's layout in `protocol`, as one `visit` changes it."""

    def __init__(self, visit: Visit, protocol: Protocol) -> None:
        self.protocol = protocol
        self._given = {key.lower(): direction for key, direction in visit.room.items()}
        for key in self._given:
            instruction, _, target = key.rpartition(".")
            if target not in protocol.targets or (instruction and instruction.upper() not in protocol.instructions):
                raise InputError(f"room: '{key}' is not a target, such as 'flower', or 'P2.doctor'")

    def directions(self, label: str, seen: Directions) -> Directions:
        """Return the directions of an instruction's stimulus, the adults, and whatever else its responses name.

        Args:
            label: The instruction's code.
            seen: Where the adults were seen. This outranks the protocol's usual seats, and fills any that is unknown.
        """
        instruction = self.protocol.instructions[label]
        rules = self.protocol.paradigms[instruction.paradigm].responses
        named = [name for rule in rules for name in sorted(rule.at or ()) if name in self.protocol.targets]
        # An instruction's seating outranks the usual seats, also those in visit.yaml.
        usual = {**self.protocol.room, **seen, **self._given, **instruction.room}
        usual |= {adult: angle for adult, angle in seen.items() if usual[adult] is None}
        targets = (instruction.target, *ADULTS, *named)
        return {target: self._given.get(f"{label.lower()}.{target}", usual.get(target)) for target in targets}


def apart(angle: float, direction: float) -> float:
    """Return the degrees between `angle` and `direction`."""
    return abs((angle - direction + 180) % 360 - 180)
