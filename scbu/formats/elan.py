"""Reads ELAN's annotation files (.eaf). An annotation is an event, with its tier as the actor."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from xml.etree import ElementTree

from scbu.formats.document import FIELDS, Document, coded_event, collected
from scbu.formats.source import MAX_ELEMENTS, Source
from scbu.records import CHILD_BEHAVIORS, Event
from scbu.records.notes import Note
from scbu.util.errors import InputError

BEHAVIOR_TIER = "scbu: targets of one behaviour"
ACTOR_TIER = "scbu: codes of one actor"
FIELD_TIER = "scbu: field"
"""The linguistic types of the tiers that SCBU writes."""
EXACT = "length"
"""ELAN has no instants, so on those tiers one millisecond is an instant, unless this field says otherwise."""
FORMAT = ("scbu.format", "1")

_FIELD_NAME = re.compile(rf"(?:^|.*[ _@.:-])({'|'.join((*FIELDS, EXACT))})$|({'|'.join(FIELDS)})[@:].*", re.DOTALL)
_DEEPEST_TIER = 100
"""Parents that are followed from a tier, since a damaged file's may run in a circle."""


@dataclass(slots=True)
class _Annotation:
    tier: "_Tier"
    start: float
    end: float
    codes: list[str]
    named: dict[str, str] = field(default_factory=dict)


class _Tier:
    """How one tier's annotations become events."""

    def __init__(self, element: ElementTree.Element, joined: Collection[str]) -> None:
        self.name = self.actor = element.attrib["TIER_ID"]
        self.behavior = ""
        kind, participant = element.get("LINGUISTIC_TYPE_REF"), element.get("PARTICIPANT", "")
        self.ours = kind in (BEHAVIOR_TIER, ACTOR_TIER)
        bare = re.sub(r" #\d+$", "", self.name)
        if kind == BEHAVIOR_TIER:
            self.actor, _, self.behavior = bare.rpartition(" ")
        elif kind == ACTOR_TIER:
            self.actor = participant
        else:
            self.actor = actor_of(self.name, participant)
        self.field = field_of(self.name, ours=kind == FIELD_TIER)
        self.parent = element.get("PARENT_REF")
        self.joined = self.name.casefold() in joined


class _Slots:
    """Each slot's milliseconds. Untimed ones are spread evenly between the timed ones around them."""

    def __init__(self, root: ElementTree.Element) -> None:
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


def _depth(tier: ElementTree.Element, tiers: dict[str | None, ElementTree.Element]) -> int:
    depth = 0
    while (parent := tiers.get(tier.get("PARENT_REF", ""))) is not None and depth < _DEEPEST_TIER:
        tier, depth = parent, depth + 1
    return depth


_References = dict[str, dict[_Tier, list[ElementTree.Element]]]
"""By the ID that they refer to, and by their tier."""


def actor_of(tier: str, participant: str) -> str:
    """Name a `tier` as an actor. One that is named for a behaviour needs its `participant` too."""
    return f"{tier}@{participant}" if participant and tier.lower() in CHILD_BEHAVIORS else tier


def field_of(tier: str, ours: bool = False) -> str | None:
    """Tell which field of an event a `tier` is named for, if any. Only a tier that is `ours` can give a length."""
    match = _FIELD_NAME.fullmatch(tier.lower().replace("behaviour", "behavior"))
    if match is None or (match[1] == EXACT and not ours):
        return None
    return match[1] or match[2]


def recognises(source: Source) -> bool:
    """Return whether `source` is ELAN's XML."""
    top = source.text[:100_000]
    return top.lstrip().startswith("<") and "<ANNOTATION_DOCUMENT" in top


def read(source: Source) -> Document:
    """Make an event of each annotation in `source`, at its time in the first linked recording."""
    if "<!ENTITY" in source.text:
        raise InputError(f"{source.name}: declares XML entities, which ELAN never does and SCBU does not expand")
    source.check_count(source.text.count("<"), MAX_ELEMENTS, "XML tags")
    try:
        return _document(ElementTree.fromstring(source.text.lstrip()), {name.casefold() for name in source.joined})
    except ElementTree.ParseError as error:
        raise InputError(f"{source.name}: not whole XML; it may be cut off ({error})") from error
    except KeyError as error:
        raise InputError(f"{source.name}: not a valid ELAN file: {error} is missing") from error
    except (ValueError, OverflowError) as error:
        raise InputError(f"{source.name}: {error}") from error


def _document(root: ElementTree.Element, joined: Collection[str]) -> Document:
    tiers = {element: _Tier(element, joined) for element in root.iterfind("TIER")}
    slots = _Slots(root)
    annotations = []
    references: _References = defaultdict(lambda: defaultdict(list))
    for element, tier in tiers.items():
        for aligned in element.iter("ALIGNABLE_ANNOTATION"):
            keys = aligned.attrib
            start, end = slots.times[keys["TIME_SLOT_REF1"]], slots.times[keys["TIME_SLOT_REF2"]]
            annotations.append((keys["ANNOTATION_ID"], _Annotation(tier, start, end, [_value(aligned)])))
        for reference in element.iter("REF_ANNOTATION"):
            references[reference.attrib["ANNOTATION_REF"]][tier].append(reference)
    if len(annotations) < sum(1 for _ in root.iter("ALIGNABLE_ANNOTATION")):
        raise ValueError("not a valid ELAN file: an annotation is on no tier")
    shared = _shared_ids(tiers, references)
    own, subdivided = _resolve(annotations, references, shared)

    origin, notes = _origin(root), []
    if origin:
        text = f"The recording's offset in ELAN ({origin / 1000:g} s) was added to every time."
        notes.append(Note("offset_added", text))
    if guessed := slots.guessed + subdivided:
        text = f"Boundaries that have no time in the file were spread evenly: {guessed:,}."
        notes.append(Note("times_interpolated", text))
    dependent = frozenset(annotation.tier.actor for annotation in own)
    events = collected(_events([*(annotation for _, annotation in annotations), *own], origin))
    return Document("an ELAN file", events, notes=notes, references=dependent)


def _origin(root: ElementTree.Element) -> int:
    """Return the milliseconds from the first recording's start to ELAN's zero, which are 0 in SCBU's own files."""
    if (header := root.find("HEADER")) is None:
        return 0
    if header.get("TIME_UNITS", "milliseconds") != "milliseconds":
        raise ValueError(f"its times are in {header.get('TIME_UNITS')}; save it again with a current ELAN")
    version = header.findtext(f"PROPERTY[@NAME='{FORMAT[0]}']")
    if version not in (None, FORMAT[1]):
        raise ValueError(f"this release reads its own ELAN files of format {FORMAT[1]} only; upgrade SCBU")
    media = header.find("MEDIA_DESCRIPTOR")
    return 0 if version or media is None else int(media.get("TIME_ORIGIN", 0))


def _shared_ids(tiers: dict[ElementTree.Element, _Tier], references: _References) -> set[str]:
    """Return the IDs that several annotations have, as in merged files. A reference must still have one parent."""
    holders = defaultdict(list)
    for element, tier in tiers.items():
        for annotation in element.iterfind("ANNOTATION/*"):
            holders[annotation.attrib["ANNOTATION_ID"]].append(tier.name)
    shared = {key for key, names in holders.items() if len(names) > 1}
    for key in sorted(shared & references.keys()):
        for tier in references[key]:
            if holders[key].count(tier.parent or "") != 1:
                raise ValueError(f"tier '{tier.name}' refers to annotation {key}, and several have that ID")
    return shared


def _resolve(
    aligned: list[tuple[str, _Annotation]], references: _References, shared: set[str]
) -> tuple[list[_Annotation], int]:
    """Return the reference annotations that are events of their own, and how many of their bounds were guessed."""
    own, guessed = [], 0
    waiting = [(key, parent.tier, parent) for key, parent in aligned if key in references]
    for key, holder, parent in waiting:
        children = references.get(key, {})
        for tier in [tier for tier in children if key not in shared or tier.parent == holder.name]:
            elements = children.pop(tier)
            step = (parent.end - parent.start) / len(elements)
            for index, element in enumerate(_in_order(elements)):
                child, value = parent, _value(element)
                if tier.field and len(elements) == 1 and tier.field not in parent.named:
                    parent.named[tier.field] = value
                elif tier.joined:
                    parent.codes.append(value)
                else:
                    child = _Annotation(tier, parent.start + index * step, parent.start + (index + 1) * step, [value])
                    own.append(child)
                    guessed += index > 0
                waiting.append((element.attrib["ANNOTATION_ID"], tier, child))
    for key, children in references.items():
        for tier in children:
            raise ValueError(f"tier '{tier.name}' refers to annotation {key}, which has no time")
    return own, guessed


def _in_order(siblings: list[ElementTree.Element]) -> list[ElementTree.Element]:
    after = {element.get("PREVIOUS_ANNOTATION"): element for element in siblings}
    chain, previous = [], None
    while (element := after.pop(previous, None)) is not None:
        chain.append(element)
        previous = element.get("ANNOTATION_ID")
    return chain if len(chain) == len(siblings) else siblings


def _value(annotation: ElementTree.Element) -> str:
    return (annotation.findtext("ANNOTATION_VALUE") or "").strip()


def _events(annotations: list[_Annotation], origin: int) -> Iterator[Event]:
    for annotation in annotations:
        tier, start, end = annotation.tier, round(annotation.start), round(annotation.end)
        if tier.ours and end == start + 1 and not annotation.named.get(EXACT):
            end = start
        codes = [tier.behavior, *annotation.codes] if tier.behavior else annotation.codes
        try:
            yield coded_event((start + origin) / 1000, (end + origin) / 1000, tier.actor, codes, annotation.named)
        except ValueError as error:
            raise ValueError(f"tier '{tier.name}', the annotation at {start / 1000:g} s: {error}") from error
