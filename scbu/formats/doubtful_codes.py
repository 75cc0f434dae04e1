"""Finds acts and trials that their coder may not have meant: by a note, by another tier, or by being left empty."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence

from scbu.formats import unknown_columns
from scbu.formats.meanings import Meanings, may_be_response
from scbu.formats.table import spaced
from scbu.records import Event
from scbu.records.event import ACTORS, BLANK
from scbu.util import negations

_BRIEF = ("look", "point", "smile")
"""Crying and chasing may well last a whole trial."""
_MOST_OF_A_TRIAL = 0.8
"""The share of its trial from which an empty annotation is taken to fill it."""
_LONGEST_VERDICT = 60
"""Characters. A longer note is a description, and no verdict on its row."""


def check(events: Sequence[Event], meanings: Meanings) -> None:
    """Raise a `ValueError` if a file's `events`, read by their `meanings`, hold one that may not count."""
    _check_notes(events, meanings)
    tiers = defaultdict(list)
    for event in events:
        tiers[event.actor].append(event)
    for tier, own in tiers.items():
        codes = {event.behavior for event in own}
        if tier.lower() not in ACTORS:
            _check_verdicts(tier, codes, events, meanings)
        if BLANK in codes and not meanings.knows(tier, BLANK):
            _check_blanks(tier, own, events, meanings)


def _can_be_denied(event: Event) -> bool:
    """Return whether an event's note may withdraw it. That of speech is often what was said, and toddlers say no."""
    return may_be_response(event) and event.behavior != "speak"


def _check_notes(events: Sequence[Event], meanings: Meanings) -> None:
    notes = {event.note for event in events}
    suspect = {note for note in notes if len(note) < _LONGEST_VERDICT and negations.may_rule_out(note)}
    for event in meanings.events([event for event in events if event.note in suspect]):
        if negations.withdraws(event.note):
            is_ruled_out = _can_be_denied(event) or event.behavior == "trial"
        else:
            is_ruled_out = _can_be_denied(event) and negations.denies(event.note, event.behavior)
        if is_ruled_out:
            raise ValueError(
                f"the '{event.behavior}' at {event.start:g} s has the note '{event.note}', and would still count. "
                "Delete the rows that did not happen or do not count. If this one counts, reword its note"
            )


def _check_verdicts(tier: str, codes: set[str], events: Sequence[Event], meanings: Meanings) -> None:
    """Refuse a tier whose values may withdraw acts.

    A reference annotation has its parent's times, also in an export that no longer says what it refers to.
    """
    names = re.findall(r"[^\W_]+", spaced(tier))
    verdicts = {code for code in codes - {BLANK} if _is_verdict(names, code)}
    if not verdicts:
        return
    marks = [event for event in events if event.actor == tier and event.behavior in verdicts]
    # The map may give the value a meaning of its own, such as `hidden`.
    at = {mark.span: mark for mark in marks if not any(each.actor in ACTORS for each in meanings.events([mark]))}
    for parent in meanings.events([event for event in events if event.span in at and event.actor != tier]):
        code = at[parent.span].behavior
        # A trial without a response still counts.
        is_set_aside = negations.withdraws(code) or not any(map(unknown_columns.names_an_outcome, names))
        if _can_be_denied(parent) or (parent.behavior == "trial" and is_set_aside):
            raise ValueError(
                f"the tier '{tier}' says '{code[:40]}' of the '{parent.behavior}' at {parent.start:g} s, which would "
                "still count. Delete the annotations that do not count. If all count, delete that tier"
            )


def _is_verdict(names: list[str], code: str) -> bool:
    return negations.withdraws(code) or any(unknown_columns.heading_rules_out(name, {code}) for name in names)


def _check_blanks(tier: str, own: list[Event], events: Sequence[Event], meanings: Meanings) -> None:
    empty = meanings.events([event for event in own if event.behavior == BLANK and not event.target])
    blanks = [event for event in empty if may_be_response(event) and event.behavior in _BRIEF]
    if not blanks:
        return
    behavior = blanks[0].behavior
    # Beside targets, an empty annotation is an act without one. Beside ticks, it is one that was not ticked.
    ticks = {event.behavior for event in own if unknown_columns.is_flag(event.behavior) or event.behavior == behavior}
    if ticks:
        evidence = f"stand beside others that say '{min(ticks)}'"
    elif _fill_trials(blanks, [event for event in meanings.events(events) if event.behavior == "trial"]):
        evidence = "span whole trials"
    else:
        return
    raise ValueError(
        f"the empty annotations on the tier '{tier}' {evidence}, so each may be a '{behavior}' or a place that was "
        f"never filled in. Delete them, or say which in a code map: '{tier} / {BLANK}: {behavior}' or 'ignore'"
    )


def _fill_trials(blanks: list[Event], trials: list[Event]) -> bool:
    spans, filled = sorted(trial.span for trial in trials), set()
    for blank in blanks:
        begun = bisect(spans, ((blank.start + blank.end) / 2,))
        if begun:
            start, end = spans[begun - 1]
            shared = min(blank.end, end) - max(blank.start, start)
            if shared >= _MOST_OF_A_TRIAL * (end - start):
                filled.add(start)
    return len(filled) > 1
