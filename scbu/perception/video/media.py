"""Opens recordings, and reads their sound."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import chain
from math import ceil, inf
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from scbu.perception.plugin import SAMPLE_RATE, Samples
from scbu.records.visit import Recording, Video
from scbu.util.errors import InputError
from scbu.util.files import read_bytes

MAX_HOURS = 6


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    """Open the file at `path`, or raise `InputError` if it has no readable video track."""
    read_bytes(path, 1)
    try:
        # A playlist posing as a video must not make FFmpeg fetch anything.
        with av.open(str(path.absolute()), options={"protocol_whitelist": "file"}) as container:
            if not container.streams.video:
                raise InputError(f"{path}: the file has no video track")
            yield container
    except av.FFmpegError as error:
        raise InputError(f"{path}: not a readable video; it may be cut off ({error.strerror})") from error


def origin_of(container: InputContainer) -> float:
    """Return the timestamp that is time 0 of the recording in `container`."""
    return (container.start_time or 0) / av.time_base


def describe(video: Video) -> Recording:
    """Return a `video`'s stated length and frame rate, and whether it has sound."""
    with opened(video.path) as container:
        stream = container.streams.video[0]
        seconds = _stated_end(container, stream) - origin_of(container)
        if seconds <= 0:
            # A recording that was never closed states no length.
            stamps = (
                packet.pts + (packet.duration or 0) for packet in container.demux(stream) if packet.pts is not None
            )
            seconds = float(max(stamps, default=0) * (stream.time_base or 0)) - origin_of(container)
        if seconds > MAX_HOURS * 3600:
            raise InputError(f"{video.path}: longer than the limit of {MAX_HOURS} hours")
        has_sound = any(track.codec_context for track in container.streams.audio)
        return Recording(video=video, seconds=seconds, fps=float(stream.guessed_rate or 30), has_sound=has_sound)


def _stated_end(container: InputContainer, stream: av.VideoStream) -> float:
    """Return when the file says that its picture ends. The container's own length includes the sound."""
    if stream.duration and stream.time_base:
        return float(((stream.start_time or 0) + stream.duration) * stream.time_base)
    if tag := stream.metadata.get("DURATION"):
        return sum(float(part) * unit for part, unit in zip(tag.split(":"), (3600, 60, 1), strict=False))
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0.0


def decoded(container: InputContainer, stream: Any, start: float, rate: float | None = None) -> Iterator[Any]:
    """Return the frames of a `container`'s `stream` from no later than `start`, passing over what is damaged.

    With a `rate`, frames that are on screen at none of its ticks may be left out.
    """
    origin = origin_of(container)
    # Some containers land past the place that they are asked for.
    for early in (0, 15, inf) if start else ():
        with suppress(av.FFmpegError):
            container.seek(int((origin + max(start - early, 0)) / stream.time_base), stream=stream)
        frames = _undamaged(container, stream, rate)
        first = next(frames, None)
        if first and (early == inf or (first.time or 0) - origin <= start + 1e-3):
            return chain([first], frames)
    return _undamaged(container, stream, rate)


def _undamaged(container: InputContainer, stream: Any, rate: float | None) -> Iterator[Any]:
    origin = origin_of(container)
    unit = float(stream.time_base)
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            if rate and packet.pts is not None and packet.duration:
                first, last = (
                    ceil((at * unit - origin - 1e-4) * rate) for at in (packet.pts, packet.pts + packet.duration)
                )
                stream.codec_context.skip_frame = "NONREF" if first == last else "DEFAULT"
            with suppress(av.FFmpegError):
                yield from packet.decode()


def read_sound(path: Path, start: float, end: float) -> Samples:
    """Return the sound from `start` to `end` of the video at `path`, placed by its timestamps.

    What the file lacks is silence.
    """
    samples = np.zeros(round((end - start) * SAMPLE_RATE), np.float32)
    with opened(path) as container:
        stream = next(track for track in container.streams.audio if track.codec_context)
        # A track may change its format, and a resampler takes only one.
        resampler_for = lru_cache(1)(lambda *_: av.AudioResampler("flt", "mono", SAMPLE_RATE))
        zero = origin_of(container) + start
        for frame in decoded(container, stream, start):
            if (frame.time or 0) - zero > end - start:
                break
            for piece in resampler_for(frame.format.name, frame.layout.name, frame.sample_rate).resample(frame):
                at = round(((piece.time or 0) - zero) * SAMPLE_RATE)
                values = piece.to_ndarray()[0]
                values = values[max(-at, 0) : max(len(samples) - at, 0)]
                samples[max(at, 0) : max(at, 0) + len(values)] = values
    return samples
