"""One piece of slow work, in a process of its own, so that it can be stopped and gives its memory back.

It reads a `Job` from standard input, and writes its progress to standard output.
"""

import logging
import sys
from pathlib import Path
from typing import Literal

from scbu.records import Record
from scbu.review.options import ReviewOptions
from scbu.util import progress
from scbu.util.errors import ScbuError
from scbu.util.interrupts import stop_on_signals


class Job(Record):
    """Coding a visit's videos, or that and its assessment."""

    options: ReviewOptions
    visit: Path
    kind: Literal["code", "assess"]
    by: str


def main() -> None:
    """After a failure, the last line says why."""
    stop_on_signals()
    sys.stderr = sys.stdout
    progress.log.addHandler(logging.StreamHandler())
    progress.log.setLevel(logging.INFO)
    job = Job.model_validate_json(sys.stdin.read())
    try:
        visit_review = job.options.open_review(job.visit)
        if job.kind == "code":
            visit_review.code()
        else:
            visit_review.assess(job.by, job.options.runtime())
    except (ScbuError, OSError) as error:
        print("\n" + " ".join(str(error).split()))
        sys.exit(1)


if __name__ == "__main__":
    main()
