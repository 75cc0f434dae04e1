"""The points of MediaPipe's face mesh that SCBU measures from."""

import numpy as np

from scbu.perception.plugin import Points, Row

# As (the image's left, its right).
EYE_CORNERS = (33, 263)
INNER_EYES = (133, 362)
UPPER_LIDS = (159, 386)
LOWER_LIDS = (145, 374)
IRISES = (468, 473)
INNER_BROWS = (107, 336)
BROW_HEADS = (55, 285)
CHEEKS = (234, 454)
NOSTRILS = (129, 358)
MOUTH_CORNERS = (61, 291)
UPPER_LIP_SIDES = (81, 311)
# As (upper, lower), on the midline.
FOREHEAD_CHIN = (10, 152)
INNER_LIPS = (13, 14)
OUTER_LIPS = (0, 17)

_EYES = (EYE_CORNERS, INNER_EYES, UPPER_LIDS, LOWER_LIDS, IRISES, INNER_BROWS, BROW_HEADS)
_SIDES = (*_EYES, CHEEKS, NOSTRILS, MOUTH_CORNERS, UPPER_LIP_SIDES)
_MIDLINE = [*FOREHEAD_CHIN, *INNER_LIPS, *OUTER_LIPS]
KEPT = [*(point for pair in _SIDES for point in pair), *_MIDLINE]
"""Only these are cached: the whole mesh would take 200 MB a visit."""
MIRRORED = [*(point for pair in _SIDES for point in reversed(pair)), *_MIDLINE]


class Mesh:
    """One face's kept points, in pixels and in the face's own frame."""

    def __init__(self, person: Row) -> None:
        """Read the mesh from the `_landmarks` in a `person`'s row."""
        self.points: Points = np.full((478, 3), np.nan)
        self.points[KEPT] = np.reshape(person["_landmarks"], (-1, 3))
        right = self.line(EYE_CORNERS) + self.line(CHEEKS)
        self.right = right / np.linalg.norm(right)
        down = self.line(FOREHEAD_CHIN) - self.right * (self.line(FOREHEAD_CHIN) @ self.right)
        self.down = down / np.linalg.norm(down)
        self.unit = float(np.linalg.norm(self.line(EYE_CORNERS)))
        """Pixels between the eyes' outer corners."""

    def line(self, pair: tuple[int, int]) -> Points:
        """Return the vector from the first point of a `pair` to the second."""
        return np.asarray(self.points[pair[1]] - self.points[pair[0]])

    def middle(self, *indices: int) -> Points:
        """Return the mean of the points with these `indices`."""
        return np.asarray(sum(self.points[index] for index in indices) / len(indices))

    def width(self, pair: tuple[int, int]) -> float:
        """Return how far apart a `pair` of points is across the face, as a multiple of `unit`."""
        return float(self.line(pair) @ self.right / self.unit)

    def drop(self, upper: tuple[int, ...], lower: tuple[int, ...]) -> float:
        """Return how far the `lower` points lie below the `upper` ones, as a multiple of `unit`."""
        return float((self.middle(*lower) - self.middle(*upper)) @ self.down / self.unit)
