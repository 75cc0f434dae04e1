"""Joins the rows that describe one thing, so that splitting or doubling a row changes nothing."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import attrgetter

from scbu.records import Event, Protocol

UNBROKEN = 0.1
"""Seconds between two rows of one behaviour. Tools leave a frame there, and nobody looks away and back so fast."""
_ONE_BREATH, _LONGEST_CALL = 0.25, 2.0
"""A prompt row continues the last if it follows within the first of these seconds, and begins within the second."""

in_order = attrgetter("start", "end", "actor", "behavior", "target", "detail", "note")
"""A sort key that leaves nothing to the order of a file's rows."""


def joined(events: Iterable[Event], protocol: Protocol) -> list[Event]:
    """Return the events in time order, with one for each trial, prompt and unbroken behaviour.

    Args:
        events: A coding's events, in any order.
        protocol: Names the behaviours. Rows with other codes are left as they are.
    """
    lasting = {*protocol.behaviors, "leave"}
    trials, prompts, others = [], [], []
    alike: defaultdict[tuple[str, str, str], list[Event]] = defaultdict(list)
    for event in _lasting(sorted(events, key=in_order), protocol):
        if event.behavior == "trial":
            trials.append(event)
        elif event.behavior == "prompt":
            prompts.append(event)
        elif event.kind == "unseen" or event.behavior in lasting:
            alike[event.actor, event.behavior, event.target].append(event)
        else:
            others.append(event)
    prompts = _prompts(prompts)
    behaviors = [event for rows in alike.values() for event in _behaviors(rows)]
    return sorted([*_trials(trials, prompts), *prompts, *behaviors, *others], key=in_order)


def _lasting(events: list[Event], protocol: Protocol) -> list[Event]:
    """Lengthen each moment of being out of sight until the child is next seen to do something."""
    moments = [event for event in events if event.start == event.end and event.hides_child]
    if not moments:
        return events
    seen = [event.start for event in events if protocol.is_act(event)]
    seen.append(max(event.end for event in events))
    lasting = {e: replace(e, end=seen[min(bisect_right(seen, e.start), len(seen) - 1)]) for e in moments}
    return [lasting.get(event, event) for event in events]


def _behaviors(rows: Sequence[Event]) -> list[Event]:
    """Join rows of one actor, behaviour and target that overlap or meet, if their details agree."""
    found: list[Event] = []
    latest: dict[str, int] = {}
    for row in rows:
        at = latest.get(row.detail)
        # A row whose onset was not seen continues whatever came before it.
        if row.detail == "held" and found and _meets(found[-1], row):
            at = len(found) - 1
        if at is not None and _meets(found[at], row):
            found[at] = _join(found[at], row)
        else:
            latest[row.detail] = len(found)
            found.append(row)
    return found


def _meets(earlier: Event, later: Event) -> bool:
    return later.start <= earlier.end + UNBROKEN


def _prompts(rows: Sequence[Event]) -> list[Event]:
    """Join prompt rows that meet, but only brief ones, since some labs code each call as lasting until the next."""
    found: list[Event] = []
    for row in rows:
        last = found[-1] if found else None
        if last and row.start <= last.end + _ONE_BREATH and row.start - last.start < _LONGEST_CALL:
            found[-1] = _join(last, row)
        else:
            found.append(row)
    return found


def _trials(rows: Sequence[Event], prompts: Sequence[Event]) -> list[Event]:
    """Join two rows of one instruction that meet, if only one has a prompt. Otherwise the second is a repeat."""
    onsets = [prompt.start for prompt in prompts]

    def is_prompted(row: Event) -> bool:
        return bisect_left(onsets, row.start) < bisect_left(onsets, row.end)

    def continues(last: Event, row: Event) -> bool:
        if (last.target, last.detail) != (row.target, row.detail):
            return False
        meets = 0 <= row.start - last.end <= UNBROKEN
        return last.span == row.span or (meets and is_prompted(last) != is_prompted(row))

    found: list[Event] = []
    for row in rows:
        if found and continues(found[-1], row):
            found[-1] = _join(found[-1], row)
        else:
            found.append(row)
    return found


def _join(earlier: Event, later: Event) -> Event:
    note = earlier.note if later.note in earlier.note else f"{earlier.note} {later.note}".strip()
    return replace(earlier, end=max(earlier.end, later.end), note=note)
