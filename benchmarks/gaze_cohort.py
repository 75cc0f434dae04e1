"""Writes the eye-tracking data of Cilia et al. (2022) as a cohort for `scbu gaze --screen 1280x1024`.

python -m benchmarks.gaze_cohort ../shared/data/gaze FOLDER
"""

import sys
from pathlib import Path

import polars as pl

from scbu.util.atomic import write_private

SCREEN = "1280x1024"


def write_cohort(data: Path, folder: Path) -> Path:
    """Write a table of the right eye for each child in `data` into `folder`.

    The CARS score is left behind, since it gives the label away.
    """
    children = pl.read_csv(data / "participants.csv").select(
        "label", "sex", child="participant", path=pl.format("{}.csv", "participant")
    )
    for child, path in children.select("child", "path").iter_rows():
        rows = pl.read_csv(data / f"participant_{child:02}.csv.gz", infer_schema=False)
        valid = pl.col("category_right") != "Blink"
        table = rows.select("stimulus", time_ms="t_ms", x="x_right", y="y_right", valid=valid)
        write_private(folder / path, table.write_csv())
    write_private(folder / "cohort.csv", children.write_csv())
    return folder / "cohort.csv"


if __name__ == "__main__":
    print(write_cohort(*map(Path, sys.argv[1:])))
