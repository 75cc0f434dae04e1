"""What a visit is called in its result."""

from scbu.files import digest
from scbu.pipeline.inputs import recording_of
from scbu.records import Video, Visit


def label_of(visit: Visit) -> str:
    """Return the child's `id`, or else a number for `visit`. A path is never used, since it may name the child.

    The number comes from the content of the recordings or, without any, of the event files. It outlasts a move.
    """
    if visit.child.id:
        return visit.child.id
    files = [each.path for each in (*visit.videos, visit.log) if each] or visit.events
    contents = sorted(recording_of(Video(path=file)) for file in files)
    number = f"{int(digest(contents, (visit.observation or '').casefold()), 16) % 10**9:09}"
    return f"Visit {number[:3]}-{number[3:6]}-{number[6:]}"
