"""A cohort's visits with their coded eye contact, cut into clips and divided into folds by child."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scbu.formats.cohort import read_cohort
from scbu.formats.visit_yaml import beside
from scbu.methods.eye_contact.frame_cache import FrameCache, Frames
from scbu.methods.inputs import read_each
from scbu.methods.training import splits
from scbu.paradigms import coverage
from scbu.perception.audio.alignment import align
from scbu.perception.video.media import describe
from scbu.perception.video.snippets import is_rendered
from scbu.pipeline.visit import LoadedVisit
from scbu.records import ADULTS, Settings
from scbu.records.cohort import CohortRow
from scbu.records.event import MUTUAL_GAZE
from scbu.records.eye_contact import MOST_VIEWS, Adult, Recipe, Sampling
from scbu.records.visit import Recording
from scbu.util import intervals, progress
from scbu.util.errors import InputError
from scbu.util.intervals import Span, shared

FOLDS = 5


@dataclass(frozen=True)
class Truth:
    """One coder's account of a session."""

    contacts: list[Span]
    coded: list[Span]
    """The spans that were coded, in which no coded contact means that there was none."""


@dataclass(frozen=True)
class CodedSession:
    """One row of the cohort: a visit's cached views, and its coded eye contact."""

    child: str
    label: str
    truth: Truth
    second: Truth | None
    frame_caches: list[FrameCache]
    seconds: float
    rendered: bool
    """Its videos are marked as rendered, so they show nobody."""
    synthetic: bool
    """It is rendered, or the cohort calls it simulated."""


def read_sessions(table: Path, sampling: Sampling, adult: Adult) -> list[CodedSession]:
    """Read the sessions in a cohort's `table`, with their eye contact with the `adult`.

    Frames are cached as `sampling` says. Every file is checked before any video is decoded.
    """
    rows = read_cohort(table, ages=False, needs_labels=False)
    opened = read_each(rows, lambda row: (row, *_open(row, table, adult)))
    sessions = []
    owners = dict[str, str]()
    with progress.bar("Computing optical flow", len(opened), "visit") as bar:
        for row, recordings, seconds, truth, second in opened:
            frame_caches = [FrameCache(recording, sampling) for recording in recordings]
            if any(owners.setdefault(frame_cache.key, row.child) != row.child for frame_cache in frame_caches):
                raise InputError(f"{row.path}: one of its videos is also another child's, so no split would be fair")
            rendered = all(is_rendered(recording.video.path) for recording in recordings)
            synthetic = rendered or row.simulated
            label = row.label if row.labelled else ""
            sessions.append(CodedSession(row.child, label, truth, second, frame_caches, seconds, rendered, synthetic))
            bar.update()
    if len({session.synthetic for session in sessions}) > 1:
        raise InputError(f"{table}: mixes synthetic scenes with real recordings, and its figures would be of neither")
    return sessions


def _open(row: CohortRow, table: Path, adult: Adult) -> tuple[list[Recording], float, Truth, Truth | None]:
    loaded = LoadedVisit.open(row.path, {"observation": row.observation})
    if not (loaded.visit.events and 0 < len(loaded.visit.videos) <= MOST_VIEWS):
        raise InputError(f"{row.path}: needs a visit.yaml with 'events:' and from 1 to {MOST_VIEWS} 'videos:'")
    recordings, notes = align([describe(video) for video in loaded.visit.videos])
    for note in notes:
        progress.log.info("%s: %s", row.path, note)
    seconds = max(recording.video.offset + recording.seconds for recording in recordings)
    second = None
    if other := row.groups.get("second coding"):
        shared_settings = Settings(
            codes=loaded.visit.codes, protocol=loaded.visit.protocol, observation=row.observation
        )
        second = _truth(LoadedVisit.open(beside(table, Path(other)), shared_settings), adult, seconds)
    return recordings, seconds, _truth(loaded, adult, seconds), second


def _truth(loaded: LoadedVisit, adult: Adult, seconds: float) -> Truth:
    events = loaded.corrected(loaded.human_coding()).events
    contacts = [event for event in events if event.behavior == MUTUAL_GAZE]
    # A lab's own word for eye contact would otherwise make every contact a clip without any.
    if not contacts and (unknown := coverage.unplaced_note(events, loaded.protocol)):
        raise InputError(f"{loaded.events_file}: has no '{MUTUAL_GAZE}'. {unknown}")
    for event in contacts:
        where = f"{loaded.events_file}: the '{MUTUAL_GAZE}' at {event.start:g} s"
        if event.actor != "child" or event.target not in ADULTS or event.start == event.end:
            raise InputError(f"{where} needs the actor 'child', the target 'doctor' or 'parent', and a length")
        if event.start >= seconds:
            raise InputError(f"{where} is after the videos' end; check the unit of time and the offsets")
    whole = (0.0, seconds)
    trials = [event.span for event in events if event.behavior == "trial"]
    hidden = [event.span for event in events if event.behavior == "hidden"]
    coded = intervals.gaps([*hidden, *intervals.gaps(trials or [whole], whole)], whole)
    return Truth(shared([event.span for event in contacts if event.target == adult], coded), coded)


class Clip(NamedTuple):
    """A span of a session with or without eye contact, in each view that saw it."""

    session: int
    contact: bool
    views: dict[int, tuple[FrameCache, Frames]]
    """The frames of each view that saw it."""


class Fold(NamedTuple):
    """The numbers of the sessions in each part of a fold: three fifths, a fifth and a fifth of the children."""

    train: list[int]
    validation: list[int]
    test: list[int]


def spans_of(truth: Truth, longest_other: float | None) -> Iterator[tuple[Span, bool]]:
    """Yield the coded time of `truth`, cut wherever eye contact begins or ends, and whether each span is contact.

    Time without contact is cut further, into pieces of at most `longest_other` seconds.
    """
    yield from ((span, True) for span in truth.contacts)
    for start, end in (gap for span in truth.coded for gap in intervals.gaps(truth.contacts, span)):
        pieces = ceil((end - start) / longest_other) if longest_other else 1
        yield from ((piece, False) for piece in pairwise(np.linspace(start, end, pieces + 1).tolist()))


def cut_clips(sessions: Sequence[CodedSession], recipe: Recipe) -> list[Clip]:
    """Cut the `sessions` into clips as the `recipe` says, and return those of which some view has a frame."""
    clips = []
    for number, session in enumerate(sessions):
        for span, contact in sorted(spans_of(session.truth, recipe.longest_other)):
            ends = np.multiply(span, recipe.sampling.rate) - 1e-6
            views = {
                view: (frame_cache, frames)
                for view, frame_cache in enumerate(session.frame_caches)
                if len(frames := frame_cache.frames[slice(*np.searchsorted(frame_cache.frames, ends))])
            }
            clips += [Clip(number, contact, views)] if views else []
    return clips


def make_folds(sessions: Sequence[CodedSession], clips: Sequence[Clip], seed: int) -> list[Fold]:
    """Divide the `sessions` into folds at random by `seed`, so that each child is tested once.

    Two groups of five or more are spread evenly; otherwise the two kinds of `clips` are.
    """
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
    index_splits = splits.folds([label for _, label in members], [sessions[n].child for n, _ in members], FOLDS, seed)
    fifths = [sorted({members[index][0] for index in split.held}) for split in index_splits]
    if any(len({clip.contact for clip in clips if clip.session in fifth}) < 2 for fifth in fifths):
        raise InputError("a fifth of the children has no eye contact, or nothing else; more coded children are needed")
    turns = [fifths[turn:] + fifths[:turn] for turn in range(FOLDS)]
    return [Fold(sorted(n for fifth in rest for n in fifth), validation, test) for test, validation, *rest in turns]
