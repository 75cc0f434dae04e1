"""The stages as Python calls them: from a path, as the commands do, or from the record of the stage before."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Unpack

from scbu import progress, templating
from scbu.agents.panels import choose_panel
from scbu.errors import InputError, check_keywords
from scbu.files import check_output
from scbu.paradigms.trials import count_domains
from scbu.pipeline import assessing, checking, comparing, converting, watching
from scbu.pipeline.assessing import Options
from scbu.pipeline.case import Case
from scbu.pipeline.origins import origin_of
from scbu.pipeline.results import result_files, write_result
from scbu.pipeline.scripting import script_of_case
from scbu.prompts.privacy import without_name
from scbu.records import AnyPath, Assessment, Coding, Script, Settings
from scbu.records.notes import Note
from scbu.records.plan import Plan

if TYPE_CHECKING:
    from scbu.agents.bench import Bench

_FROM_PYTHON = "Events given from Python, where they may have been changed"
_NEED_THE_VISIT = {*Settings.__annotations__, "examples", "shots"}

agree = progress.interruptible(comparing.agree)
check_models = progress.interruptible(checking.check_models)
export_events = progress.interruptible(converting.export_events)
perceive = progress.interruptible(watching.perceive)
read_events = progress.interruptible(converting.read_events)


@progress.interruptible
def script(path: AnyPath, *, coding: Coding | None = None, **settings: Unpack[Settings]) -> Script:
    """Any input's trials, scored and put into words.

    A `coding` takes the place of all of the visit's events. The child and the protocol are still the visit's.
    """
    case = Case.open_whole(_visit(path), settings)
    if coding is None:
        written = script_of_case(case)
    else:
        written = script_of_case(replace(case, corrections=[]), _given(coding))
        written = written.model_copy(update={"sources": [*written.sources, _FROM_PYTHON]})
    return _redacted(written).model_copy(update={"origin": origin_of(case.path, case.visit)})


def _redacted(written: Script) -> Script:
    """Without the child's name in the free text that Python may have added."""
    hidden = partial(without_name, name=written.child.name)
    texts = {
        "notes": [Note.of(note).reworded(hidden) for note in written.notes],
        "sources": [*map(hidden, written.sources)],
    }
    return written.model_copy(update={"context": hidden(written.context), **texts})


def _given(coding: Coding) -> Coding:
    """What `read_events` gives holds the review's corrections already, and the script notes unplaced codes afresh."""
    return coding.replace(
        events=sorted(dict.fromkeys(coding.events), key=attrgetter("start")),
        notes=[note for note in coding.notes if Note.of(note).code != "unplaced"],
    )


@progress.interruptible
def assess(
    path: AnyPath | Script,
    models: str | Sequence[str] = (),
    *,
    panel: AnyPath | None = None,
    out: AnyPath | None = None,
    **options: Unpack[Options],
) -> Assessment:
    """Have a panel judge a visit, or its script. With neither `models` nor a `panel`, the embedded panel runs.

    With `out`, also writes `result.json`, `script.txt` and `report.html` into that folder.
    """
    if not isinstance(path, Script):
        return assessing.assess(_visit(path), models, panel=panel, out=out, **options)
    written, bench = _seated(path, models, panel, options)
    if out is not None:
        check_output(result_files(out), [])
    bench.prepare()
    assessment = assessing.judge(
        written, bench, "A script given from Python", [written.origin] if written.origin else []
    )
    if out is not None:
        write_result(assessment, out, written.templates)
    return assessment


@progress.interruptible
def dry_run(
    path: AnyPath | Script,
    models: str | Sequence[str] = (),
    *,
    panel: AnyPath | None = None,
    **options: Unpack[Options],
) -> Plan:
    """What `assess` would send where, with tokens and cost. No model is called, and no key is needed."""
    from scbu.agents.planning import plan

    if isinstance(path, Script):
        return plan(*_seated(path, models, panel, options))
    return assessing.dry_run(_visit(path), models, panel=panel, **options)


def _visit(path: AnyPath) -> AnyPath:
    """A log or a coding does not know the child, on whom the result and the redaction depend."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(
            f"expected a path, not a {type(path).__name__}. Records are passed on as read_events(visit, log=log), "
            "script(visit, coding=coding) and assess(script)"
        )
    return path


def _seated(
    written: Script, models: str | Sequence[str], panel: AnyPath | None, options: Options
) -> "tuple[Script, Bench]":
    from scbu.agents.bench import Bench

    check_keywords(options, Options.__annotations__)
    given = {key: value for key, value in options.items() if value is not None}
    if misplaced := given.keys() & _NEED_THE_VISIT:
        raise InputError(f"'{min(misplaced)}' goes with a visit's path, and this script is written already")
    counts = count_domains(written.trials, written.protocol)
    # A script of format 1 does not say how many trials were not given.
    if [count.replace(not_given=0) for count in counts] != [count.replace(not_given=0) for count in written.counts]:
        raise InputError(
            "the script's trials and counts differ. Correct its events, and make it again: script(visit, coding=...)"
        )
    if written.templates:
        templating.check_folder(written.templates)
    return _redacted(written.model_copy(update={"counts": counts})), Bench(choose_panel(models, panel, **given))
