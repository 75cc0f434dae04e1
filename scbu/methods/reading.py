"""What the methods share in reading a cohort's recordings."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from scbu import progress
from scbu.errors import InputError
from scbu.intervals import Span
from scbu.records.cohort import Entry

_Opened = TypeVar("_Opened")
_MOST_NAMED = 20


def read_each(entries: Sequence[Entry], read: Callable[[Entry], _Opened]) -> list[_Opened]:
    """Leaving a row out would bias a study, so faults stop it: all together, to be mended at once."""
    opened, faults = [], {}
    with progress.bar("Reading", len(entries), "recording") as bar:
        for entry in entries:
            try:
                opened.append(read(entry))
            except InputError as error:
                faults[entry.row] = f"Row {entry.row}: {error}."
            bar.update()
    if faults:
        rows = sorted(faults)
        others = [f"Also rows {', '.join(map(str, rest))}."] if (rest := rows[_MOST_NAMED:]) else []
        head = f"{len(faults)} of the cohort's {len(entries)} rows cannot be read."
        raise InputError(" ".join([head, *(faults[row] for row in rows[:_MOST_NAMED]), *others]))
    return opened


def covered(spans: Sequence[Span], times: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which times lie in sorted spans that do not overlap."""
    return np.asarray(np.searchsorted(np.ravel(spans), times + 1e-9, "right") % 2 == 1)
