"""Signs of an expression that lie in a face's light and shade, which the mesh does not show."""

from math import atan2

import cv2
import numpy as np

from scbu.perception.people import mesh
from scbu.perception.people.mesh import Mesh
from scbu.perception.plugin import Image, Points
from scbu.perception.video.nets import Region


def teeth(face: Mesh, image: Image) -> tuple[float, float]:
    """Return how much brighter a `face` in `image` is under the upper lip than on the lower, and in the corners."""
    size, span = 48, 1.2
    centre = face.middle(*mesh.MOUTH_CORNERS)
    grey = cv2.GaussianBlur(_patch(face, image, centre, span, size), (0, 0), 0.8)
    grey = grey / (np.median(grey) + 5)
    down = face.down[:2] / np.linalg.norm(face.down[:2]) * size / (span * face.unit)

    def across(*indices: int) -> float:
        level = size / 2 + float((face.middle(*indices) - centre)[:2] @ down)
        return float(cv2.getRectSubPix(grey, (7, 1), (size / 2, level)).mean())

    upper, lower = mesh.INNER_LIPS
    reach = 0.85 * face.width(mesh.MOUTH_CORNERS) * size / (2 * span)
    corners = np.mean([cv2.getRectSubPix(grey, (3, 3), (size / 2 + side * reach, size / 2)) for side in (-1, 1)])
    bright = across(upper, upper, lower)
    return bright - across(lower, mesh.OUTER_LIPS[1]), bright - float(corners)


def fold(face: Mesh, image: Image) -> float:
    """Return how much darker than the cheek the nasolabial fold of a `face` in `image` is."""
    # Stretched so that the mouth's corners always fall in columns 11.5 and 35.5 of row 27.5.
    right = face.line(mesh.MOUTH_CORNERS)[:2] / 24
    down = face.down[:2] * face.unit / 32
    matrix = np.column_stack([right, down, face.middle(*mesh.MOUTH_CORNERS)[:2] - 23.5 * right - 27.5 * down])
    patch = cv2.warpAffine(image, matrix, (48, 44), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    grey = np.log(cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY).astype(np.float32) + 10)
    # Adding the mirror image cancels light from one side.
    grey = (grey + grey[:, ::-1]) / 2
    detail = cv2.GaussianBlur(grey, (0, 0), 0.7) - cv2.GaussianBlur(grey, (0, 0), 3.5)
    detail /= detail[16:40, 8:40].std() + 0.02
    return float(detail[28:32, 7:11].mean() - detail[20:24, 10:15].mean())


def furrows(face: Mesh, image: Image) -> float:
    """Return the depth of the upright lines between the brows of a `face` in `image`, in per cent of its brightness."""
    columns = _patch(face, image, face.middle(*mesh.INNER_BROWS, *mesh.BROW_HEADS), 0.3, 16)[2:12, 2:14].mean(axis=0)
    return float(100 * np.abs(np.diff(np.log(columns + 10), 2)).mean())


def _patch(face: Mesh, image: Image, centre: Points, span: float, size: int) -> Points:
    region = Region(centre[0], centre[1], span * face.unit, atan2(face.right[1], face.right[0]))
    return np.asarray(cv2.cvtColor(region.crop(image, size), cv2.COLOR_RGB2GRAY).astype(np.float32))
