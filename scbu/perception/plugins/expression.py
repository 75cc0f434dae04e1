"""Smile, valence and arousal, estimated from landmarks and the look of the mouth. Nothing here is trained."""

from math import atan2

import cv2
import numpy as np
import polars as pl

from scbu.perception import mesh
from scbu.perception.mesh import Mesh
from scbu.perception.nets import Region
from scbu.perception.plugin import Frame, FramePlugin, Image, Row

_MAX_YAW = 35.0
"""Further round, half the mouth is hidden and the mesh guesses it."""
_LEAST_PIXELS = 18
"""Between the eyes' outer corners. On a smaller face the mesh is mostly the network's idea of a face."""
_NOT_SMILING = 0.35
_CUES = {
    "mouth's width against the eyes": (0.56, 0.70),
    "mouth's width against the cheeks": (0.37, 0.46),
    "corners above the lower lip": (0.11, 0.18),
    "corners below the nose": (0.37, 0.33),
    "teeth brighter than the lip": (-0.23, 0.10),
    "teeth brighter than the corners": (-0.04, 0.42),
}
"""Each sign of a smile, with its usual value in a plain face and in a smiling one. All weigh alike."""
_PLAIN, _SMILING = np.array(list(_CUES.values())).T


class Expression(FramePlugin):
    """Neutral, happy or sad, and the numbers behind that."""

    default = True
    needs = ("_landmarks", "yaw", "mouth_covered")
    writes = {
        **dict.fromkeys(("smile", "distress", "valence", "arousal", "mouth_open"), pl.Float64),
        "expression": pl.String,
    }
    estimates = "estimated from facial landmarks"

    def see(self, frame: Frame, people: list[Row]) -> None:
        """Measure each face that is square enough, large enough and not behind a hand."""
        for person in people:
            if person.get("yaw") is not None and abs(person["yaw"]) <= _MAX_YAW and not person.get("mouth_covered"):
                face = Mesh(person)
                if face.unit >= _LEAST_PIXELS:
                    person |= _measure(face, frame.image)


def _measure(face: Mesh, image: Image) -> Row:
    width = face.width(mesh.MOUTH_CORNERS)
    cues = [
        width,
        width / face.width(mesh.CHEEKS),
        face.drop(mesh.MOUTH_CORNERS, mesh.OUTER_LIPS[1:]),
        face.drop(mesh.NOSTRILS, mesh.MOUTH_CORNERS),
        *_teeth(face, image),
    ]
    signs = np.tanh((cues - _PLAIN) / (_SMILING - _PLAIN) - 0.5)
    stretch = float(signs.mean() + 1) / 2
    opening, eyes = face.drop(mesh.INNER_LIPS[:1], mesh.INNER_LIPS[1:]), face.drop(mesh.UPPER_LIDS, mesh.LOWER_LIDS)
    # Crying stretches the mouth too, but with the brows drawn together and the eyes squeezed shut.
    # So does laughing, which lifts the corners far higher.
    drawn, shut = np.interp(face.width(mesh.INNER_BROWS), (0.31, 0.34), (1, 0)), np.interp(eyes, (0.025, 0.05), (1, 0))
    laughing = np.interp(face.drop(mesh.MOUTH_CORNERS, mesh.INNER_LIPS), (0.06, 0.09), (0, 1))
    distress = float(drawn * shut * (1 - laughing))
    smile = stretch - distress * max(stretch - _NOT_SMILING, 0)
    intensity = float(np.interp(stretch, (0.3, 0.9), (0, 1)))
    pulled = float(np.interp(width, (0.55, 0.68), (0, 1)))
    valence = intensity * (1 - distress) - pulled * distress
    alert = np.interp(eyes, (0.02, 0.09, 0.14), (-0.3, 0, 0.3))
    return {
        "smile": smile,
        "distress": pulled * distress,
        "valence": valence,
        "arousal": float(np.clip(0.6 * abs(valence) + 2 * max(opening, 0) + alert * (1 - distress), -1, 1)),
        "mouth_open": opening,
        "expression": "sad" if valence <= -0.3 else "happy" if smile >= 0.5 else "neutral",
    }


def _teeth(face: Mesh, image: Image) -> tuple[float, float]:
    """How much brighter the mouth is just under the upper lip than on the lower lip, and than in its corners."""
    size, span = 48, 1.2
    centre = face.middle(*mesh.MOUTH_CORNERS)
    mouth = Region(centre[0], centre[1], span * face.unit, atan2(face.right[1], face.right[0])).crop(image, size)
    grey = cv2.GaussianBlur(cv2.cvtColor(mouth, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), 0.8)
    grey = grey / (np.median(grey) + 5)
    down = face.down[:2] / np.linalg.norm(face.down[:2]) * size / (span * face.unit)

    def across(*indices: int) -> float:
        level = size / 2 + float((face.middle(*indices) - centre)[:2] @ down)
        return float(cv2.getRectSubPix(grey, (7, 1), (size / 2, level)).mean())

    (upper, lower), reach = mesh.INNER_LIPS, 0.85 * face.width(mesh.MOUTH_CORNERS) * size / (2 * span)
    corners = np.mean([cv2.getRectSubPix(grey, (3, 3), (size / 2 + side * reach, size / 2)) for side in (-1, 1)])
    teeth = across(upper, upper, lower)
    return teeth - across(lower, mesh.OUTER_LIPS[1]), teeth - float(corners)
