"""Events out: as they are, in a lab's own tool, or as a draft of a code map."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from scbu import progress
from scbu.drafts import write_private
from scbu.errors import InputError
from scbu.files import set_aside
from scbu.formats import boris_writer, events_csv
from scbu.paradigms import coverage, drafting
from scbu.pipeline.case import Case
from scbu.pipeline.saving import as_if_saved
from scbu.pipeline.watching import Machine
from scbu.records import AnyPath, Coding, Event, Settings
from scbu.records.event import TRANSLATED
from scbu.records.notes import Note

if TYPE_CHECKING:
    from scbu.records.log import Log

_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def read_events(path: AnyPath, *, log: "Log | None" = None, **settings: Unpack[Settings]) -> Coding:
    """Any input's events. It needs no trials, and a file's own codes are kept unless they are mapped.

    A `log` takes the place of the visit's own, or of running perception on its videos.
    """
    case = Case.open(path, settings)
    return _coding(Machine(case if log is None else replace(case, log=as_if_saved(log))))


def export_events(
    path: AnyPath, file: AnyPath, *, coding: Coding | None = None, **settings: Unpack[Settings]
) -> Coding:
    """Write any input's events as a table (.csv, .tsv), for ELAN (.eaf) or as a BORIS project (.boris).

    A `coding` takes the place of the visit's events. A different file of that name is kept, with `.bak` added.
    """
    target = Path(file)
    if (suffix := target.suffix.lower()) not in (*_DELIMITERS, ".eaf", ".boris"):
        raise InputError(f"{target}: events are written as .csv, .tsv, .eaf (ELAN) or .boris")
    case = Case.open(path, settings)
    case.check_output(target)
    coding, notes = _coding(machine := Machine(case), coding), list[Note]()
    recordings = machine.cameras.recordings if case.visit.videos and suffix not in _DELIMITERS else []
    if suffix == ".eaf":
        from scbu.formats import elan_writer

        text, notes = elan_writer.write(coding.events, case.protocol, [recording.video for recording in recordings])
    elif suffix == ".boris":
        text = boris_writer.write(coding.events, case.protocol, recordings)
    else:
        text = events_csv.write(coding.events, _DELIMITERS[suffix])
    _write(target, text)
    return coding.model_copy(update={"notes": [*coding.notes, *notes]})


def events_as_csv(events: Sequence[Event]) -> str:
    """Events in the form of `events.csv`."""
    return events_csv.write(events)


def draft_codes(*paths: AnyPath, out: AnyPath | None = None, **settings: Unpack[Settings]) -> str:
    """A code map with an empty entry for each code of these inputs that cannot be placed yet."""
    cases = [Case.open(path, settings) for path in paths]
    if not (documents := [document for case in cases for document in case.documents]):
        raise InputError(f"{', '.join(map(str, paths))}: holds no coded events")
    events = (event for document in documents for event in document.events)
    references = {tier for document in documents for tier in document.references}
    text = drafting.draft(events, references, cases[0].translator, cases[0].code_map)
    if out is not None:
        for case in cases:
            case.check_output(Path(out))
        _write(Path(out), text)
    return text


def _coding(machine: Machine, given: Coding | None = None) -> Coding:
    case = machine.case
    coding = given or case.corrected(machine.complete(case.human_coding()))
    coding = coverage.self_describing(coding, case.protocol, mapped=case.visit.codes is not None)
    if case.translator.rewords and (mark := Event(0.0, 0.0, "room", TRANSLATED)) not in coding.events:
        coding = coding.model_copy(update={"events": [mark, *coding.events]})
    unknown = coverage.unplaced_note(coding.events, case.protocol)
    return coding.model_copy(update={"notes": [*coding.notes, unknown]}) if unknown else coding


def _write(file: Path, text: str) -> None:
    if kept := set_aside(file, text):
        progress.log.warning("The earlier %s is kept as %s.", file.name, kept.name)
    write_private(file, text)
