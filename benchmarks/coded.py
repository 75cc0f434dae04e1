"""Coded visits, small and large, through the command and through Python."""

import random
import tempfile
from pathlib import Path

import scbu
from benchmarks.timing import EXAMPLE, command, row, timed


def random_visit(path: Path, trials: int, events_per_trial: int) -> Path:
    """A simulated coding, with no meaning."""
    rng = random.Random(0)
    rows = ["start,end,actor,behavior,target"]
    for index in range(trials):
        start = index * 40
        rows += [f"{start},{start + 30},doctor,trial,P{index % 16 + 1}", f"{start + 1},{start + 2},doctor,prompt,"]
        for _ in range(events_per_trial):
            at = start + rng.uniform(0, 39)
            act = rng.choice(["look,toy", "look,doctor", "look,parent", "look,bird", "smile,", "point,flower"])
            rows.append(f"{at:.3f},{at + rng.uniform(0, 1):.3f},child,{act}")
    path.write_text("\n".join(rows) + "\n")
    return path


def main() -> None:
    """Print the table."""
    with tempfile.TemporaryDirectory() as folder:
        visits = {
            "16 trials, 62 rows": EXAMPLE,
            "160 trials, 8,000 rows": random_visit(Path(folder, "large.csv"), 160, 48),
            "1,600 trials, 80,000 rows": random_visit(Path(folder, "huge.csv"), 1600, 48),
        }
        scbu.assess(EXAMPLE, "rubric")
        row(
            "Visit",
            "`scbu events`",
            "`scbu script`",
            "`scbu assess --model rubric`",
            "`scbu.assess()`, warm",
            header=True,
        )
        for name, visit in visits.items():
            row(
                name,
                command("events", visit, repeats=3),
                command("script", visit, repeats=3),
                command("assess", visit, "--model", "rubric", "--out", folder, repeats=3),
                timed(lambda visit=visit: scbu.assess(visit, "rubric", out=folder), 3),
            )
    print(f"\n`scbu --help` takes {command('--help', repeats=5):.2f} s.")
