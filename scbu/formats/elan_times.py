"""ELAN's time slots, some of which have no time."""

from collections.abc import Sequence
from itertools import pairwise
from xml.etree.ElementTree import Element


class Slots:
    """Each slot's milliseconds. Untimed ones are spread evenly between the timed ones around them."""

    def __init__(self, root: Element) -> None:
        slots = list(root.iter("TIME_SLOT"))
        given = {slot.attrib["TIME_SLOT_ID"]: slot.get("TIME_VALUE") for slot in slots}
        if any(given[slot.attrib["TIME_SLOT_ID"]] != slot.get("TIME_VALUE") for slot in slots):
            raise ValueError("not a valid ELAN file: two time slots have one ID, and different times")
        self.times: dict[str, float] = {slot: int(time) for slot, time in given.items() if time}
        self.guessed = len(given) - len(self.times)
        if not self.guessed:
            return
        # A subdivision's slots chain from its parent's start to its end, so parents come first.
        tiers = {tier.get("TIER_ID"): tier for tier in root.iterfind("TIER")}
        for tier in sorted(tiers.values(), key=lambda tier: _depth(tier, tiers)):
            spans = tier.iter("ALIGNABLE_ANNOTATION")
            following = {span.attrib["TIME_SLOT_REF1"]: span.attrib["TIME_SLOT_REF2"] for span in spans}
            for first in [slot for slot in following if slot in self.times]:
                chain = [first, following.pop(first)]
                while chain[-1] not in self.times and chain[-1] in following:
                    chain.append(following.pop(chain[-1]))
                self._spread(chain)
        # What is left has only its place in the order of all slots.
        order = list(given)
        timed = [index for index, slot in enumerate(order) if slot in self.times]
        for before, after in pairwise(timed):
            self._spread(order[before : after + 1])
        for tier in tiers.values():
            for span in tier.iter("ALIGNABLE_ANNOTATION"):
                if not {span.get("TIME_SLOT_REF1"), span.get("TIME_SLOT_REF2")} <= self.times.keys():
                    raise ValueError(
                        f"tier '{tier.get('TIER_ID')}', annotation {span.get('ANNOTATION_ID')} has no time"
                    )

    def _spread(self, chain: Sequence[str]) -> None:
        if chain[-1] in self.times:
            start, end = self.times[chain[0]], self.times[chain[-1]]
            for index, slot in enumerate(chain[1:-1], 1):
                self.times[slot] = start + (end - start) * index / (len(chain) - 1)


def _depth(tier: Element, tiers: dict[str | None, Element]) -> int:
    depth = 0
    while (parent := tiers.get(tier.get("PARENT_REF", ""))) is not None and depth < 100:
        tier, depth = parent, depth + 1
    return depth
