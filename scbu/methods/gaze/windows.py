"""A child's gaze as one-hot windows."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from scbu.methods.gaze import areas
from scbu.methods.gaze.cohort import Child
from scbu.methods.training.metrics import Floats

THRESHOLD = 0.5
"""The paper's. The loss weighs both groups alike, so it needs no tuning."""
OneHot = NDArray[np.float32]

_EMPTY = len(areas.AREAS)
_ROWS = np.eye(_EMPTY + 1, _EMPTY, dtype=np.float32)
_BATCH = 256


def cut(sequence: areas.Codes, window: int, shift: int) -> areas.Codes:
    """A row per window. A short recording gives one, with empty frames in front, so that every child is scored."""
    padded = np.pad(sequence, (max(window - len(sequence), 0), 0), constant_values=_EMPTY)
    return sliding_window_view(padded, window)[::shift]


def windows_of(child: Child, rate: float, window: int, shift: int) -> areas.Codes:
    """No window spans two recordings."""
    return np.concatenate([cut(areas.sequence(each.kept, rate), window, shift) for each in child.recordings])


def one_hot(codes: areas.Codes) -> OneHot:
    """Made as needed, since it takes 64 times the memory."""
    return _ROWS[codes]


def scored(model: Callable[[OneHot], Floats], windows: Sequence[areas.Codes]) -> list[Floats]:
    """Each child's windows' probabilities."""
    return [
        np.concatenate([model(one_hot(own[at : at + _BATCH])) for at in range(0, len(own), _BATCH)]) for own in windows
    ]
