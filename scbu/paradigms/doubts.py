"""When a trial must be left out of the counts."""

from scbu import intervals
from scbu.paradigms.codes import unplaced
from scbu.paradigms.responses import Scene
from scbu.records.trial import UNPLACED

# The paper's children looked for 1.3 to 1.7 s on average, so a longer gap could hide a whole response.
LONGEST_GAP = 1.0
MOST_UNSEEN = 0.2

OUT_OF_SIGHT = {("child", "hidden"), ("room", "hidden"), ("child", "leave")}


def doubt_a_success(scene: Scene, coded: frozenset[str], onset: float) -> str | None:
    """Why a miss could not have been seen here. Counting only such successes would flatter every child."""
    others = [event for event in scene.events if event.actor != "child" and scene.cue < event.start <= onset]
    # The trial may be marked as void, and an adult's unknown code may be a second call.
    counts_calls = any(rule.first_prompt for rule in scene.paradigm.responses)
    if any(unplaced(event, scene.protocol) for event in [scene.window, *(others if counts_calls else [])]):
        return UNPLACED
    return _unmeasured(scene, coded, [], [(scene.cue, onset)])


def doubt_a_miss(scene: Scene, coded: frozenset[str]) -> str | None:
    """Why the absence of the social act would not mean that the child failed to show it."""
    chances = scene.chances
    hidden = [event.span for event in scene.events if (event.actor, event.behavior) in OUT_OF_SIGHT]
    # A moment of being hidden says when it began, and not how long it lasted.
    if _hides_too_much(hidden, chances) or any(start == end for start, end in hidden):
        return "the child could not be seen"
    if _hides_too_much([(scene.window.end, chances[-1][1])], chances):
        return "the trial ended before its response window"
    if doubt := _unmeasured(scene, coded, hidden, chances):
        return doubt
    aimed = {"look", *(rule.behavior for rule in scene.paradigm.responses if rule.level == "full" and rule.at)}
    for event in (scene.window, *scene.events):
        if scene.forestalled(event):
            return "the child had done it before the prompt"
        # Anyone's unknown code may be the response, or the real first prompt.
        if unplaced(event, scene.protocol):
            return UNPLACED
        if event.actor == "child" and event.behavior in aimed and not event.target and event.end >= scene.cue:
            return f"the target of a {event.behavior} is not known"
    return None


def _unmeasured(
    scene: Scene, coded: frozenset[str], hidden: list[intervals.Span], chances: list[intervals.Span]
) -> str | None:
    for behavior in scene.paradigm.needed:
        if behavior not in coded:
            return f"'{behavior}' was not coded"
        spans = [event.span for event in scene.events if (event.behavior, event.target) == ("unmeasured", behavior)]
        if _hides_too_much(hidden + spans, chances):
            return f"'{behavior}' could not be measured"
    return None


def _hides_too_much(spans: list[intervals.Span], chances: list[intervals.Span]) -> bool:
    lengths = [end - start for chance in chances for start, end in intervals.within(spans, chance)]
    return max(lengths, default=0) > LONGEST_GAP or sum(lengths) > MOST_UNSEEN * intervals.length(chances)
