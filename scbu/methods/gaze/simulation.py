"""A made-up cohort of gaze tables, for trying the command. It says nothing about real children."""

from pathlib import Path

import numpy as np
import polars as pl

from scbu.formats.table_writer import simulated_cohort
from scbu.methods.gaze.areas import AREAS, SIDE
from scbu.methods.gaze.reading import SIMULATED_STIMULUS
from scbu.methods.training.metrics import Floats
from scbu.util.atomic import write_private

_RATE, _DWELL, _LOST = 25, 0.4, 0.1
_PLANTED, _CENTRAL = "BC", ("BB", "BC", "CB", "CC")


def simulate(file: Path, children: int = 15, seconds: float = 20, effect: float = 0.7, seed: int = 0) -> None:
    """Write a simulated cohort, with two tables of gaze points for each child in a folder beside it.

    Args:
        file: The cohort's table.
        children: How many are in each group. They differ in their habits.
        seconds: The length of each recording.
        effect: The share by which the ASD group's liking for area BC is less. Nothing else differs.
        seed: Decides the habits and the points.
    """
    chance = np.random.default_rng(seed)
    with simulated_cohort(file) as rows:
        for number in range(2 * children):
            label = ("ASD", "TD")[number % 2]
            sex = chance.choice(["male", "female"])
            liking = np.array([12.0 if area in _CENTRAL else 1.0 for area in AREAS])
            if label == "ASD":
                liking[AREAS.index(_PLANTED)] *= 1 - effect
            habits = chance.dirichlet(2 * liking)
            for visit in (1, 2):
                path = f"{file.stem}-simulated/{number:03}-{visit}.csv"
                write_private(file.parent / path, _recording(habits, seconds, chance).write_csv(float_precision=3))
                rows.append({"path": path, "label": label, "child": f"{number:03}", "sex": sex})


def _recording(habits: Floats, seconds: float, chance: np.random.Generator) -> pl.DataFrame:
    frames = round(seconds * _RATE)
    dwell = np.cumsum(chance.random(frames) < 1 / (_DWELL * _RATE))
    row, column = np.divmod(chance.choice(len(AREAS), dwell[-1] + 1, p=habits), SIDE)
    across, down = (np.array([column, row]) + chance.uniform(0.05, 0.95, (2, len(row)))) * 2 / SIDE - 1
    lost = np.where(chance.random(len(row)) < _LOST, np.nan, 0)
    points = {"time": np.arange(frames) / _RATE, "x": (across + lost)[dwell], "y": (lost - down)[dwell]}
    return pl.DataFrame(points, nan_to_null=True).with_columns(stimulus=pl.lit(SIMULATED_STIMULUS))
