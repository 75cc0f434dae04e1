"""What a perception plugin is. See docs/plugins.md, and examples/plugin."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scbu.records.base import Typed

Image = NDArray[np.uint8]
Points = NDArray[np.float64]
Samples = NDArray[np.float32]
Row = dict[str, Any]

SAMPLE_RATE = 16_000


@dataclass(frozen=True)
class Frame:
    """One sampled picture."""

    time: float
    """Seconds from the video's start."""
    image: Image
    """Upright RGB, at most 1920 pixels on its long side."""
    dense: bool = False
    """Run every model, and take no short cut."""


@dataclass(frozen=True)
class Sound:
    """A stretch of the sound track."""

    time: float
    samples: Samples
    """Mono, at 16 kHz."""
    language: str | None
    name: str
    """The child's, which a recogniser may not know."""


class Plugin:
    """Adds columns to the log. One is made for each stretch of a recording, so it may keep state."""

    needs: ClassVar[tuple[str, ...]] = ()
    """Columns that other plugins must have written first."""
    writes: ClassVar[Mapping[str, pl.DataType | type[pl.DataType]]]
    """A column that starts with `_` is for other plugins, and stays out of the log."""
    default: ClassVar[bool] = False
    """Whether it runs without being named in `visit.yaml`. Only SCBU's own can."""
    requires: ClassVar[str] = ""
    """A module without which it cannot run."""
    estimates: ClassVar[str] = ""
    """How its valence is made, for the report."""

    class Options(Typed):
        """What `visit.yaml` may say under the plugin's name. A `Path` is relative to that file."""

    def __init__(self, options: Any) -> None:
        self.options = options

    @classmethod
    def release(cls) -> None:
        """Free any model that its instances share. Called when a recording is done."""


class FramePlugin(Plugin, ABC):
    """Measures people in pictures."""

    @abstractmethod
    def see(self, frame: Frame, people: list[Row]) -> None:
        """Set this plugin's columns in each person's row. What is left unset is null."""


class SoundPlugin(Plugin, ABC):
    """Measures the sound."""

    @abstractmethod
    def hear(self, sound: Sound, utterances: list[Row]) -> None:
        """Set this plugin's columns in each utterance's row."""
