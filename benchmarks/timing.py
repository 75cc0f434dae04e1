"""Timing, and printing what was timed."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "typical"


def timed(work: Callable[[], object], repeats: int = 1) -> float:
    """The median seconds that the work takes, each time with an empty cache."""
    times = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, SCBU_CACHE=cache):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def command(*arguments: object, repeats: int = 1) -> float:
    """The seconds that the `scbu` command takes, start-up included."""
    line = [sys.executable, "-m", "scbu", *map(str, arguments)]
    return timed(lambda: subprocess.run(line, check=True, capture_output=True), repeats)


def row(*cells: object, header: bool = False) -> None:
    """Print a Markdown row. Floats are seconds."""
    print(
        "|",
        " | ".join(
            f"{c:.{3 if c < 0.1 else 2 if c < 10 else 0}f} s" if isinstance(c, float) else str(c) for c in cells
        ),
        "|",
        flush=True,
    )
    if header:
        print("|" + "---|" * len(cells))
