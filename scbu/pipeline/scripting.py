"""From an input to its script."""

from dataclasses import replace
from typing import Unpack

from scbu import templating
from scbu.cache import about
from scbu.errors import InputError
from scbu.paradigms import coverage
from scbu.paradigms.clocks import other_clock
from scbu.paradigms.doubts import OTHER_CLOCK
from scbu.paradigms.loading import is_shipped
from scbu.paradigms.measures import measure
from scbu.paradigms.rows import joined
from scbu.paradigms.timeline import timeline_of
from scbu.paradigms.trials import count_domains, score_trials, trial_windows
from scbu.pipeline.case import Case, has_trials, naming
from scbu.pipeline.origins import origin_of
from scbu.pipeline.watching import Machine
from scbu.prompts.privacy import anonymous, without_name
from scbu.prompts.script import write_script
from scbu.records import AnyPath, Coding, Protocol, Script, Settings, Trial, Visit
from scbu.records.cohort import SIMULATED
from scbu.records.review import Entry


def script(path: AnyPath, **settings: Unpack[Settings]) -> Script:
    """Any input's trials, scored and put into words."""
    return script_of_case(Case.open_whole(path, settings))


def script_of_case(case: Case, coding: Coding | None = None) -> Script:
    """The script of an input that is open. Without its uncorrected `coding`, this is where perception runs."""
    visit, name = case.visit, case.visit.child.name
    if visit.templates:
        templating.check_folder(visit.templates)
    if not is_shipped(visit.protocol):
        with naming(visit.protocol):
            case = replace(case, protocol=anonymous(case.protocol, name))
    coding = case.corrected(_marked(coding or uncorrected_coding(case)))
    coding = coding.model_copy(update={"events": joined(coding.events, case.protocol)})
    if not (trials := case.trials(coding)):
        raise InputError(f"{case.path}: no trial could be placed. Mark the trials in `scbu review`")
    notes = [*coding.notes, *coverage.notes(visit, coding, trials, case.protocol)]
    if trials[0].doubt_code == OTHER_CLOCK.code:
        notes += filter(None, [other_clock(coding.events, trial_windows(coding.events, case.protocol), case.protocol)])
    written = _script(visit, coding.model_copy(update={"notes": notes}), case.protocol, trials)
    entries = [Entry(by=each.by, at=each.at, words=without_name(each.words, name)) for each in case.corrections]
    return written.model_copy(update={"corrections": entries})


def uncorrected_coding(case: Case) -> Coding:
    """A person's coding and the machine's, of the time around the trials."""
    with about([origin_of(case.path, case.visit)] if case.visit.videos else []):
        return _coding(case)


def _coding(case: Case) -> Coding:
    human, machine = case.human_coding(), Machine(case)
    if not (has_trials(human.events) or machine.proposals()):
        advice = coverage.unplaced_note(human.events, case.protocol) or (
            "Mark the trials in `scbu review`, or list them in events.csv, as rows such as '60,77,doctor,trial,P2', "
            "and name that file and any video or log in a visit.yaml"
        )
        raise InputError(f"{case.path}: no trial could be placed. {'. '.join([advice, *machine.advice()])}")
    return machine.complete(human, only_trials=True)


def script_of(visit: Visit, coding: Coding, protocol: Protocol) -> Script:
    """The script of events that come from no file."""
    return _script(visit, coding, protocol, score_trials(coding, protocol))


def _script(visit: Visit, coding: Coding, protocol: Protocol, trials: list[Trial]) -> Script:
    counts, measures = count_domains(trials, protocol), measure(coding, trials, protocol)
    written = write_script(visit, coding, trials, counts, measures, protocol)
    return written.model_copy(update={"timeline": timeline_of(coding, trials, protocol)})


def _marked(coding: Coding) -> Coding:
    """A simulated visit's log says so in its notes, and its events in the first one's."""
    if SIMULATED.code not in coding.note_codes and not any(event.note == SIMULATED for event in coding.events):
        return coding
    notes = [SIMULATED, *(note for note in coding.notes if note.code != SIMULATED.code)]
    return coding.model_copy(update={"notes": notes, "sources": ["a simulation"]})
