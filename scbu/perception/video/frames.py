"""Frames of a video, sampled by the container's timestamps."""

from collections.abc import Iterator
from itertools import chain, count
from math import ceil, inf
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from scbu.perception.plugin import Image
from scbu.perception.video.media import decoded, opened, origin_of
from scbu.util.errors import InputError

_LONG_SIDE = 1920
_LONGEST_HOLD = 0.55
"""Seconds. A frame that stays longer marks a hole in the recording, and stands only for its own moment."""


def sample_frames(
    path: Path, rate: float, start: float = 0, end: float = inf, long_side: int = _LONG_SIDE
) -> Iterator[tuple[float, Image | None]]:
    """Yield the time and the upright RGB picture `rate` times a second, from `start` to `end` of the video at `path`.

    A picture is scaled down to `long_side` pixels, and is None where the video has none.
    """
    ticks = (tick / rate for tick in count(ceil(start * rate - 1e-6)))
    tick = next(ticks)
    converter = VideoReformatter()
    # glibc keeps freed memory up to twice its largest freed block. Without this, each picture faults in new pages.
    np.empty(4 * _LONG_SIDE**2, np.uint8)
    with opened(path) as container:
        origin = origin_of(container)
        shown = None
        # Each core has a chunk of its own, so the decoder needs no threads.
        container.streams.video[0].thread_count = 1
        for frame in chain(decoded(container, container.streams.video[0], start, rate), [None]):
            if frame and frame.time is None:
                raise InputError(f"{path}: the video has no timestamps")
            shown = shown or frame
            if not shown:
                return
            until = frame.time if frame else shown.time + float((shown.duration or 1) * (shown.time_base or 0))
            hold = _LONGEST_HOLD if until - shown.time <= _LONGEST_HOLD else 1 / rate
            while tick < until - origin - 1e-4:
                if tick >= end - 1e-6:
                    return
                yield tick, _picture(shown, converter, long_side) if abs(tick + origin - shown.time) <= hold else None
                tick = next(ticks)
            shown = frame


def _picture(frame: av.VideoFrame, converter: VideoReformatter, long_side: int) -> Image | None:
    if frame.is_corrupt:
        return None
    scale = min(1.0, long_side / max(frame.width, frame.height))
    width = round(frame.width * scale)
    height = round(frame.height * scale)
    pixels = converter.reformat(frame, width, height, "rgb24", threads=1).to_ndarray()
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)), dtype=np.uint8)
