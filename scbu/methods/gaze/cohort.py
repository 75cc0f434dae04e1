"""From `cohort.csv` to children, each with their recordings' filtered frames."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scbu.methods.gaze import areas
from scbu.methods.gaze.reading import (
    CROWDED,
    SIMULATED_STIMULUS,
    UNSURE,
    filtered,
    needs_perception,
    read_frames,
    seconds_dropped,
    timed,
)
from scbu.methods.gaze.records import GazeOptions
from scbu.methods.inputs import read_each
from scbu.methods.training.metrics import Floats
from scbu.records import Vote
from scbu.records.cohort import SIMULATED, CohortRow, units_of
from scbu.records.event import folded
from scbu.records.notes import Note
from scbu.util.errors import InputError

LABELS: tuple[Vote, Vote] = ("ASD", "TD")
SHORTEST = 1.0
"""Seconds of gaze below which a recording is left out."""


@dataclass(frozen=True)
class GazeRecording:
    """The gaze frames of one row of the cohort."""

    entry: CohortRow
    frames: pl.DataFrame
    source: str
    digest: str
    """A hash of its points, whatever the file is called and whichever of them are kept."""
    simulated: bool
    notes: list[str]

    @cached_property
    def kept(self) -> pl.DataFrame:
        """Return the frames that passed the filter."""
        return self.frames.drop_nulls("area")

    @property
    def seconds(self) -> float:
        """Return how long the kept frames last."""
        return float(self.kept["seconds"].sum())


@dataclass(frozen=True)
class GazeChild:
    """A child with their recordings: the unit that is permuted, resampled and held out.

    Each of a child's recordings weighs the same.
    """

    name: str
    unit: str
    """A name that is the same for children who share a recording."""
    label: Vote
    sex: str | None
    split: Literal["train", "test"] | None
    recordings: list[GazeRecording]

    @cached_property
    def shares(self) -> Floats:
        """Return each area's share of the child's time."""
        return np.asarray(np.mean([areas.shares(each.kept) for each in self.recordings], axis=0))

    @cached_property
    def transitions(self) -> Floats | None:
        """Return each pair of areas' share of the child's moves, or None if the gaze never moved."""
        moved = [pairs for each in self.recordings if (pairs := areas.transitions(each.kept)) is not None]
        return np.mean(moved, axis=0) if moved else None

    @cached_property
    def tracked(self) -> float:
        """Return the share of the time that passed the filter."""
        whole = sum(float((each.frames["seconds"] + each.frames["missing"]).sum()) for each in self.recordings)
        return round(sum(each.seconds for each in self.recordings) / whole, 9)


def read_children(entries: Sequence[CohortRow], options: GazeOptions) -> tuple[list[GazeChild], list[str]]:
    """Read the cohort's `entries` with the `options`, and return the children who have usable gaze, and notes.

    The order of the cohort's rows does not change that of the children.
    """
    recordings = _read_all(entries, options)
    noted = defaultdict[str, list[str]](list)
    for recording in recordings:
        for note in recording.notes:
            noted[note].append(recording.entry.name)
    notes = [f"{listed(names)}: {note}" for note, names in noted.items()]
    if not options.all_stimuli:
        recordings = list(_on_shared_stimuli(recordings, notes))
    by_child = defaultdict[str, list[GazeRecording]](list)
    for recording in recordings:
        if recording.seconds >= SHORTEST - 1e-6:
            by_child[recording.entry.child].append(recording)
    if short := [each for each in recordings if each.seconds < SHORTEST - 1e-6]:
        notes.append(_left_out(short))
    units = units_of((name, each.digest) for name, own in by_child.items() for each in own)
    children = [_child(name, units[name], own) for name, own in by_child.items()]
    if options.shuffle_labels:
        order = np.random.default_rng(options.seed).permutation(len(children))
        children = [replace(child, label=children[other].label) for child, other in zip(children, order, strict=True)]
    return children, notes


def is_asd(children: Sequence[GazeChild]) -> NDArray[np.bool_]:
    """Return whether each of the `children` is in the ASD group."""
    return np.array([child.label == "ASD" for child in children])


def smallest_group(children: Sequence[GazeChild]) -> int:
    """Return the size of the smaller group among the `children`."""
    return min(sum(child.label == label for child in children) for label in LABELS)


def labels_and_units(children: Sequence[GazeChild]) -> tuple[list[int], list[str]]:
    """Return the labels and units of the `children`, from which a split is made."""
    return [int(child.label == "ASD") for child in children], [child.unit for child in children]


def listed(names: Sequence[str]) -> str:
    """Return the first three `names`, and how many more there are."""
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _read_all(entries: Sequence[CohortRow], options: GazeOptions) -> list[GazeRecording]:
    """Read every recording. Videos come last, so that a fault in any other row does not wait for them."""
    quick = read_each(entries, lambda entry: None if needs_perception(entry.path, options) else _read(entry, options))
    recordings = list(filter(None, quick))
    videos = [entry for entry, recording in zip(entries, quick, strict=True) if recording is None]
    if videos:
        recordings += read_each(videos, lambda entry: _read(entry, options))
    return sorted(recordings, key=lambda each: (each.entry.child, each.entry.name))


def _read(entry: CohortRow, options: GazeOptions) -> GazeRecording:
    if entry.observation:
        raise InputError(f"{entry.path}: `scbu gaze` reads no 'observation'; keep one recording in a file")
    frames, source, notes = read_frames(entry.path, options)
    marked = any(Note.of(note).code == SIMULATED.code for note in notes)
    simulated = entry.simulated or marked or SIMULATED_STIMULUS in frames["stimulus"]
    frames = frames.with_columns(pl.col("stimulus").replace(["", SIMULATED_STIMULUS], entry.groups.get("stimulus", "")))
    frames, timing = timed(frames, entry.path)
    digest = hashlib.sha256(frames.select("x", "y").drop_nulls().to_numpy().round(6).tobytes()).hexdigest()[:16]
    return GazeRecording(entry, filtered(frames, options), source, digest, simulated, notes + timing)


def _on_shared_stimuli(recordings: list[GazeRecording], notes: list[str]) -> Iterator[GazeRecording]:
    """Yield the recordings without the stimuli that only one group was shown.

    Those would tell the groups apart whatever the children did.
    """
    asd, td = (
        {name for each in recordings if each.entry.label == label for name in each.frames["stimulus"].unique()}
        for label in LABELS
    )
    # Two spellings of one stimulus would each seem to be one group's.
    both = set(map(folded, asd)) & set(map(folded, td))
    if asd and td and not both:
        raise InputError("no stimulus was shown to both groups; to compare them anyway, give --all-stimuli")
    if unshared := {name for name in asd | td if both and folded(name) not in both}:
        notes.append(f"{len(unshared)} of {len(asd | td)} stimuli were shown to one group only, and are left out.")
    for recording in recordings:
        yield replace(recording, frames=recording.frames.filter(~pl.col("stimulus").is_in(list(unshared))))


def _left_out(short: list[GazeRecording]) -> str:
    seconds, cause = max((time, cause) for cause, time in seconds_dropped(*(r.frames for r in short)).items())
    advice = {CROWDED: "; see --most-faces", UNSURE: "; see --confidence"}.get(cause, "")
    why = f" (mostly {cause}{advice})" if seconds else ""
    names = listed([f"{each.entry.name} ({each.entry.label})" for each in short])
    return f"Left out, with under {SHORTEST:g} s of usable gaze{why}: {names}."


def _child(name: str, unit: str, recordings: list[GazeRecording]) -> GazeChild:
    entries = [each.entry for each in recordings]
    splits, sexes = {entry.split for entry in entries} - {None}, {entry.about.sex for entry in entries} - {None}
    if len(splits) > 1 or len(sexes) > 1:
        raise InputError(f"row {entries[0].row}: the rows of child '{name}' differ in their split or sex")
    return GazeChild(name, unit, entries[0].label, next(iter(sexes), None), next(iter(splits), None), recordings)
