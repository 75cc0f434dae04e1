"""A visit's recordings, for a person to watch."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from scbu.pipeline.provenance import stamps_of
from scbu.records import Trial, Video, Visit
from scbu.records.visit import Recording
from scbu.util.errors import InputError, needs_extra

SEGMENT = 2
"""Seconds that are converted at once."""


@dataclass(frozen=True)
class View:
    """A recording, with its offset found."""

    recording: Recording
    plain_type: str | None
    """Its media type, if a browser can be given the file itself."""

    def segment(self, index: int) -> bytes:
        """One of the pieces into which it is converted."""
        from scbu.perception.video import playback

        if index * SEGMENT >= self.recording.seconds:
            raise InputError("the recording ends before that")
        return playback.segment(self.recording, index * SEGMENT, (index + 1) * SEGMENT)


def views_of(visit: Visit, aligned: bool = True) -> list[View]:
    """The visit's videos. Aligning them listens to each, so it is done once."""
    videos = tuple(video.model_dump_json(exclude_unset=True) for video in visit.videos)
    stamps = stamps_of([video.path for video in visit.videos], Path())
    return _views(videos, tuple(stamps.items()), aligned) if videos else []


@lru_cache(maxsize=64)
def _views(videos: tuple[str, ...], stamps: object, aligned: bool) -> list[View]:
    with needs_extra("video", "Playing video"):
        from scbu.perception.audio import alignment
        from scbu.perception.video import media, playback

    recordings = [media.describe(Video.model_validate_json(video)) for video in videos]
    recordings = alignment.align(recordings)[0] if aligned else recordings
    return [View(recording, playback.plain_type(recording.video.path)) for recording in recordings]


def stills(visit: Visit, trials: list[Trial]) -> dict[int, bytes]:
    """A JPEG for each trial that a video covers: of its first response, or else of a second after its prompt."""
    found, views = {}, views_of(visit)
    for trial in trials if views else ():
        from scbu.perception.video.playback import still

        first = trial.responses[0] if trial.responses else None
        moment = (first.start + first.end) / 2 if first else min(trial.cue + 1, trial.end)
        for recording in (view.recording for view in views):
            time = moment - recording.video.offset
            if 0 <= time < recording.seconds and (picture := still(recording.video.path, time)):
                found[trial.number] = picture
                break
    return found
