"""Smiles in photographs of adults, labelled by the SMILEsmileD project."""

import tarfile
from pathlib import Path

import cv2
import numpy as np
import polars as pl

from benchmarks.timing import ROOT, row
from scbu.perception.people.portraits import people_in
from scbu.perception.plugin import Row


def expression_in(jpeg: bytes) -> Row:
    """Return what is measured in the photograph `jpeg`, padded by half a side."""
    _, people = people_in(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))
    return {"score": people[0].get("smile"), "strained": people[0].get("strained")}


def scores(archive: Path, every: int = 1, held_out: bool = True) -> pl.DataFrame:
    """Return a row for one in `every` of the photographs in `archive`.

    The cues were chosen on the first, third, fifth... by name, and the others are `held_out`.
    """
    with tarfile.open(archive) as tar:
        images = sorted((member.name, tar.extractfile(member).read()) for member in tar if member.isfile())
    first = 1 if held_out else 0
    rows = [{"smiles": name.startswith("smile"), **expression_in(jpeg)} for name, jpeg in images[first :: 2 * every]]
    return pl.DataFrame(rows)


def auc(table: pl.DataFrame) -> tuple[float, float]:
    """Return the AUC over the faces in `table` that have a score, and their share."""
    ranks = table.drop_nulls("score").with_columns(pl.col("score").rank())
    smiling = ranks.filter("smiles")["score"]
    return (smiling.mean() - (len(smiling) + 1) / 2) / (ranks.height - len(smiling)), ranks.height / table.height


def main() -> None:
    """Print the table."""
    table = scores(ROOT.parent / "shared" / "data" / "faces" / "smiles.tar.gz")
    # Leaving out the doubtful faces could flatter the figure.
    undecided = table.with_columns(pl.col("score").fill_null(pl.when("strained").then(0.5)))
    row(f"{table.height:,} held-out photographs", "Share", "AUC", "Goal", header=True)
    for name, own in {"with a smile score": table, "and those that may be crying, scored 0.5": undecided}.items():
        area, share = auc(own)
        row(name, f"{share:.1%}", f"{area:.4f}", "0.96")
