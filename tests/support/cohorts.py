"""Small cohorts and sweeps in the working folder."""

import json
import re
import zlib
from pathlib import Path

from scbu.evals.simulation import simulate
from tests.support.scripted import says


def cohort(asd=5, td=4):
    return simulate("sim", asd, td, seed=1)


def write_sweep(**keys):
    Path("sweep.yaml").write_text(json.dumps({"cohort": "sim/cohort.csv", **keys}))
    return "sweep.yaml"


def by_counts(request):
    """Reads the judged child's script, and is sometimes wrong."""
    shown = sum(map(int, re.findall(r"in (\d+) of \d+$", request.body["messages"][1]["content"], re.MULTILINE)))
    return says("TD" if shown > 6 else "ASD")


def by_chance(request):
    """The same for the same model and prompt."""
    return says(["ASD", "TD"][zlib.crc32((request.body["model"] + request.text).encode()) // 7 % 2])


def answers(found):
    """What must not depend on how or where a sweep ran."""
    return found.model_dump(include={"configurations", "baselines", "comparisons"})
