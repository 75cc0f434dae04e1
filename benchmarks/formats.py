"""Reading and writing labs' files, beside the libraries that they would otherwise use."""

import contextlib
import random
import tempfile
from collections.abc import Callable
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pympi

import scbu
from benchmarks.timing import command, row, timed
from scbu.records import Event
from tests.support import labs


def random_events(count: int) -> list[Event]:
    """Return `count` simulated events with no meaning. Like events do not overlap, which BORIS could not hold."""
    rng, events = random.Random(0), []
    for index in range(count):
        start = round(index * 0.8 + rng.uniform(0, 0.3), 3)
        behavior, target = rng.choice([("look", "toy"), ("look", "doctor"), ("smile", ""), ("point", "flower")])
        events.append(Event(start, round(start + rng.uniform(0.1, 0.4), 3), "child", behavior, target))
    return events


def with_pympi(file: Path) -> object:
    """Read every annotation in `file`, with its times, using pympi."""
    eaf = pympi.Eaf(file)
    return [eaf.get_annotation_data_for_tier(tier) for tier in eaf.tiers]


def with_openpyxl(file: Path) -> object:
    """Read every cell in `file`, using openpyxl."""
    return list(openpyxl.load_workbook(file, read_only=True).worksheets[-1].values)


def exported(events: list[Event], name: str) -> Path:
    """Have SCBU export `events` to the file `name`, and return its path."""
    Path(name).unlink(missing_ok=True)
    scbu.export_events(labs.WAYS["TSV"](events), name)
    return Path(name)


def openface(minutes: int) -> Path:
    """Simulate `minutes` of a face at 30 frames a second, with OpenFace 2's 714 columns."""
    frame = pl.int_range(minutes * 1800)
    named = ["pose_Tx", "pose_Ty", "pose_Rx", "pose_Ry", "AU04_r", "AU12_r", "AU15_r"]
    waves = {name: (frame / (40 + n)).sin().abs().round(3) for n, name in enumerate([*named, *map(str, range(701))])}
    table = pl.select(frame=frame, face_id=0, timestamp=(frame / 30).round(3), confidence=0.98, success=1, pose_Tz=900)
    table.hstack(pl.select(**waves)).write_csv("openface.csv")
    return Path("openface.csv")


FILES: dict[str, tuple[Callable[[list[Event]], Path], str, Callable[[Path], object] | None]] = {
    "CSV": (lambda events: exported(events, "v.csv"), "pandas", pd.read_csv),
    "xlsx": (labs.WAYS["xlsx"], "openpyxl", with_openpyxl),
    "ELAN": (lambda events: exported(events, "v.eaf"), "pympi", with_pympi),
    "BORIS, tabular": (labs.WAYS["new BORIS"], "", None),
    "BORIS, aggregated": (labs.WAYS["aggregated BORIS"], "", None),
    "BORIS project": (lambda events: exported(events, "v.boris"), "", None),
    "Observer XT, text": (labs.WAYS["Observer XT, text"], "", None),
    "Datavyu": (labs.WAYS["Datavyu"], "", None),
}


def main() -> None:
    """Print the tables."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        row("File", "`scbu events`, 1,000", "`scbu events`, 100,000", "`scbu.read_events()`", "Peer", header=True)
        small, large = random_events(1000), random_events(100_000)
        for name, (write, peer, read) in FILES.items():
            few, file = command("events", write(small), repeats=3), write(large)
            assert len(scbu.read_events(file).events) == len(large)
            theirs = f"{peer}: {timed(lambda read=read, file=file: read(file), 3):.2f} s" if read else ""
            row(name, few, command("events", file, repeats=3), timed(lambda f=file: scbu.read_events(f), 3), theirs)
        print()
        row("Work", "Command", "Python", "Peer", header=True)
        for minutes in (3, 30):
            file = openface(minutes)
            name = f"read {minutes} minutes of OpenFace, {file.stat().st_size / 1e6:.0f} MB"
            theirs = f"pandas: {timed(lambda f=file: pd.read_csv(f), 3):.2f} s"
            row(name, command("events", file, repeats=3), timed(lambda f=file: scbu.read_events(f), 3), theirs)
        file = exported(large, "v.csv")
        for out in ("out.eaf", "out.boris"):
            python = timed(lambda out=out: scbu.export_events(file, out))
            row(f"convert 100,000 events to `{out[3:]}`", command("events", file, "-o", out), python, "")
        other = labs.table("other.csv", labs.plain_rows(large[::2]))
        row(
            "compare 100,000 events with 50,000",
            command("agree", file, other),
            timed(lambda: scbu.agree(file, other)),
            "",
        )
