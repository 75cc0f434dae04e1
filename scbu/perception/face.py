"""Head pose and expression, from the geometry of MediaPipe's face mesh."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]

# Mesh indices, as (the image's left, its right) or (upper, lower).
_EYE_CORNERS = (33, 263)
_CHEEKS = (234, 454)
_FOREHEAD_CHIN = (10, 152)
_MOUTH_CORNERS = (61, 291)
_INNER_LIPS = (13, 14)
_INNER_BROWS = (107, 336)
_EYELIDS = ((159, 145), (386, 374))

_MAX_EXPRESSION_YAW = 35.0
"""Further round, half the mouth is hidden and the mesh guesses it."""


def measure_face(mesh: Points) -> dict[str, float]:
    """Yaw and pitch in degrees and, when the face is square enough, smile and valence."""

    def line(pair: tuple[int, int]) -> Points:
        return np.asarray(mesh[pair[1]] - mesh[pair[0]])

    right = line(_EYE_CORNERS) + line(_CHEEKS)
    right /= np.linalg.norm(right)
    down = line(_FOREHEAD_CHIN) - right * (line(_FOREHEAD_CHIN) @ right)
    down /= np.linalg.norm(down)
    forward = np.cross(down, right)
    pose = {
        "yaw": float(np.degrees(np.arctan2(forward[0], -forward[2]))),
        "pitch": float(np.degrees(np.arcsin(-forward[1]))),
    }
    if abs(pose["yaw"]) > _MAX_EXPRESSION_YAW:
        return pose

    # Lengths in the face's own frame, in units of the distance between the outer eye corners.
    unit = np.linalg.norm(line(_EYE_CORNERS))
    width = line(_MOUTH_CORNERS) @ right / unit
    lift = (mesh[list(_INNER_LIPS)].mean(axis=0) - mesh[list(_MOUTH_CORNERS)].mean(axis=0)) @ down / unit
    brow_gap = line(_INNER_BROWS) @ right / unit
    eye_opening = np.mean([line(lids) @ down for lids in _EYELIDS]) / unit

    stretch = float(np.clip(0.7 * (width - 0.53) / 0.2 + 0.3 * (lift + 0.01) / 0.08, 0, 1))
    # Crying stretches the mouth too, but with the brows drawn together and the eyes squeezed shut.
    distress = float(np.interp(brow_gap, (0.305, 0.325), (1, 0)) * np.interp(eye_opening, (0.03, 0.06), (1, 0)))
    intensity = float(np.interp(stretch, (0.25, 1), (0, 1)))
    return pose | {"smile": stretch * (1 - distress), "valence": intensity * (1 - 2 * distress)}
