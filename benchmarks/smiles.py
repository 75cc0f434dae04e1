"""Smiles in photographs of adults, labelled by the SMILEsmileD project."""

import tarfile
from pathlib import Path

import cv2
import numpy as np
import polars as pl

from benchmarks.timing import ROOT, row
from scbu.perception.plugin import Frame, Row
from scbu.perception.plugins.expression import Expression
from scbu.perception.plugins.face import FacePose
from scbu.perception.plugins.people import People


def smile_in(jpeg: bytes) -> float | None:
    """The smile score of a photograph, padded by half a side."""
    picture = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    frame, people = Frame(0, cv2.copyMakeBorder(picture, 32, 32, 32, 32, cv2.BORDER_REPLICATE)), list[Row]()
    for plugin in (People, FacePose, Expression):
        plugin(plugin.Options()).see(frame, people)
    return people[0].get("smile")


def score(archive: Path, every: int = 1) -> tuple[float, float]:
    """The AUC over the faces that could be measured, and their share.

    The cues were chosen on the first, third, fifth... image by name. Only the others are scored.
    """
    with tarfile.open(archive) as tar:
        images = sorted((member.name, tar.extractfile(member).read()) for member in tar if member.isfile())[
            1 :: 2 * every
        ]
    table = pl.DataFrame(
        {"smiles": [name.startswith("smile") for name, _ in images], "score": [smile_in(j) for _, j in images]}
    )
    ranks = table.drop_nulls().with_columns(pl.col("score").rank())
    smiling = ranks.filter("smiles")["score"]
    auc = (smiling.mean() - (len(smiling) + 1) / 2) / (ranks.height - len(smiling))
    return auc, ranks.height / table.height


def main() -> None:
    """Print the table."""
    auc, measured = score(ROOT.parent / "shared" / "data" / "faces" / "smiles.tar.gz")
    row("Held-out photographs", "Measured", "AUC", "Goal", header=True)
    row("2,000", f"{measured:.1%}", f"{auc:.3f}", "0.96")
