"""The response parser: from a behaviour log to events."""

from collections.abc import Iterable, Mapping, Sequence

from scbu import intervals
from scbu.errors import InputError
from scbu.paradigms import looks
from scbu.paradigms.dynamics import find_dynamics
from scbu.paradigms.track import Track
from scbu.records import ADULTS, CHILD_BEHAVIORS, Coding, Event, Protocol, Video, Visit
from scbu.records.log import Log

SMILE = 0.5
GONE = 5.0
"""Seconds for which an adult must stay out of view, in a trial at the door, to have left."""

_COLUMN_OF = {"smile": "smile", "point": "point", "speak": "speaking"}


def parse_log(log: Log, windows: Sequence[Event], visit: Visit, protocol: Protocol, skip: frozenset[str]) -> Coding:
    """Events for the child's behaviours other than those in `skip`, which a person has coded.

    What could not be measured is itself written as events, so that saving them loses nothing.
    """
    room = _room(visit, protocol)
    cameras = _cameras(log, visit)
    child = Track.of(log, "child", cameras)
    recorded = float(log.table["time"].to_numpy().max(initial=0))
    whole = (0.0, max([recorded, *child.ends[-1:].tolist(), *(window.end for window in windows)]))
    wanted = [behavior for behavior in CHILD_BEHAVIORS if behavior not in skip]
    notes = list(log.notes)

    events = find_dynamics(child)
    for behavior, column in _COLUMN_OF.items():
        if behavior in wanted:
            events += _events("child", behavior, child.episodes(child.values[column] >= SMILE))
    measured = {behavior: child.measured(column) for behavior, column in _COLUMN_OF.items()}
    if "look" in wanted:
        found, blind = _looks(child, windows, whole, room, protocol)
        events += found
        aimed = child.measured("heading")
        measured["look"] = [
            span for gap in intervals.gaps((w.span for w in blind), whole) for span in intervals.within(aimed, gap)
        ]
        if blind:
            targets = ", ".join(dict.fromkeys(protocol.instructions[window.target].target for window in blind))
            notes.append(
                f"Looks could not be measured toward: {targets}. Give each direction under 'room:' in visit.yaml."
            )
        if any(not look.target for look in found if any(w.start <= look.start < w.end for w in windows)):
            notes.append("Some head turns have no known target. Give the adults' seats under 'room:' in visit.yaml.")

    # `hidden` voids every behaviour, so it would void a person's coding too.
    hidden = [] if skip else intervals.gaps(child.measured("yaw"), whole)
    events += _events("child", "hidden", hidden)
    for behavior in wanted:
        if behavior in protocol.needed:
            events += _events(
                "child", "unmeasured", intervals.gaps(measured.get(behavior, []) + hidden, whole), behavior
            )

    doors = [window.span for window in windows if protocol.instructions[window.target].target == "door"]
    for role in ADULTS:
        events += _adult_events(role, Track.of(log, role, cameras), doors, recorded)
    source = "machine coding of video (looks are head turns; not tested on children)"
    return Coding(events=events, coded=protocol.needed - skip, notes=notes, sources=[source])


def _events(actor: str, behavior: str, spans: Iterable[intervals.Span], target: str = "") -> list[Event]:
    rounded = ((round(max(start, 0), 3), round(end, 3)) for start, end in spans)
    return [Event(start=a, end=b, actor=actor, behavior=behavior, target=target) for a, b in rounded if a < b]


def _room(visit: Visit, protocol: Protocol) -> dict[str, float | None]:
    room = {key.lower(): direction for key, direction in visit.room.items()}
    for key in room:
        instruction, _, target = key.rpartition(".")
        if target not in protocol.targets or (instruction and instruction.upper() not in protocol.instructions):
            raise InputError(f"room: '{key}' is not a target, such as 'flower', or 'P2.doctor'")
    return room


def _cameras(log: Log, visit: Visit) -> dict[str, Video]:
    """Each view's camera. Perception numbers the views as the visit lists its videos."""
    cameras = {str(number): video for number, video in enumerate(visit.videos, 1)}
    views = log.table["view"].unique().sort().to_list()
    first = "1" if "1" in views or not views else views[0]
    camera = cameras.get("1") or Video.model_validate({"path": "."})
    return cameras | {first: camera.model_copy(update={"direction": camera.direction or 0.0})}


def _looks(
    child: Track,
    windows: Sequence[Event],
    whole: intervals.Span,
    room: Mapping[str, float | None],
    protocol: Protocol,
) -> tuple[list[Event], list[Event]]:
    """The child's looks, and the trials whose stimulus has no known direction."""
    between = intervals.gaps((window.span for window in windows), whole)
    found = [look for gap in between for look in looks.head_turns(child, gap)]
    blind = []
    for window in windows:
        instruction = protocol.instructions[window.target]
        # An instruction's seating outranks the usual seats, also those in visit.yaml.
        usual = {**protocol.seats, **room, **instruction.seats}
        directions = {
            target: room.get(f"{window.target.lower()}.{target}", usual.get(target))
            for target in (instruction.target, *ADULTS, "hand")
        }
        if directions[instruction.target] is None:
            blind.append(window)
            found += looks.head_turns(child, window.span)
        else:
            found += looks.looks_in_trial(child, window.span, directions)
    return found, blind


def _adult_events(role: str, track: Track, doors: list[intervals.Span], recorded: float) -> list[Event]:
    seen = track.measured("yaw")
    absences = intervals.gaps(seen, (seen[0][0], recorded)) if seen else []
    left = [
        (start, end)
        for start, end in absences
        if end - start >= GONE and any(door[0] <= start < door[1] for door in doors)
    ]
    return _events(role, "speak", track.episodes(track.values["speaking"] > 0)) + _events(role, "leave", left)
