"""A made-up free play: where everyone is and looks in each frame, and from that, when eyes meet. Metres; z is up."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from scbu.util import intervals

Vectors = NDArray[np.float64]
FPS = 10
CAMERA_BEARINGS = (50, 125, 230, 305)
"""Degrees around the table, from the child's straight ahead."""
_MEETING = np.cos(np.radians(10))
_WHO_LOOKS = {(True, True): 0.34, (True, False): 0.22, (False, True): 0.26, (False, False): 0.18}
"""Whether the child and the doctor look at the other. A look that is not returned is the hard case."""


@dataclass(frozen=True)
class Avatar:
    """One simulated person, with a row per frame."""

    head: Vectors
    gaze: Vectors
    facing: Vectors
    """The head turns most of the way, and the eyes do the rest."""
    hand: Vectors
    radius: float
    girth: float
    colours: Vectors
    """The colours of skin, hair and clothes."""


@dataclass(frozen=True)
class SimulatedScene:
    """A child and a doctor at a table, and two bystanders who get in the cameras' way."""

    child: Avatar
    doctor: Avatar
    bystanders: list[Avatar]
    cameras: Vectors
    colours: Vectors
    """The colours of wall, floor, table and toy."""

    def contacts(self) -> list[intervals.Span]:
        """Return the spans in which each one's gaze is within 10 degrees of the other's eyes."""
        line = unit(self.doctor.head - self.child.head)
        met = np.minimum((self.child.gaze * line).sum(1), -(self.doctor.gaze * line).sum(1)) >= _MEETING
        frames = np.flatnonzero(met).tolist()
        return intervals.merge((max(frame - 0.5, 0) / FPS, (frame + 0.5) / FPS) for frame in frames)


def unit(vectors: Vectors) -> Vectors:
    """Return the `vectors`, each scaled to a length of 1."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def make_scene(rng: np.random.Generator, seconds: float, sociable: bool) -> SimulatedScene:
    """Return a scene of so many `seconds`, with gaze, positions, colours and cameras drawn from `rng`.

    A child who is not `sociable` meets fewer looks.
    """
    frames = round(seconds * FPS)
    odds = np.array(list(_WHO_LOOKS.values())) * (1 if sociable else 0.6, 1, 1, 1)
    ends = np.cumsum(rng.uniform(1, 2.2, int(seconds) + 1))
    phase = np.searchsorted(ends, np.arange(frames) / FPS)
    looking = np.array(list(_WHO_LOOKS))[rng.choice(len(odds), len(ends), p=odds / odds.sum())][phase]
    heads = [
        np.array(position) + rng.uniform(-1, 1, 3) * (0.06, 0.12, 0.04) + _drift(rng, frames, 0.025, 1)
        for position in ((-0.45, 0, 0.92), (0.45, 0, 1.08))
    ]
    child = _participant(rng, heads[0], heads[1], looking[:, 0], phase, radius=0.15, girth=0.13)
    doctor = _participant(rng, heads[1], heads[0], looking[:, 1], phase, radius=0.16, girth=0.17)
    bearings = np.radians(CAMERA_BEARINGS + rng.uniform(-4, 4, len(CAMERA_BEARINGS)))
    cameras = np.column_stack([2.6 * np.cos(bearings), 2.6 * np.sin(bearings), rng.uniform(1.25, 1.45, len(bearings))])
    bystanders = [_bystander(rng, frames) for _ in range(2)]
    colours = np.vstack([rng.uniform(180, 235, 3), rng.uniform(110, 170, (2, 3)), rng.uniform(0, 255, 3)])
    return SimulatedScene(child, doctor, bystanders, cameras, colours)


def _participant(
    rng: np.random.Generator,
    head: Vectors,
    other: Vectors,
    looking: NDArray[np.bool_],
    phase: NDArray[np.intp],
    radius: float,
    girth: float,
) -> Avatar:
    frames = len(head)
    phases = phase[-1] + 1
    toys = head[0] * (0.45, 1, 0) + (0, 0, 0.55) + rng.uniform(-1, 1, (phases, 3)) * (0.05, 0.2, 0)
    aside = rng.choice([-1, 1], phases) * rng.uniform(1, 3, phases)
    walls = np.column_stack([np.full(phases, other[0, 0]), aside, rng.uniform(0.5, 1.3, phases)])
    playing = (rng.random(phases) < 0.6)[phase] & ~looking
    target = np.where(looking[:, None], other, np.where(playing[:, None], toys[phase], walls[phase]))
    gaze = unit(gaussian_filter1d(unit(target - head), 0.6, axis=0) + _drift(rng, frames, 0.025, 0.3))
    facing = unit(gaussian_filter1d(gaze, 1, axis=0) + 0.15 * unit(other - head) + _drift(rng, frames, 0.05, 1))
    # Hands are busier while their owner watches the toy, which gives the flow something to learn.
    busy = gaussian_filter1d(np.where(playing, 1, 0.2), 1)[:, None]
    hand = toys[0] + busy * _drift(rng, frames, 0.08, 0.2) * (0.5, 1, 0.5)
    return Avatar(head, gaze, facing, hand, radius, girth, _complexion(rng))


def _bystander(rng: np.random.Generator, frames: int) -> Avatar:
    """Return a person who stands for some seconds, then walks on.

    Where they stand has nothing to do with who looks at whom.
    """
    stops = np.cumsum(rng.uniform(3, 7, frames // FPS + 1))
    bearings = np.unwrap(np.radians(rng.choice(CAMERA_BEARINGS, len(stops)) + rng.normal(0, 13, len(stops))))
    angle = gaussian_filter1d(bearings[np.searchsorted(stops, np.arange(frames) / FPS)], 4)
    head = np.column_stack([1.35 * np.cos(angle), 1.35 * np.sin(angle), np.full(frames, rng.uniform(1.55, 1.7))])
    gaze = unit(np.array([0, 0, 1]) - head)
    return Avatar(head, gaze, gaze, head - (0, 0, 0.8), 0.14, 0.2, _complexion(rng))


def _complexion(rng: np.random.Generator) -> Vectors:
    tone = rng.random()
    skin = tone * np.array([250, 215, 185]) + (1 - tone) * np.array([150, 100, 70])
    return np.vstack([skin, rng.uniform(15, 85) * np.array([1, 0.75, 0.5]), rng.uniform(30, 225, 3)])


def _drift(rng: np.random.Generator, frames: int, spread: float, seconds: float) -> Vectors:
    """Return smooth noise in three dimensions."""
    noise = gaussian_filter1d(rng.normal(size=(frames, 3)), seconds * FPS, axis=0)
    return np.asarray(noise * spread / noise.std())
