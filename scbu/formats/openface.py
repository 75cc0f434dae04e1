"""OpenFace's output for a video, in its first and second layouts."""

import polars as pl

from scbu.formats import faces
from scbu.formats.source import Source
from scbu.formats.table import Header
from scbu.records import Visit
from scbu.records.log import Log

CONFIDENCE = 0.75
"""OpenFace's confidence below which a face counts as not seen."""
SMILE_INTENSITY = 1.5
"""Of AU12, the lip corner puller, from 0 to 5: between FACS's trace and slight."""

_FACE_WIDTH = 150
"""Millimetres, as OpenFace gives a head's position."""
_POSE = ("pose rx", "pose ry", "pose tx", "pose ty", "pose tz")
_UNITS = ("au12 r", "au12 c", "au04 r", "au15 r")
_FROWN_INTENSITY = 1.5
"""The intensity of AU04, the brow lowerer, from which pulled lip corners count less and less as a smile."""
_STRONGEST = 5
"""The top of OpenFace's scale for an action unit's intensity."""


def read(source: Source, header: Header, visit: Visit) -> Log:
    """Read the child's head direction and smile, and a valence estimated from action units.

    Args:
        source: OpenFace's table.
        header: Its header.
        visit: Says which face is the child's.
    """
    rows = faces.read_columns(source, header, ["timestamp", "success", "confidence", "face id", *_POSE, *_UNITS])
    rx, ry, tx, ty, tz = map(pl.col, _POSE)
    smiling, present, frowning, drooping = map(pl.col, _UNITS)
    # Crying pulls the lip corners too, but with the brows drawn down.
    distress = (frowning.fill_null(0) - _FROWN_INTENSITY).clip(0, 1)
    measured = rows.select(
        "row",
        time="timestamp",
        person=pl.col("face id").fill_null(0).cast(pl.Int64, strict=False),
        seen=((pl.col("success") == 1) & (pl.col("confidence") >= CONFIDENCE)).fill_null(False),
        across=tx / _FACE_WIDTH,
        down=ty / _FACE_WIDTH,
        # OpenFace measures from the camera's axis, and a log from the line between the face and the camera.
        yaw=(pl.arctan2(tx, tz).fill_null(0) - ry).degrees(),
        pitch=-(pl.arctan2(ty, tz).fill_null(0) + rx).degrees(),
        smile=pl.coalesce(smiling / (2 * SMILE_INTENSITY), present).clip(0, 1) * (1 - distress),
        valence=((smiling * (1 - distress) - pl.max_horizontal(frowning, drooping)) / _STRONGEST).clip(-1, 1),
    )
    return faces.childs_log(measured, source.name, visit.face, "OpenFace")
