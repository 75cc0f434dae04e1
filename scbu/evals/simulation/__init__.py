"""A made-up cohort, for trying the harness. Its figures say nothing about real children."""

from dataclasses import replace
from pathlib import Path
from random import Random

import yaml

from scbu.evals.simulation.children import draw_traits
from scbu.evals.simulation.emotion import draw_log
from scbu.evals.simulation.events import draw_captions, draw_events
from scbu.formats import events_csv, log_parquet
from scbu.formats.cohort import MAX_VISITS
from scbu.formats.table_writer import as_csv, simulated_cohort
from scbu.paradigms.protocol_files import load_protocol
from scbu.records import AnyPath, Vote
from scbu.records.cohort import SIMULATED
from scbu.util import progress
from scbu.util.atomic import write_private
from scbu.util.errors import InputError


def simulate(out: AnyPath, asd: int = 71, td: int = 24, seed: int = 0) -> Path:
    """Write visits of `asd` and `td` made-up children into `out`, and return the `cohort.csv` that lists them.

    A `seed` always gives the same files.
    """
    folder = Path(out)
    if min(asd, td) < 0 or not 0 < asd + td <= MAX_VISITS:
        raise InputError(f"a simulated cohort has 1 to {MAX_VISITS:,} children")
    sizes: dict[Vote, int] = {"ASD": asd, "TD": td}
    labels = [label for label, size in sizes.items() for _ in range(size)]
    Random(seed).shuffle(labels)  # So that no name gives a label away.
    cohort = folder / "cohort.csv"
    with simulated_cohort(cohort) as rows, progress.bar("Simulating", len(labels), "child") as bar:
        for number, label in enumerate(labels, 1):
            name = f"simulated-{number:03}"
            _write_visit(folder / name, label, Random(f"{seed} {number}"))
            rows.append({"path": name, "label": label, "child": name, "captions": f"{name}/captions.csv"})
            bar.update()
    return cohort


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
    captions = [{"start": start, "end": end, "caption": words} for start, end, words in draw_captions(events, chance)]
    # As a note, the mark stays with the events when they are read alone or converted.
    write_private(folder / "events.csv", events_csv.write([replace(events[0], note=SIMULATED), *events[1:]]))
    write_private(folder / "captions.csv", as_csv(captions, simulated=True))
    write_private(folder / "log.parquet", log_parquet.write(draw_log(traits, events, chance)))
    write_private(folder / "visit.yaml", f"# {SIMULATED}\n{yaml.safe_dump(visit, sort_keys=False)}")
