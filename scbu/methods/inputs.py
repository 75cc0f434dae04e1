"""What the methods share in reading their inputs: a cohort's recordings, and presets."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from scbu.formats.cohort import unreadable_rows
from scbu.records import AnyPath
from scbu.records.cohort import CohortRow
from scbu.util import progress
from scbu.util.errors import InputError
from scbu.util.files import Model, read_yaml
from scbu.util.intervals import Span

_Opened = TypeVar("_Opened")


def read_each(entries: Sequence[CohortRow], read: Callable[[CohortRow], _Opened]) -> list[_Opened]:
    """Return what `read` gives for each of a cohort's `entries`.

    Leaving a row out would bias a study, so faults stop it: all together, to be mended at once.
    """
    opened, faults = [], {}
    with progress.bar("Reading", len(entries), "recording") as bar:
        for entry in entries:
            try:
                opened.append(read(entry))
            except InputError as error:
                faults[entry.row] = str(error)
            bar.update()
    if faults:
        raise unreadable_rows(faults, len(entries))
    return opened


def covered(spans: Sequence[Span], times: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Return which `times` lie in `spans`, which are sorted and do not overlap."""
    return np.asarray(np.searchsorted(np.ravel(spans), times + 1e-9, "right") % 2 == 1)


def read_preset(name: AnyPath, kind: type[Model], beside: str) -> Model:
    """Read settings of that `kind` from the preset `name`, or from a user's file with the same keys.

    Presets are in the folder `presets/` next to the module's file `beside`.
    """
    shipped = {file.stem: file for file in sorted(Path(beside).with_name("presets").glob("*.yaml"))}
    file = shipped.get(str(name).lower(), Path(name))
    if not (file.suffix or file.is_file()):
        raise InputError(f"no preset '{name}': name {' or '.join(shipped)}, or a YAML file")
    return read_yaml(file, kind)
