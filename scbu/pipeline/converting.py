"""Events out: as they are, in a lab's own tool, or as a draft of a code map."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from scbu import progress
from scbu.drafts import write_private
from scbu.errors import InputError
from scbu.files import set_aside
from scbu.formats import boris_writer, events_csv
from scbu.paradigms import coverage, drafting
from scbu.pipeline.case import Case
from scbu.pipeline.watching import Machine
from scbu.records import AnyPath, Coding, Event, Settings
from scbu.records.event import TRANSLATED

_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def read_events(path: AnyPath, **settings: Unpack[Settings]) -> Coding:
    """Any input's events. It needs no trials, and a file's own codes are kept unless they are mapped."""
    return _coding(Machine(Case.open(path, settings)))


def export_events(path: AnyPath, file: AnyPath, **settings: Unpack[Settings]) -> Coding:
    """Write any input's events as a table (.csv, .tsv), for ELAN (.eaf) or as a BORIS project (.boris).

    A different file of that name is kept beside it, with `.bak` added.
    """
    target = Path(file)
    if (suffix := target.suffix.lower()) not in (*_DELIMITERS, ".eaf", ".boris"):
        raise InputError(f"{target}: events are written as .csv, .tsv, .eaf (ELAN) or .boris")
    case = Case.open(path, settings)
    case.check_output(target)
    coding, notes = _coding(machine := Machine(case)), list[str]()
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


def _coding(machine: Machine) -> Coding:
    case = machine.case
    coding = case.corrected(machine.complete(case.human_coding()))
    coding = coverage.self_describing(coding, case.protocol, mapped=case.visit.codes is not None)
    if case.translator.rewords and (mark := Event(0.0, 0.0, "room", TRANSLATED)) not in coding.events:
        coding = coding.model_copy(update={"events": [mark, *coding.events]})
    unknown = coverage.unplaced_note(coding.events, case.protocol)
    return coding.model_copy(update={"notes": [*coding.notes, unknown]}) if unknown else coding


def _write(file: Path, text: str) -> None:
    if kept := set_aside(file, text):
        progress.log.warning("The earlier %s is kept as %s.", file.name, kept.name)
    write_private(file, text)
