"""Raised hands, their gestures, and where a finger points."""

from math import atan2, degrees

import numpy as np
import polars as pl

from scbu.perception.landmarks import ELBOWS, SHOULDERS, WRISTS, keypoints_of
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
        self._searched: dict[int, float] = {}

    def see(self, frame: Frame, people: list[Row]) -> None:
        """Measure each person's hands."""
        before, self._hands = self._hands, {}
        for person in people:
            self._measure(frame, person, before.get(person["_track"], []))

    def _measure(self, frame: Frame, person: Row, before: list[Points]) -> None:
        image, track = frame.image, person["_track"]
        height, width = image.shape[:2]
        head, size = np.array([person["head_x"] * width, person["head_y"] * height]), person["head_size"] * height
        hands = [hand for last in before if (hand := _fit(image, _following(last))) is not None]
        if (body := keypoints_of(person, image)) is None:
            level, in_view, places = head[1] + 2 * size, False, [head + np.array([0, size / 2])]
            due = frame.time - self._searched.get(track, -np.inf) >= _CLOSE_UP_EVERY
        else:
            # This is clear of a table top, whether the arm is bent or held out.
            level = max(body[SHOULDERS + ELBOWS, 1].mean(), body[SHOULDERS, 1].mean() + size)
            in_view = bool(((body[ELBOWS, :2] >= 0) & (body[ELBOWS, :2] <= (width, height))).all())
            up = [
                wrist[:2] for wrist in body[WRISTS] if frame.dense or (wrist[2] > 0.3 and wrist[1] < level + size / 2)
            ]
            places, due = [at for at in up if not any(_near(hand, at, size) for hand in hands)], True
            hands = [hand for hand in hands if any(_near(hand, wrist[:2], 1.5 * size) for wrist in body[WRISTS])]
        if (due or frame.dense) and not (body is None and hands):
            self._searched[track] = frame.time
            for at in places:
                found = _find(image, Region(at[0], at[1], (3 if body is None else 4) * size))
                hands += [hand for hand in found if _near(hand, at, 1.5 * size) and not _among(hand, hands)]
        raised = self._hands[track] = [hand for hand in hands[:2] if hand[:, 1].mean() < level]

        mouth = head + np.array([0, 0.3 * size])
        person["mouth_covered"] = any(_touches(hand, mouth, size) for hand in raised)
        if in_view and body is not None:
            # An arm that is up with no hand to be made out may be pointing.
            unread = sum(wrist[2] > 0.5 and wrist[1] < level - size / 2 for wrist in body[WRISTS]) > len(raised)
            person |= {"hand_raised": bool(unread), "pointing": None if unread else False}
        if raised:
            gesture, hand = min(((_gesture(hand), hand) for hand in raised), key=lambda pair: _GESTURES.index(pair[0]))
            person |= {"hand_raised": True, "gesture": gesture}
            # A finger on the lips points at nothing.
            if gesture == "point" and not _touches(hand, mouth, size):
                person |= {"pointing": True, "point_yaw": _bearing(hand)}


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
    points, presence = _HAND.run(region.crop(image, 224), 0, 1)
    if presence[0] < 0.5:
        return None
    better = _following(hand := region.place(points.reshape(-1, 3), 224))
    off = np.hypot(better.x - region.x, better.y - region.y) + abs(better.side - region.side) / 2
    return _fit(image, better, again=False) if again and off > 0.1 * region.side else hand


def _gesture(hand: Points) -> str:
    reach = np.linalg.norm(hand[_TIPS] - hand[_WRIST], axis=1) / np.linalg.norm(hand[_JOINTS] - hand[_WRIST], axis=1)
    if reach[0] > max(1, reach[1:].mean() + _STANDS_OUT, reach[1] + _STANDS_OUT / 2):
        return "point"
    return "open" if (reach > _STRAIGHT).all() else "fist" if (reach < _CURLED).all() else "grasp"


def _bearing(hand: Points) -> float | None:
    across, _, away = finger = hand[_TIPS[0]] - hand[_KNUCKLES[0]]
    return degrees(atan2(across, -away)) if np.hypot(across, away) > _LEVEL_ENOUGH * np.linalg.norm(finger) else None
