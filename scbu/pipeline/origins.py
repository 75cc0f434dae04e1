"""How the cache and a review know a visit."""

from pathlib import Path

from scbu.cache import Origin
from scbu.cache.origins import mark, spellings
from scbu.files import digest
from scbu.formats.visit_yaml import visit_file
from scbu.pipeline.inputs import content_of, recording_of
from scbu.records import Video, Visit


def origin_of(path: Path, visit: Visit) -> Origin:
    """By where it is, and by the content of its own files, which moving it and reviewing its events leave alone."""
    file = visit_file(path)
    own = {file, *visit.events, *(each.path for each in (visit.log, *visit.videos) if each)}
    content = digest(sorted(recording_of(Video(path=each)) for each in own))
    named = sorted(mark(spelled) for each in own for spelled in spellings(each))
    # A lone file that was set up in the review app is known by its own name too.
    lone = [file.parent.with_suffix("")] if file.parent.suffix == ".review" else []
    return Origin.of([file, *lone], content, visit.observation, named)


def content_besides_videos(path: Path, visit: Visit) -> str:
    """A digest of the other files that a result depends on."""
    file = visit_file(path)
    is_video = any(video.path == file for video in visit.videos)
    return content_of(Path() if is_video else file, visit.model_copy(update={"videos": []}))


def videos_of(visit: Visit) -> list[str]:
    """Identifies each video."""
    return list(map(recording_of, visit.videos))


def videos_hold(earlier: list[str], visit: Visit) -> bool:
    """Whether each video is the same as it was. One that was taken away has not become another."""
    videos = visit.videos
    return len(videos) == len(earlier) and all(
        not video.path.exists() or recording_of(video) == was for video, was in zip(videos, earlier, strict=True)
    )
