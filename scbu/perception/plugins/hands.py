"""Raised hands, their gestures, and where a finger points."""

from math import atan2, degrees

import numpy as np
import polars as pl

from scbu.perception.landmarks import ELBOWS, WRISTS, keypoints_of, raising_level
from scbu.perception.nets import Detector, Net, Region
from scbu.perception.plugin import Frame, FramePlugin, Image, Points, Row

_PALMS = Detector("palm_detection/palm_detection_lite.tflite", 192, {8: 2, 16: 6}, low=0)
_HAND = Net("hand_landmark/hand_landmark_full.tflite")

_WRIST = 0
# From the index finger to the little one.
_KNUCKLES, _JOINTS, _TIPS = [5, 9, 13, 17], [6, 10, 14, 18], [8, 12, 16, 20]
_STRAIGHT, _CURLED, _STANDS_OUT = 1.1, 0.9, 0.35
"""A fingertip's distance from the wrist, over its middle joint's."""
_GESTURES = ("point", "open", "fist", "grasp")
_CLOSE_UP_EVERY = 0.5
_LEVEL_ENOUGH = 0.6
"""The share of a finger's length that must be horizontal for it to have a bearing."""


class Hands(FramePlugin):
    """The hand networks run only where an arm is up, or where no body shows the arms."""

    default = True
    needs = ("keypoints", "head_size", "_track")
    writes = {
        "hand_raised": pl.Boolean,
        "gesture": pl.String,
        "pointing": pl.Boolean,
        "point_yaw": pl.Float64,
        "mouth_covered": pl.Boolean,
    }

    def __init__(self, options: FramePlugin.Options) -> None:
        super().__init__(options)
        self._hands: dict[int, list[Points]] = {}
        self._resting = False
        self._wrists: dict[int, Points] = {}
        self._searched: dict[int, float] = {}

    def see(self, frame: Frame, people: list[Row]) -> None:
        """Measure each person's hands."""
        before, self._hands, self._resting = self._hands, {}, not (self._resting or frame.dense)
        figures = [_Figure(person, frame.image) for person in people]
        for person, figure in zip(people, figures, strict=True):
            # A hand that is not pointing is fitted at every other frame.
            followed = (
                last if self._resting and _gesture(last) != "point" else _fit(frame.image, _following(last))
                for last in before.get(person["_track"], [])
            )
            hands = [hand for hand in followed if hand is not None and figure.concerns(hand)]
            for place in self._places(frame, person["_track"], figure, hands):
                found = _find(frame.image, place)
                at = np.array([place.x, place.y])
                hands += [hand for hand in found if _near(hand, at, 1.5 * figure.size) and not _among(hand, hands)]
            self._hands[person["_track"]] = [hand for hand in hands[:2] if hand[:, 1].mean() < figure.level]
            person |= figure.describe(
                self._hands[person["_track"]], [other for other in figures if other is not figure]
            )

    def _places(self, frame: Frame, track: int, figure: "_Figure", hands: list[Points]) -> list[Region]:
        """Where to look for more hands: at raised wrists, and before a face whose arms are out of view."""
        places, size = [], figure.size
        # The same pose would send the search to the same place.
        if len(hands) < 2 and not np.array_equal(figure.wrists, self._wrists.get(track, ())):
            up = (w for w in figure.wrists if frame.dense or (w[2] > 0.3 and w[1] < figure.level + size / 2))
            places = [Region(w[0], w[1], 4 * size) for w in up if not any(_near(hand, w[:2], size) for hand in hands)]
        self._wrists[track] = figure.wrists
        waited = frame.dense or frame.time - self._searched.get(track, -np.inf) >= _CLOSE_UP_EVERY
        if waited and not (figure.arms_in_view or hands):
            self._searched[track] = frame.time
            places.append(Region(figure.mouth[0], figure.mouth[1] + size / 5, 3 * size))
        return places


class _Figure:
    """One person's head and arms, in pixels."""

    def __init__(self, person: Row, image: Image) -> None:
        height, width = image.shape[:2]
        self.size = person["head_size"] * height
        self.mouth = np.array([person["head_x"] * width, person["head_y"] * height + 0.3 * self.size])
        self.level, self.wrists, self.arms_in_view = self.mouth[1] + 1.7 * self.size, np.empty((0, 3)), False
        if (body := keypoints_of(person, image)) is not None:
            self.level, self.wrists = raising_level(body, self.size), body[WRISTS]
            self.arms_in_view = bool(((body[ELBOWS, :2] >= 0) & (body[ELBOWS, :2] <= (width, height))).all())

    def concerns(self, hand: Points) -> bool:
        """Whether a hand is worth following: it is theirs, or before their face."""
        return self._reach(hand) < 2 * self.size or _touches(hand, self.mouth, 3 * self.size)

    def _reach(self, hand: Points) -> float:
        """How far a hand is from the nearer of their wrists that can be seen."""
        seen = self.wrists[self.wrists[:, 2] > 0.3, :2]
        return float(np.linalg.norm(seen - hand[_WRIST, :2], axis=1).min(initial=np.inf))

    def describe(self, hands: list[Points], others: list["_Figure"]) -> Row:
        """Anyone's hand can cover the mouth. One is theirs only if it is by their wrist, and by nobody else's more."""
        found: Row = {"mouth_covered": any(_touches(hand, self.mouth, self.size) for hand in hands)}
        raised = [h for h in hands if self._reach(h) < min([2 * self.size, *(other._reach(h) for other in others)])]
        if self.arms_in_view:
            # An arm that is up with no hand to be made out may be pointing.
            unread = sum(wrist[2] > 0.5 and wrist[1] < self.level - self.size / 2 for wrist in self.wrists) > len(
                raised
            )
            found |= {"hand_raised": bool(unread), "pointing": None if unread else False}
        if raised:
            gesture, hand = min(((_gesture(hand), hand) for hand in raised), key=lambda pair: _GESTURES.index(pair[0]))
            found |= {"hand_raised": True, "gesture": gesture}
            # A finger on the lips points at nothing.
            if gesture == "point" and not _touches(hand, self.mouth, self.size):
                found |= {"pointing": True, "point_yaw": _bearing(hand)}
        return found


def _touches(hand: Points, at: Points, size: float) -> bool:
    return bool(np.linalg.norm(hand[:, :2] - at, axis=1).min() < 0.2 * size)


def _near(hand: Points, at: Points, reach: float) -> bool:
    return bool(np.linalg.norm(hand[_WRIST, :2] - at) < reach)


def _among(hand: Points, others: list[Points]) -> bool:
    return any(
        np.linalg.norm((hand - other).mean(axis=0)[:2]) < np.ptp(hand[:, :2], axis=0).max() / 3 for other in others
    )


def _find(image: Image, around: Region) -> list[Points]:
    hands = []
    for palm in _PALMS.find(image, around)[:2]:
        upward = palm.keypoints[2] - palm.keypoints[0]
        upward /= np.linalg.norm(upward) + 1e-9
        centre = palm.centre + upward * palm.side / 2
        if (hand := _fit(image, Region.upright(centre, centre + upward * palm.side / 2, 2.6))) is not None:
            hands.append(hand)
    return hands


def _following(hand: Points) -> Region:
    low, high = hand[:, :2].min(axis=0), hand[:, :2].max(axis=0)
    upward = hand[_KNUCKLES[:3], :2].mean(axis=0) - hand[_WRIST, :2]
    radius = np.linalg.norm(high - low) / 2
    return Region.upright((low + high) / 2, (low + high) / 2 + upward / (np.linalg.norm(upward) + 1e-9) * radius, 1.5)


def _fit(image: Image, region: Region, again: bool = True) -> Points | None:
    """The hand in a region. One that lay off its middle is fitted again, or its fingers come out wrong."""
    points, presence = _HAND.run(region.crop(image, 224))
    if presence[0] < 0.5:
        return None
    better = _following(hand := region.place(points.reshape(-1, 3), 224))
    off = np.hypot(better.x - region.x, better.y - region.y) + abs(better.side - region.side) / 2
    return _fit(image, better, again=False) if again and off > 0.2 * region.side else hand


def _gesture(hand: Points) -> str:
    reach = np.linalg.norm(hand[_TIPS] - hand[_WRIST], axis=1) / np.linalg.norm(hand[_JOINTS] - hand[_WRIST], axis=1)
    if reach[0] > max(1, reach[1:].mean() + _STANDS_OUT, reach[1] + _STANDS_OUT / 2):
        return "point"
    return "open" if (reach > _STRAIGHT).all() else "fist" if (reach < _CURLED).all() else "grasp"


def _bearing(hand: Points) -> float | None:
    across, _, away = finger = hand[_TIPS[0]] - hand[_KNUCKLES[0]]
    return degrees(atan2(across, -away)) if np.hypot(across, away) > _LEVEL_ENOUGH * np.linalg.norm(finger) else None
