"""How long each frame lasts, and the paper's filter."""

from pathlib import Path

import polars as pl

from scbu.methods.gaze.areas import area_of
from scbu.methods.gaze.records import GazeOptions
from scbu.util.errors import InputError

NOT_TRACKED, CROWDED, UNSURE, OFF_MAP = CAUSES = ("no face or gaze", "too many faces", "low confidence", "off the map")
PAUSE = 20.0
"""Seconds without a row that mean that the recording was paused, and not that the eyes were lost."""
_LONGEST_STEP = 2.0
_MOST_RESTARTS = 0.05


def timed(frames: pl.DataFrame, path: Path) -> tuple[pl.DataFrame, list[str]]:
    """With each frame's `seconds`, the `missing` seconds after it, and the number of its unbroken `run`; and notes."""
    frames, notes = frames.unique(keep="first", maintain_order=True), []
    if (restarts := int((frames["time"].diff() < 0).sum())) > _MOST_RESTARTS * frames.height:
        frames = frames.sort("time", maintain_order=True)
    elif restarts:
        notes.append("Where the time goes back, the clock is taken to have started again.")
    steps = frames["time"].diff().drop_nulls()
    if (steps == 0).sum() > 0.25 * frames.height:
        raise InputError(f"{path}: many rows share their time; keep one eye or face, and the times' decimals")
    if (usual := pl.select(steps.filter(steps > 0)).median().item() or 0) > _LONGEST_STEP:
        raise InputError(f"{path}: the rows are {usual:g} s apart; if those are milliseconds, write 'time (ms)'")
    step = pl.col("time").shift(-1) - pl.col("time")
    goes_on = (step.is_between(0, PAUSE) & (pl.col("stimulus") == pl.col("stimulus").shift(-1))).fill_null(False)
    # Some programs write no row while the eyes are lost, and the frame before must not stand for all that time.
    seconds = pl.when(goes_on & (step < 2.5 * usual)).then(step).otherwise(usual)
    return frames.with_columns(
        seconds=seconds,
        missing=pl.when(goes_on).then(step - seconds).otherwise(0),
        run=(~goes_on).shift(1, fill_value=False).cum_sum(),
    ), notes


def filtered(frames: pl.DataFrame, options: GazeOptions) -> pl.DataFrame:
    """With why each frame is `dropped`, or else its `area`. What a source does not give drops nothing."""
    x, y, faces = pl.col("x"), pl.col("y"), pl.col("faces")
    dropped = (
        pl.when(x.is_null() | y.is_null() | (faces == 0) | (pl.col("valid") == 0))
        .then(pl.lit(NOT_TRACKED))
        .when(faces > options.most_faces)
        .then(pl.lit(CROWDED))
        .when(pl.col("confidence") < options.confidence)
        .then(pl.lit(UNSURE))
        .when(pl.max_horizontal(x.abs(), y.abs()) > 1)
        .then(pl.lit(OFF_MAP))
    )
    return frames.with_columns(dropped=dropped, area=pl.when(dropped.is_null()).then(area_of(x, y)))


def seconds_dropped(*recordings: pl.DataFrame) -> dict[str, float]:
    """By cause."""
    frames = pl.concat(each.select("dropped", pl.col("seconds", "missing").cast(float)) for each in recordings)
    seconds = {cause: float(frames.filter(dropped=cause)["seconds"].sum()) for cause in CAUSES}
    seconds[NOT_TRACKED] += float(frames["missing"].sum())
    return seconds
