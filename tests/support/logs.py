"""Made-up behaviour logs, and their scripts."""

import numpy as np
import polars as pl

import scbu
from tests.conftest import write_visit


def table(changes=(), role="child", view="1", rate=8):
    """Forty seconds of a person facing the camera, but for changes of (column, start, end, value)."""
    time = np.arange(int(40 * rate)) / rate
    names = ("yaw", "pitch", "smile", "valence", "arousal", "pointing", "speaking", "x", "y")
    columns = {name: np.zeros(len(time)) for name in names} | {"point_yaw": np.full(len(time), LOST)}
    for column, start, end, value in changes:
        columns[column][(time >= start) & (time < end)] = value
    return pl.DataFrame({"time": time, **columns}).with_columns(role=pl.lit(role), view=pl.lit(view))


def script(instruction, log, yaml="", rows=()):
    visit = write_visit(
        [f"10,30,doctor,trial,{instruction}", "12,13,doctor,prompt,", *rows], f"log: log.parquet\n{yaml}"
    )
    log.write_parquet(visit / "log.parquet")
    return scbu.script(visit)


ROOM = "room: {parent: -90, flower: 40, bird: 90, clock: 180}"


LOST = np.nan
