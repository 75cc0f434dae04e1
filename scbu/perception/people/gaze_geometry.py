"""What a gaze needs to be followed across the room: each head's height, and its angle from the lens's axis."""

import polars as pl

from scbu.perception.people.position import FOCAL, with_positions
from scbu.records import Video


def with_gaze_geometry(rows: pl.DataFrame, video: Video, rate: float) -> pl.DataFrame:
    """Return the `rows` of a `video`, sampled at `rate`, with each head's direction from the lens and its height.

    `ray_yaw` and `ray_pitch` are in degrees right and up, and `z` is in metres above the child's head.
    """
    if video.direction is None:
        return rows
    right = (pl.col("head_x") - 0.5) * pl.col("_aspect")
    up = 0.5 - pl.col("head_y")
    rows = rows.with_columns(
        ray_yaw=(right / FOCAL).arctan().degrees().round(1), ray_pitch=(up / FOCAL).arctan().degrees().round(1)
    )
    # With the picture on its side, a place across the floor is a height.
    sideways = with_positions(rows.with_columns(head_x=0.5 + up / pl.col("_aspect")), 0, rate)
    dip = (video.elevation + pl.col("ray_pitch").filter(pl.col("role") == "child").median().over("_shot")).radians()
    return rows.with_columns(sideways.select(z=(pl.col("y") * dip.cos() + pl.col("x") * dip.sin()).round(2)))
