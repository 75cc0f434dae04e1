"""Runs MediaPipe over one video."""

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from mediapipe.python.solutions.face_detection import FaceDetection
from mediapipe.python.solutions.holistic import Holistic
from wurlitzer import pipes

from scbu.perception.arms import measure_arms
from scbu.perception.face import Points, measure_face
from scbu.perception.frames import Image, sample_frames
from scbu.records import clock
from scbu.records.log import RATE, SCHEMA, Log

_HEADCOUNT_EVERY = RATE // 2
_CONFIRMATIONS = 2
"""Headcounts in a row that must find a second face, since one can be a false alarm."""
_SHORTEST_SIGHTING = 3
"""Samples for which a face must stay. The mesh sometimes fits the back of a head for one or two."""
_MEASURES = ("yaw", "pitch", "smile", "valence", "hand_raised", "pointing")


def watch(path: Path) -> Log:
    """One video's log. The person in it is the child, unless a second face ever appears."""
    rows: list[dict[str, Any]] = []
    company_at, streak, warmed_up = None, 0, False
    with warnings.catch_warnings(), ExitStack() as stack:
        warnings.filterwarnings("ignore", module="google.protobuf")
        with _quiet():
            holistic = stack.enter_context(Holistic(refine_face_landmarks=True, smooth_landmarks=False))
            detector = stack.enter_context(FaceDetection(model_selection=1, min_detection_confidence=0.6))
            for model in (holistic, detector):
                model.process(np.zeros((64, 64, 3), np.uint8))  # They start up in threads of their own.
        for index, (time, image) in enumerate(sample_frames(path)):
            rows.append({"time": time})
            if image is None:
                continue
            with nullcontext() if warmed_up else _quiet():
                rows[-1] |= _measure(holistic, image)
            warmed_up = warmed_up or "yaw" in rows[-1]
            if company_at is None and index % _HEADCOUNT_EVERY == 0:
                streak = streak + 1 if _count_faces(detector, image) > 1 else 0
                company_at = time if streak == _CONFIRMATIONS else None

    table = _cleaned(pl.DataFrame(rows, schema=SCHEMA)).with_columns(person=0)
    if company_at is None:
        return Log.of(table.with_columns(role=pl.lit("child")))
    note = (
        f"A video shows more than one person (at {clock(company_at)}), and SCBU cannot tell which is the child, "
        "so nothing in it was used. Crop it to the child, or code the events."
    )
    return Log.of(table, [note])


@contextmanager
def _quiet() -> Iterator[None]:
    """Hold back the warnings that MediaPipe prints up to its first face, which no setting turns off."""
    with Path(os.devnull).open("wb") as nowhere, pipes(stdout=None, stderr=nowhere):
        yield


def _cleaned(table: pl.DataFrame) -> pl.DataFrame:
    lasting = pl.len().over(pl.col("yaw").is_null().rle_id()) >= _SHORTEST_SIGHTING
    # A median of three drops blinks and single bad fits, and leaves the moment of a real change in place.
    steadied = [
        pl.col(name).rolling_median(3, center=True).fill_null(pl.col(name)).round(3) for name in ("smile", "valence")
    ]
    sighted = table.with_columns(pl.when(lasting).then(pl.col(name)).alias(name) for name in _MEASURES)
    return sighted.with_columns(*steadied, pl.col("yaw", "pitch").round(1))


def _measure(holistic: Any, image: Image) -> dict[str, float | bool]:
    found = holistic.process(image)
    height, width = image.shape[:2]

    def pixels(landmarks: Any) -> Points:
        return np.array([(point.x * width, point.y * height, point.z * width) for point in landmarks.landmark])

    # The body model alone sees people in empty rooms, so nothing is measured without a face.
    if not found.face_landmarks:
        return {}
    hands = [pixels(hand) for hand in (found.left_hand_landmarks, found.right_hand_landmarks) if hand]
    arms = measure_arms(pixels(found.pose_landmarks), hands, width, height)
    return {**measure_face(pixels(found.face_landmarks)), **arms}


def _count_faces(detector: Any, image: Image) -> int:
    """Distinct faces in the picture and in its overlapping quarters, which show smaller ones."""
    height, width = image.shape[:2]
    tiles = [(0.0, 0.0, 1.0), *((left, top, 0.55) for left in (0, 0.45) for top in (0, 0.45))]
    faces: list[tuple[float, float, float, float]] = []
    for left, top, size in tiles:
        tile = image[int(top * height) : int((top + size) * height), int(left * width) : int((left + size) * width)]
        for detection in detector.process(np.ascontiguousarray(tile)).detections or []:
            box = detection.location_data.relative_bounding_box
            x, y = left + (box.xmin + box.width / 2) * size, top + (box.ymin + box.height / 2) * size
            if not any(abs(x - fx) < fw and abs(y - fy) < fh for fx, fy, fw, fh in faces):
                faces.append((x, y, box.width * size, box.height * size))
    return len(faces)
