"""Timing, and printing what was timed."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "typical"

# A process forked from this one would count this one's memory as its own, so a small one stands between.
_METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""


@dataclass(frozen=True, order=True)
class Cost:
    """A process's time, and its peak resident memory."""

    seconds: float
    peak_bytes: float

    def __str__(self) -> str:
        return f"{_cell(self.seconds)}, {self.peak_bytes / 1e6:,.0f} MB"


@contextmanager
def empty_cache() -> Iterator[None]:
    """Use an empty cache, in this process and those that it starts."""
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, SCBU_CACHE=cache):
        yield


def timed(work: Callable[[], object], repeats: int = 1) -> float:
    """Return the median seconds of `repeats` runs of `work`, each with an empty cache."""
    times = []
    for _ in range(repeats):
        with empty_cache():
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def metered(*arguments: object) -> Cost:
    """Measure one run of the `scbu` command with `arguments`, start-up included, on the cache as it is."""
    line = [sys.executable, "-S", "-c", _METER, sys.executable, "-m", "scbu", *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return Cost(*map(float, done.stdout.split()))


def command(*arguments: object, repeats: int = 1) -> Cost:
    """Measure the median of `repeats` runs of the `scbu` command with `arguments`, each with an empty cache."""
    costs = []
    for _ in range(repeats):
        with empty_cache():
            costs.append(metered(*arguments))
    return statistics.median_low(costs)


def row(*cells: object, header: bool = False) -> None:
    """Print `cells` as a Markdown row, with a rule under it if it is the `header`. Floats are seconds."""
    print("|", " | ".join(map(_cell, cells)), "|", flush=True)
    if header:
        print("|" + "---|" * len(cells))


def _cell(value: object) -> str:
    return f"{value:.{3 if value < 0.1 else 2 if value < 10 else 0}f} s" if isinstance(value, float) else str(value)
