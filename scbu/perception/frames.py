"""Frames of a video, sampled by the container's timestamps."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from scbu import progress
from scbu.errors import InputError
from scbu.records.log import RATE
from scbu.records.visit import Recording, Video

Image = NDArray[np.uint8]

MAX_HOURS = 6
_LONG_SIDE = 1280
_LONGEST_HOLD = 1.0
"""A frame stands for at most this many seconds. Past that the recording has a hole."""


def describe(video: Video) -> Recording:
    """A video's length and frame rate, and whether it has sound."""
    with _opened(video.path) as (container, stream):
        seconds, fps = (container.duration or 0) / av.time_base, float(stream.guessed_rate or 0)
        return Recording(video=video, seconds=seconds, fps=fps, has_sound=bool(container.streams.audio))


def sample_frames(path: Path) -> Iterator[tuple[float, Image | None]]:
    """The upright RGB picture on screen at each 8 Hz tick, or None where there is none."""
    with _opened(path) as (container, stream):
        stream.thread_type = "AUTO"
        origin = (container.start_time or 0) / av.time_base
        stated = _stated_end(container, stream) - origin
        _check_length(path, stated)
        tick, shown, end = 0, None, 0.0
        with progress.bar("Watching the video", round(stated * RATE) or None, "sample") as bar:
            for frame in container.decode(stream):
                if frame.time is None:
                    raise InputError(f"{path}: the video has no timestamps")
                _check_length(path, frame.time - origin)
                shown = shown or frame
                while tick / RATE < frame.time - origin - 1e-4:
                    yield tick / RATE, _picture(shown, tick / RATE + origin)
                    tick += 1
                    bar.update()
                shown = frame
                end = frame.time - origin + float((frame.duration or 0) * (frame.time_base or 0))
        if shown is None or end < stated - max(0.25, min(0.1 * stated, 2.0)):
            raise InputError(f"{path}: the video is cut off: it ends at {end:.1f} s of {stated:.1f} s")
        while tick / RATE < end - 1e-4 or tick == 0:
            yield tick / RATE, _picture(shown, tick / RATE + origin)
            tick += 1


@contextmanager
def _opened(path: Path) -> Iterator[tuple[av.container.InputContainer, av.VideoStream]]:
    try:
        # A playlist posing as a video must not make FFmpeg fetch anything.
        with av.open(str(path.absolute()), options={"protocol_whitelist": "file"}) as container:
            if not container.streams.video:
                raise InputError(f"{path}: the file has no video track")
            yield container, container.streams.video[0]
    except av.FFmpegError as error:
        raise InputError(f"{path}: not a readable video; it may be cut off ({error.strerror})") from error


def _stated_end(container: av.container.InputContainer, stream: av.VideoStream) -> float:
    """When the file says that its picture ends. The container's own length includes the sound."""
    if stream.duration and stream.time_base:
        return float(((stream.start_time or 0) + stream.duration) * stream.time_base)
    if tag := stream.metadata.get("DURATION"):
        return sum(float(part) * unit for part, unit in zip(tag.split(":"), (3600, 60, 1), strict=False))
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0.0


def _check_length(path: Path, seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"{path}: longer than the limit of {MAX_HOURS} hours")


def _picture(frame: av.VideoFrame, at: float) -> Image | None:
    if abs(at - frame.time) > _LONGEST_HOLD:
        return None
    scale = min(1.0, _LONG_SIDE / max(frame.width, frame.height))
    pixels = frame.to_ndarray(format="rgb24", width=round(frame.width * scale), height=round(frame.height * scale))
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)), dtype=np.uint8)
