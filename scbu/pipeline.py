"""Joins the stages. This is the public Python API.

Stages with heavy imports are loaded where they are used, so that coded events never wait for them.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from scbu import formats
from scbu.agents.panels import choose_panel
from scbu.agents.rubric import read_by_rubric
from scbu.agents.verdict import conclude
from scbu.errors import InputError, needs_extra
from scbu.files import cache_folder, read_bytes, write_private
from scbu.formats import events_csv
from scbu.paradigms import coverage, standard_protocol
from scbu.paradigms.trials import count_domains, score_trials, trial_windows
from scbu.prompts import conversation
from scbu.prompts.privacy import without_name
from scbu.prompts.script import write_script
from scbu.records import Assessment, Coding, Event, Member, Opinion, Script, Usage, Visit
from scbu.report.html import render_report
from scbu.report.summary import render_summary

if TYPE_CHECKING:
    from scbu.records.log import Log

__all__ = [
    "assess",
    "events_as_csv",
    "export_events",
    "first_prompt",
    "perceive",
    "read_events",
    "render_summary",
    "script",
]

AnyPath = str | PathLike[str]

_OUTPUTS: dict[str, Callable[[Assessment], str]] = {
    "script.txt": lambda assessment: assessment.script,
    "report.html": render_report,
    "result.json": lambda assessment: assessment.model_dump_json(indent=2) + "\n",
}


def perceive(path: AnyPath, out: AnyPath | None = None) -> "Log":
    """The behaviour log of a video, or of a visit's videos. With `out`, also written there as `log.parquet`."""
    from scbu.formats import log_parquet

    visit = formats.open_visit(Path(path))
    if not visit.videos:
        raise InputError(f"{path}: not a video, or a visit with videos")
    files = [] if out is None else [Path(out, "log.parquet")]
    _check_output(path, *files)
    log = _watch_videos(visit)
    for file in files:
        write_private(file, log_parquet.write(log))
    return log


def read_events(path: AnyPath) -> Coding:
    """Any input's events. It needs no trials, and a file's own codes are kept."""
    return coverage.self_describing(_code(Path(path), needs_trials=False)[1], standard_protocol())


def export_events(path: AnyPath, file: AnyPath) -> Coding:
    """Write any input's events to a CSV file, other than the one that they came from."""
    target = Path(file)
    if target.suffix.lower() != ".csv":
        raise InputError(f"{target}: events are written as .csv")
    _check_output(path, target)
    coding = read_events(path)
    write_private(target, events_as_csv(coding.events))
    return coding


def events_as_csv(events: Sequence[Event]) -> str:
    """Events in the form of `events.csv`."""
    return events_csv.write(events)


def script(path: AnyPath) -> Script:
    """Any input's trials, scored and put into words."""
    protocol = standard_protocol()
    visit, coding = _code(Path(path), needs_trials=True)
    with _naming(visit.events or path):
        trials = score_trials(coding, protocol)
    notes = [*coding.notes, *coverage.notes(visit, coding, trials, protocol)]
    return write_script(
        visit, coding.model_copy(update={"notes": notes}), trials, count_domains(trials, protocol), protocol
    )


def first_prompt(written: Script) -> str:
    """The whole first prompt, as a remote model gets it."""
    messages = conversation.opening(written, Member(model="rubric"), share_context=False)
    return "\n\n".join(message.content for message in messages) + "\n"


def assess(
    path: AnyPath,
    models: str | Sequence[str] = (),
    *,
    panel: AnyPath | None = None,
    decider: str | None = None,
    strategy: str | None = None,
    rounds: int | None = None,
    out: AnyPath | None = None,
) -> Assessment:
    """Have a panel judge a visit. With neither `models` nor a `panel` file, the embedded panel runs.

    With `out`, also writes `result.json`, `script.txt` and `report.html` into that folder.
    """
    files = {} if out is None else {Path(out, name): render for name, render in _OUTPUTS.items()}
    _check_output(path, *files)
    specs = [models] if isinstance(models, str) else models
    chosen = choose_panel(specs, None if panel is None else Path(panel), decider, strategy, rounds)
    written = script(path)
    rubric = read_by_rubric(written)
    discussion: list[list[Opinion]] = []
    decision = None
    if any(count.judged for count in written.counted):
        from scbu.agents.graph import deliberate

        discussion, decision = deliberate(written, chosen)
    opinions = [*chain.from_iterable(discussion), *([decision] if decision else [])]
    assessment = Assessment(
        **dict(conclude(written, chosen, rubric, discussion[-1] if discussion else [], decision)),
        source=without_name(_label(Path(path)), written.child.name),
        sources=written.sources,
        child=written.child,
        context=written.context,
        protocol=written.protocol.name,
        counts=written.counts,
        trials=written.trials,
        emotion=written.emotion,
        rubric=rubric,
        strategy=chosen.method,
        rounds=discussion,
        decision=decision,
        usage=sum((opinion.usage for opinion in opinions), Usage()),
        notes=written.notes,
        script=written.text,
        version=version("scbu"),
    )
    for file, render in files.items():
        write_private(file, render(assessment))
    return assessment


def _check_output(path: AnyPath, *files: Path) -> None:
    """Refuse output that would replace the visit's own events or cannot be placed, before any slow work."""
    source = formats.open_visit(Path(path)).events
    for file in files:
        if source and source.resolve() == file.resolve():
            raise InputError(f"{file}: this is the input; write somewhere else")
        nearest = next(folder for folder in file.absolute().parents if folder.exists())
        if not nearest.is_dir():
            raise InputError(f"{file}: cannot be written, since {nearest} is a file")


def _label(path: Path) -> str:
    """Enough of a path to tell visits apart, since many files are called visit.yaml or events.csv."""
    path = path.absolute()
    return f"{path.parent.name}/{path.name}" if path.stem.lower() in ("visit", "events", "log") else path.name


@contextmanager
def _naming(path: AnyPath) -> Iterator[None]:
    """Add the file to the errors of stages that do not know it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _code(path: Path, needs_trials: bool) -> tuple[Visit, Coding]:
    """The visit, and its events: a person's coding first, and the rest from the log or videos."""
    protocol = standard_protocol()
    visit, coding = formats.open_visit(path), Coding()
    if visit.events:
        document = formats.read_document(visit.events)
        child = document.child.model_copy(
            update={key: getattr(visit.child, key) for key in visit.child.model_fields_set}
        )
        visit = visit.model_copy(update={"child": child})
        declared = document.coded if visit.coded is None else visit.coded
        coded = coverage.implied(document.events) if declared is None else declared
        coding = Coding(events=document.events, coded=coded, notes=document.notes, sources=[document.kind])
    if needs_trials and not any(event.behavior == "trial" for event in coding.events):
        raise InputError(
            f"{path}: no trial could be placed. List the trials in events.csv, as rows such as "
            "'60,77,doctor,trial,P2', and name that file and any video in a visit.yaml"
        )
    if not (visit.log or visit.videos):
        return visit, coding

    from scbu.formats import log_parquet
    from scbu.paradigms.parser import parse_log

    with _naming(visit.events or path):
        windows = trial_windows(coding.events, protocol)
    log = log_parquet.read(visit.log) if visit.log else _watch_videos(visit)
    with _naming(path):
        return visit, coverage.combine(coding, parse_log(log, windows, visit, protocol, coding.coded))


def _watch_videos(visit: Visit) -> "Log":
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
    for module in sorted(Path(__file__).with_name("perception").glob("*.py")):
        digest.update(module.read_bytes())
    entry = cache_folder("perception") / f"{digest.hexdigest()}.parquet"
    with suppress(InputError):
        return log_parquet.read(entry)
    with needs_extra("video", "Reading video"):
        from scbu.perception.watch import watch
    log = watch(video)
    write_private(entry, log_parquet.write(log))
    return log
