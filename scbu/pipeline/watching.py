"""From videos to a behaviour log, by way of the cache."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from scbu.errors import InputError, needs_extra
from scbu.files import cache_folder, check_output, read_bytes, write_private
from scbu.formats.visit_yaml import open_visit
from scbu.records import AnyPath, Visit
from scbu.records.visit import Recording

if TYPE_CHECKING:
    from scbu.records.log import Log


def perceive(path: AnyPath, out: AnyPath | None = None) -> "Log":
    """The behaviour log of a video, or of a visit's videos. With `out`, also written there as `log.parquet`."""
    from scbu.formats import log_parquet

    visit = open_visit(Path(path), {})
    if not visit.videos:
        raise InputError(f"{path}: not a video, or a visit with videos")
    files = [] if out is None else [Path(out, "log.parquet")]
    check_output(files, visit.events)
    log = watch_videos(visit)
    for file in files:
        write_private(file, log_parquet.write(log))
    return log


def describe_videos(visit: Visit) -> list[Recording]:
    """What each video's file says of itself."""
    if not visit.videos:
        return []
    with needs_extra("video", "Linking video"):
        from scbu.perception.frames import describe
    return list(map(describe, visit.videos))


def watch_videos(visit: Visit) -> "Log":
    """Each video's log, on the visit's clock."""
    import polars as pl

    from scbu.records.log import Log

    for video in visit.videos:
        read_bytes(video.path, 1)  # A missing last file should not wait for the first to be watched.
    logs = [_watch(video.path) for video in visit.videos]
    tables = [
        log.table.with_columns(pl.col("time") + video.offset, view=pl.lit(str(view)))
        for view, (video, log) in enumerate(zip(visit.videos, logs, strict=True), 1)
    ]
    return Log.of(pl.concat(tables), [note for log in logs for note in log.notes])


def _watch(video: Path) -> "Log":
    """One video's log, from the cache if this content has met this code before."""
    from scbu.formats import log_parquet

    with video.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    for module in sorted(Path(__file__).parent.with_name("perception").glob("*.py")):
        digest.update(module.read_bytes())
    entry = cache_folder("perception") / f"{digest.hexdigest()}.parquet"
    with suppress(InputError):
        return log_parquet.read(entry)
    with needs_extra("video", "Reading video"):
        from scbu.perception.watch import watch
    log = watch(video)
    write_private(entry, log_parquet.write(log))
    return log
