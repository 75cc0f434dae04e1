"""Hand raising and pointing, from MediaPipe's body and hand landmarks."""

from collections.abc import Sequence

import numpy as np

from scbu.perception.face import Points

_SHOULDERS, _ELBOWS = [11, 12], [13, 14]
_WRIST = 0
# Each finger's middle joint and tip, from index to little finger.
_JOINTS, _TIPS = [6, 10, 14, 18], [8, 12, 16, 20]
_STRAIGHT, _CURLED = 1.15, 0.82


def measure_arms(body: Points, hands: Sequence[Points], width: int, height: int) -> dict[str, bool]:
    """Whether a hand is raised, and whether a raised hand points. Empty if a raised hand might be out of frame."""
    # Above the midpoint of shoulders and elbows is clear of a table top, whether the arm is bent or held out.
    level = max(body[_SHOULDERS + _ELBOWS, 1].mean(), body[_SHOULDERS, 1].mean() + 0.6 * _shoulder_width(body))
    raised = [hand for hand in hands if hand[:, 1].mean() < level]
    pointing = any(_points(hand) for hand in raised)
    elbows = body[_ELBOWS, :2]
    in_frame = bool(((elbows >= 0) & (elbows <= (width, height))).all())
    measured = {"hand_raised": bool(raised)} if raised or in_frame else {}
    return measured | ({"pointing": pointing} if pointing or in_frame else {})


def _shoulder_width(body: Points) -> float:
    return float(np.linalg.norm(np.diff(body[_SHOULDERS, :2], axis=0)))


def _points(hand: Points) -> bool:
    reach = np.linalg.norm(hand[_TIPS] - hand[_WRIST], axis=1) / np.linalg.norm(hand[_JOINTS] - hand[_WRIST], axis=1)
    return bool(reach[0] > _STRAIGHT and (reach[1:] < _CURLED).all())
