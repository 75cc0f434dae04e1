"""The face in a photograph, cut out as it is in video."""

import sys

import cv2
import numpy as np

from scbu.perception.plugin import Frame, Image, Row
from scbu.perception.plugins.expression import Expression
from scbu.perception.plugins.face import FacePose
from scbu.perception.plugins.people import People
from scbu.perception.registry import code_digest
from scbu.perception.video.nets import Region


def people_in(photograph: Image) -> tuple[Image, list[Row]]:
    """Return the `photograph` padded by half a side, and a row for each person in that.

    The detector misses a face that fills the picture.
    """
    down, across = (side // 2 for side in photograph.shape[:2])
    padded = np.asarray(cv2.copyMakeBorder(photograph, down, down, across, across, cv2.BORDER_REPLICATE), np.uint8)
    frame = Frame(0, padded)
    people = list[Row]()
    for plugin in (People, FacePose, Expression):
        plugin(plugin.Options()).see(frame, people)
    return padded, people


def portrait(photograph: Image, size: int) -> tuple[Image | None, float | None]:
    """Return a `photograph`'s largest face, level and `size` pixels square, and its landmark smile score."""
    padded, people = people_in(photograph)
    faces = [person for person in people if person.get("_face") is not None]
    if not faces:
        return None, None
    largest = max(faces, key=lambda person: person["_face"][2])
    return Region(*largest["_face"]).features().crop(padded, size), largest.get("smile")


VERSION = code_digest(sys.modules[__name__])
