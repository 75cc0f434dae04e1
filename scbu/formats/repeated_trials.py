"""Finds two codings in one file when no column tells them apart, by its trials being listed again."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from scbu.formats.meanings import Meanings, may_be_response
from scbu.records import Event

_identity = attrgetter("start", "end", "behavior", "target")


def check(events: Sequence[Event], meanings: Meanings) -> None:
    """Raise a `ValueError` if a file's `events`, read by their `meanings`, give the same trials two codings."""
    # Hashes are enough to skip most files, and take no memory to speak of.
    if len(events) - len(set(map(hash, map(_identity, events)))) < 2:
        return
    translated = list(meanings.events(events))
    trials = [event for event in translated if event.behavior == "trial"]
    listings = Counter(map(_identity, trials))
    repeated = [trial for trial in trials if listings[_identity(trial)] > 1]
    if len(set(map(_identity, repeated))) < 2:
        return
    acts = list(filter(may_be_response, translated))
    restarts = sum(after.start < before.start for before, after in pairwise(repeated))
    # More restarts than copies are those of a file in no order.
    is_stacked = 0 < restarts < max(listings.values()) and _starts_again(acts)
    if (is_stacked or _has_two_labels(repeated, acts)) and not _is_copy(trials, repeated, acts):
        raise ValueError(
            f"the trials from {repeated[0].start:g} s on are listed twice, with different rows of the child, so it may "
            "hold two children or two coders. Keep one coding in the file, or add a column 'child' or 'coder' and "
            "name one with --observation. If it is one coding, list each trial once"
        )


def _starts_again(acts: list[Event]) -> bool:
    """Return whether any behaviour's times go back. One pass for looks and another for smiles are one coding."""
    starts = defaultdict(list)
    for act in acts:
        starts[act.behavior].append(act.start)
    return any(own != sorted(own) for own in starts.values())


def _has_two_labels(repeated: list[Event], acts: list[Event]) -> bool:
    """Return whether notes name two children or coders, which still shows after the rows are sorted."""
    labels = {trial.note for trial in repeated if _identity(trial) == _identity(repeated[0])}
    return len(labels & {act.note for act in acts} - {""}) > 1


def _is_copy(trials: list[Event], repeated: list[Event], acts: list[Event]) -> bool:
    first, last = min(repeated, key=_identity), max(repeated, key=_identity)
    # A copy of part of the file may stop in the middle of a trial.
    end = last.end if len(repeated) == len(trials) else last.start
    copies = Counter(_identity(act) for act in acts if first.start < act.start < end)
    return 1 not in copies.values()
