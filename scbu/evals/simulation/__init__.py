"""A made-up cohort, for trying the harness. Its figures say nothing about real children."""

import re
from pathlib import Path
from random import Random

import yaml

from scbu import progress
from scbu.errors import InputError
from scbu.evals.simulation.behaviour import draw_captions, draw_events
from scbu.evals.simulation.children import draw_traits
from scbu.evals.simulation.feeling import draw_log
from scbu.files import check_output, write_private
from scbu.formats import events_csv, log_parquet
from scbu.paradigms.loading import load_protocol
from scbu.pipeline.cohorts import MAX_VISITS
from scbu.records import AnyPath, Vote
from scbu.records.cohort import SIMULATED

_HEADER = "path,label,child,captions,simulated\n"


def simulate(out: AnyPath, asd: int = 71, td: int = 24, seed: int = 0) -> Path:
    """Write a visit for each child, and return the `cohort.csv` that lists them. A seed always gives the same files."""
    folder = Path(out)
    if min(asd, td) < 0 or not 0 < asd + td <= MAX_VISITS:
        raise InputError(f"a simulated cohort has 1 to {MAX_VISITS:,} children")
    _check_folder(folder)
    sizes: dict[Vote, int] = {"ASD": asd, "TD": td}
    labels = [label for label, size in sizes.items() for _ in range(size)]
    Random(seed).shuffle(labels)  # So that no name gives a label away.
    rows = []
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    with progress.bar("Simulating", len(labels), "child") as bar:
        for number, label in enumerate(labels, 1):
            name = f"simulated-{number:03}"
            _write_visit(folder / name, label, Random(f"{seed} {number}"))
            rows.append(f"{name},{label},{name},{name}/captions.csv,true\n")
            bar.update()
    write_private(cohort := folder / "cohort.csv", _HEADER + "".join(rows))
    return cohort


def _check_folder(folder: Path) -> None:
    check_output([cohort := folder / "cohort.csv"], [])
    ours = re.escape(_HEADER) + r"(simulated-\d+,.*,true\n)*"
    if cohort.exists() and not re.fullmatch(ours, cohort.read_text(errors="replace")):
        raise InputError(f"{cohort}: not a simulated cohort, and it would be replaced; write somewhere else")


def _write_visit(folder: Path, label: Vote, chance: Random) -> None:
    protocol, traits = load_protocol(), draw_traits(label, chance)
    events = draw_events(traits, protocol, chance)
    visit = {
        "format": 1,
        "child": traits.child.model_dump(exclude_defaults=True),
        "events": "events.csv",
        "coded": list(protocol.behaviors),
        "log": "log.parquet",
    }
    captions = (f'{start:g},{end:g},"{words}"\n' for start, end, words in draw_captions(events, chance))
    write_private(folder / "events.csv", events_csv.write(events))
    write_private(folder / "captions.csv", "start,end,caption\n" + "".join(captions))
    write_private(folder / "log.parquet", log_parquet.write(draw_log(traits, events, chance)))
    write_private(folder / "visit.yaml", f"# {SIMULATED}\n{yaml.safe_dump(visit, sort_keys=False)}")
