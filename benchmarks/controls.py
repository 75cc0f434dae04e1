"""The embedded panel on the fictional controls."""

import scbu
from benchmarks.timing import timed
from scbu.report.models import render_check


def main() -> None:
    """Print what `scbu models check` prints, with an empty cache."""
    timed(lambda: print(render_check(scbu.check_models())))
