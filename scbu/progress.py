"""Progress bars, on standard error."""

import logging
import os
import sys
from typing import NoReturn

from tqdm import tqdm

log = logging.getLogger("scbu")


def bar(description: str, total: int | None, unit: str) -> "tqdm[NoReturn]":
    """A bar that appears once the work has taken a second, and seldom redraws in a log file."""
    interval = float(os.environ.get("TQDM_MININTERVAL", 0.2 if sys.stderr.isatty() else 5))
    return tqdm(desc=description, total=total, unit=unit, delay=1, mininterval=interval, leave=False)
