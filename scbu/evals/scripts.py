"""A cohort's scripts. This is where perception runs, a visit to a job, and where a bad visit becomes a failure."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from pydantic import Field

from scbu import progress, templating
from scbu.cache import Cached, Origin
from scbu.drafts import is_out_of_space
from scbu.errors import InputError, ScbuError
from scbu.evals import store
from scbu.evals.study import Study
from scbu.evals.workers import one_line, run_jobs
from scbu.files import digest
from scbu.formats.visit_yaml import open_visit, review_folder, visit_file
from scbu.paradigms.loading import load_protocol
from scbu.pipeline.case import Case
from scbu.pipeline.inputs import files_of
from scbu.pipeline.origins import origin_of
from scbu.pipeline.rewording import Wordings
from scbu.records import Record, Script, Settings, Visit
from scbu.records.cohort import Entry
from scbu.records.sweep import Wording

USUAL = Wording()
_ON_A_CLUSTER = 1000


class Written(Record):
    """A script, or why there is none."""

    script: Script | None = None
    failure: str = ""
    key: str = ""
    """A hash of all that a panel's answer, or its report, could depend on."""
    likeness: str = ""
    """The same for copies of one visit."""
    recordings: list[str] = Field(default_factory=list)
    """The same for two codings of one recording."""
    origins: list[Origin] = Field(default_factory=list)
    """Its visit, if it has a script."""


Scripts = dict[int, dict[Wording, Written]]
"""By row of the cohort."""


def write_scripts(study: Study, wordings: Sequence[Wording], cluster: Executor | None) -> Scripts:
    """Every visit in every wording."""
    scripts: Scripts = {entry.row: {} for entry in study.entries}
    jobs, sweep, code = [], study.sweep, store.code_digest()
    surroundings = cache(_surroundings)
    for entry in study.entries:
        settings = Settings(
            codes=sweep.codes, protocol=sweep.protocol, templates=sweep.templates, observation=entry.observation
        )
        try:
            visit = open_visit(entry.path, settings)
            around = surroundings(visit.protocol, visit.templates)
            files = list(_inputs(entry, visit, settings))
        except (ScbuError, OSError) as error:
            scripts[entry.row] = dict.fromkeys(wordings, Written(failure=one_line(error)))
            continue
        inputs = digest(around, visit.model_dump(), visit.child.name, sweep.context, files)
        keys = {wording: digest(inputs, wording.model_dump()) for wording in wordings}
        scripts[entry.row] = {w: found for w, key in keys.items() if (found := _cached(key, visit))}
        if missing := [wording for wording in wordings if wording not in scripts[entry.row]]:
            job = partial(write_visit, entry.path, settings, entry.captions, missing, sweep.context, around, code)
            jobs.append(((entry.row, {wording: keys[wording] for wording in missing}), job))
    with progress.bar("Scripts", len(jobs), "visit") as bar:
        # Perception already uses every core of this machine.
        for (row, keys), done in run_jobs(jobs, cluster, _ON_A_CLUSTER if cluster else 1):
            scripts[row] |= done or dict.fromkeys(keys, Written(failure="each worker that read this visit died"))
            for wording, key in keys.items():
                if (written := scripts[row][wording]).script:
                    Cached("scripts", f"{key}.json", written.origins).write(written.model_dump_json())
            bar.update()
    for wording in wordings:
        if not any(each[wording].script for each in scripts.values()):
            first = next(iter(scripts.values()))[wording].failure
            raise InputError(f"{sweep.cohort}: none of its visits could be read. The first: {first}")
    return scripts


def write_visit(
    path: Path,
    settings: Settings,
    captions: Path | None,
    wordings: list[Wording],
    context: bool,
    around: str,
    code: str,
) -> dict[Wording, Written]:
    """One visit's scripts. It is not told the label."""
    store.check_code(code)
    found, source = {}, None
    for wording in wordings:
        try:
            if source is None:
                case = _opened(path, settings, context)
                origins, source = [origin_of(path, case.visit)], Wordings(case, captions)
            script = source.script(wording)
        except Exception as error:  # One visit's fault, whatever it is, must not end a run of days.
            if is_out_of_space(error):  # No fault of the visit's, and it would lower the figures.
                raise
            if source is None:
                return dict.fromkeys(wordings, Written(failure=one_line(error)))
            found[wording] = Written(failure=one_line(error))
        else:
            key = digest(around, script.model_dump_json(exclude={"protocol"}), script.child.name)
            likeness = digest(script.model_dump_json(include={"trials"}))
            found[wording] = Written(
                script=script, key=key, likeness=likeness, recordings=_recordings(case.visit), origins=origins
            )
    return found


def _recordings(visit: Visit) -> list[str]:
    files = filter(None, (*visit.videos, visit.log))
    return [digest(each.path.resolve(), each.offset, visit.face, visit.observation) for each in files]


def _opened(path: Path, settings: Settings, context: bool) -> Case:
    case = Case.open(path, settings)
    return case if context else replace(case, visit=case.visit.model_copy(update={"context": ""}))


def _cached(key: str, visit: Visit) -> Written | None:
    """No file holds the child's name, and redaction needs it."""
    entry = Cached("scripts", f"{key}.json")
    if not ((written := entry.record(Written)) and (script := written.script)):
        return None
    entry.claim(written.origins)
    child = script.child.model_copy(update={"name": visit.child.name})
    return written.model_copy(update={"script": script.model_copy(update={"child": child})})


def _surroundings(protocol: Path | None, templates: Path | None) -> str:
    if templates:
        templating.check_folder(templates)
    return digest(store.code_digest(), load_protocol(protocol).model_dump(), templating.sources(templates))


def _inputs(entry: Entry, visit: Visit, settings: Settings) -> Iterator[object]:
    """Files go by size and times, since reading a cohort's videos only to hash them takes hours."""
    corrections = review_folder(entry.path, settings).journal
    for file in filter(None, [*files_of(visit_file(entry.path), visit), corrections, entry.captions]):
        with suppress(OSError):
            yield file, (stat := file.stat()).st_size, stat.st_mtime_ns, stat.st_ctime_ns
    if visit.videos and not visit.log:
        with suppress(ImportError, ScbuError):  # Only the workers may have the extra.
            from scbu.perception import registry
            from scbu.perception.plugin import FramePlugin, SoundPlugin

            yield [step.key for step in (*registry.steps(visit, FramePlugin), *registry.steps(visit, SoundPlugin))]
