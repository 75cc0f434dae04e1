"""Sessions cut into clips with and without eye contact, and the clips dealt into folds by child."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from scbu.methods.eye_contact.films import Film, Frames
from scbu.methods.eye_contact.sessions import Session, Truth
from scbu.methods.training import splits
from scbu.records.eye_contact import Recipe
from scbu.util import intervals
from scbu.util.errors import InputError
from scbu.util.intervals import Span

FOLDS = 5


class Clip(NamedTuple):
    """A time that all of a session's views share."""

    session: int
    contact: bool
    views: dict[int, tuple[Film, Frames]]
    """The frames of each view that saw it."""


class Fold(NamedTuple):
    """Numbers of sessions: three fifths, a fifth and a fifth of the children."""

    train: list[int]
    validation: list[int]
    test: list[int]


def spans_of(truth: Truth, longest_other: float | None) -> Iterator[tuple[Span, bool]]:
    """The coded time, cut wherever eye contact begins or ends."""
    yield from ((span, True) for span in truth.contacts)
    for start, end in (gap for span in truth.coded for gap in intervals.gaps(truth.contacts, span)):
        pieces = ceil((end - start) / longest_other) if longest_other else 1
        yield from ((piece, False) for piece in pairwise(np.linspace(start, end, pieces + 1).tolist()))


def cut(sessions: Sequence[Session], recipe: Recipe) -> list[Clip]:
    """The clips of which some view has a frame."""
    clips = []
    for number, session in enumerate(sessions):
        for span, contact in sorted(spans_of(session.truth, recipe.longest_other)):
            ends = np.multiply(span, recipe.sampling.rate) - 1e-6
            views = {
                view: (film, frames)
                for view, film in enumerate(session.films)
                if len(frames := film.frames[slice(*np.searchsorted(film.frames, ends))])
            }
            clips += [Clip(number, contact, views)] if views else []
    return clips


def deal(sessions: Sequence[Session], clips: Sequence[Clip], seed: int) -> list[Fold]:
    """Each child is tested once. Two groups of five or more are spread evenly; otherwise the two kinds of clip are."""
    groups = {session.child: session.label for session in sessions}
    names, sizes = np.unique(list(groups.values()), return_counts=True)
    if len(names) == 2 and sizes.min() >= FOLDS:
        members = [(number, session.label == names[0]) for number, session in enumerate(sessions)]
    else:
        members = [(clip.session, clip.contact) for clip in clips]
    kinds = [{sessions[clip.session].child for clip in clips if clip.contact == contact} for contact in (True, False)]
    if min(map(len, kinds)) < FOLDS:
        raise InputError(
            f"{FOLDS} folds need {FOLDS} children with eye contact and {FOLDS} with other time, "
            f"and there are {len(kinds[0])} and {len(kinds[1])}"
        )
    dealt = splits.folds([label for _, label in members], [sessions[n].child for n, _ in members], FOLDS, seed)
    fifths = [sorted({members[index][0] for index in split.held}) for split in dealt]
    if any(len({clip.contact for clip in clips if clip.session in fifth}) < 2 for fifth in fifths):
        raise InputError("a fifth of the children has no eye contact, or nothing else; more coded children are needed")
    turns = [fifths[turn:] + fifths[:turn] for turn in range(FOLDS)]
    return [Fold(sorted(n for fifth in rest for n in fifth), validation, test) for test, validation, *rest in turns]
