"""When a trial must be left out of the counts."""

from scbu import intervals
from scbu.paradigms.responses import Scene
from scbu.records import ADULTS, CHILD_BEHAVIORS, Event, Protocol

# The paper's children looked for 1.3 to 1.7 s on average, so a longer gap could hide a whole response.
LONGEST_GAP = 1.0
MOST_UNSEEN = 0.2

_BOOKKEEPING = ("hidden", "unmeasured", "emotion", "leave")


def unknown_code(event: Event, protocol: Protocol) -> str | None:
    """What in an event the protocol cannot place, if that could be a response of the child's."""
    if event.behavior in ("trial", "prompt") or event.actor in (*ADULTS, "room"):
        return None
    if event.actor != "child":
        return f"actor '{event.actor}'"
    if event.behavior not in (*CHILD_BEHAVIORS, *_BOOKKEEPING):
        return f"behaviour '{event.behavior}'"
    if event.behavior in ("look", "point", "smile") and event.target and event.target not in protocol.targets:
        return f"target '{event.target}'"
    return None


def doubt_a_success(scene: Scene, coded: frozenset[str], onset: float) -> str | None:
    """Why a miss could not have been seen here. Counting only such successes would flatter every child."""
    return _unmeasured(scene, coded, [], (scene.cue, onset))


def doubt_a_miss(scene: Scene, coded: frozenset[str]) -> str | None:
    """Why the absence of the social act would not mean that the child failed to show it."""
    window = (scene.cue, scene.window.end)
    hidden = [event.span for event in scene.events if event.actor == "child" and event.behavior in ("hidden", "leave")]
    if _hides_too_much(hidden, window):
        return "the child could not be seen"
    if doubt := _unmeasured(scene, coded, hidden, window):
        return doubt
    for event in scene.events:
        if scene.forestalled(event):
            return "the child had done it before the prompt"
        if event.end < scene.cue:
            continue
        if unknown_code(event, scene.protocol):
            return "an event could not be placed"
        if (event.actor, event.behavior, event.target) == ("child", "look", ""):
            return "the target of a look is not known"
    return None


def _unmeasured(
    scene: Scene, coded: frozenset[str], hidden: list[intervals.Span], window: intervals.Span
) -> str | None:
    for behavior in scene.paradigm.needs:
        if behavior not in coded:
            return f"'{behavior}' was not coded"
        spans = [event.span for event in scene.events if (event.behavior, event.target) == ("unmeasured", behavior)]
        if _hides_too_much(hidden + spans, window):
            return f"'{behavior}' could not be measured"
    return None


def _hides_too_much(spans: list[intervals.Span], window: intervals.Span) -> bool:
    lengths = [end - start for start, end in intervals.within(spans, window)]
    return max(lengths, default=0) > LONGEST_GAP or sum(lengths) > MOST_UNSEEN * (window[1] - window[0])
