"""The interface of a perception plugin. See docs/plugins.md, and examples/plugin."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scbu.records.base import Typed

Image = NDArray[np.uint8]
"""A picture, with levels from 0 to 255."""
Points = NDArray[np.float64]
"""Coordinates, with a row per point."""
Samples = NDArray[np.float32]
"""Mono sound, from -1 to 1."""
Row = dict[str, Any]
"""The columns of one person in one frame, or of one utterance."""

SAMPLE_RATE = 16_000
"""Samples of sound per second."""


@dataclass(frozen=True)
class Frame:
    """One sampled picture of a video, which `FramePlugin.see` is given.

    Attributes:
        time: Seconds from the video's start.
        image: Upright RGB as (height, width, 3), at most 1920 pixels on its long side. All plugins share it, so do
            not change it.
        dense: The visit asks for every model on every frame, so take no short cut.
    """

    time: float
    image: Image
    dense: bool = False


@dataclass(frozen=True)
class Sound:
    """One chunk of a sound track, which `SoundPlugin.hear` is given.

    It reaches a few seconds past the chunk on either side, so that an utterance is heard whole.

    Attributes:
        time: Seconds from the video's start to the first sample.
        samples: Mono, at `SAMPLE_RATE`. What the file lacks is silence.
        language: The visit's language as a code such as `en`, or None if it gives none.
        name: The child's name, which a recogniser may not know. It may be empty.
    """

    time: float
    samples: Samples
    language: str | None
    name: str


class Plugin:
    """The base of all plugins, which add columns to the behaviour log. Subclass `FramePlugin` or `SoundPlugin`.

    An instance is made for each chunk of a recording, 10 s of video or 30 s of sound, so it may keep state within
    one. Several run at once on threads, so load a model once, outside the instance. Results are cached by the
    recording, the options and their files, the plugin's source, and the same for the plugins that it needs.

    Args:
        options: What `visit.yaml` says under the plugin's name, as an instance of its `Options`. It is kept as
            `self.options`.

    Attributes:
        needs: The columns that other plugins must have written first. A visit in which no plugin writes one of them
            is refused with an `InputError`.
        writes: Each column that it sets, with its polars type. One that starts with `_` is for other plugins, and
            stays out of the log. A value of another type stops the run with a `ScbuError`.
        default: Whether it runs without being named in `visit.yaml`. Only SCBU's own can.
        requires: A module without which it cannot run. If that is missing, the plugin is left out, or is an
            error where the visit asks for it.
        estimates: How its valence is made, in words that follow "Valence and arousal are" in the report.

    Raises:
        InputError: A subclass may raise it for options that it cannot use.
    """

    needs: ClassVar[tuple[str, ...]] = ()
    writes: ClassVar[Mapping[str, pl.DataType | type[pl.DataType]]]
    default: ClassVar[bool] = False
    requires: ClassVar[str] = ""
    estimates: ClassVar[str] = ""

    class Options(Typed):
        """The settings that `visit.yaml` may give under the plugin's name. Subclass it, with a field for each.

        A `Path` is relative to that file. Settings that do not fit the fields are refused with an `InputError`.
        """

    def __init__(self, options: Any) -> None:
        self.options = options

    @classmethod
    def release(cls) -> None:
        """Free any model that the plugin's instances share. It is called when a recording is done."""


class FramePlugin(Plugin, ABC):
    """A plugin that measures people in pictures. Declare `writes`, and implement `see`."""

    @abstractmethod
    def see(self, frame: Frame, people: list[Row]) -> None:
        """Set this plugin's columns in each person's row. It is called for each frame of a chunk, in order of time.

        Args:
            frame: The picture and its time.
            people: A row for each person in view, perhaps none, with the columns in `needs`. Any value may be None.
                `_track` follows a person while they stay in view, and `_face` is the face's square in pixels: x, y,
                side and angle. Only the plugin that writes `_track` adds rows.

        Returns:
            Nothing: the rows are changed in place. A column that is left unset is null.

        Raises:
            InputError: Raise it, or another `ScbuError`, to stop the run with your own message. Any other exception
                stops it as a `ScbuError` that names the plugin. Finished chunks stay in the cache.
        """


class SoundPlugin(Plugin, ABC):
    """A plugin that measures the sound. Declare `writes`, and implement `hear`."""

    @abstractmethod
    def hear(self, sound: Sound, utterances: list[Row]) -> None:
        """Set this plugin's columns in each utterance's row. It is called once for each chunk.

        Args:
            sound: The chunk's samples and their time.
            utterances: A row for each utterance, perhaps none, with the columns in `needs`. `time` and `end` are in
                seconds from the video's start. Only the plugin that writes `end` adds rows.

        Returns:
            Nothing: the rows are changed in place. A column that is left unset is null.

        Raises:
            InputError: Raise it, or another `ScbuError`, to stop the run with your own message. Any other exception
                stops it as a `ScbuError` that names the plugin. Finished chunks stay in the cache.
        """
