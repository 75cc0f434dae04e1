"""From an input to its script."""

from dataclasses import replace
from typing import Unpack

from scbu import templating
from scbu.errors import InputError
from scbu.paradigms import coverage
from scbu.paradigms.loading import is_shipped
from scbu.paradigms.measures import measure
from scbu.paradigms.trials import count_domains, score_trials
from scbu.pipeline.case import Case, has_trials, naming
from scbu.pipeline.watching import Machine
from scbu.prompts.privacy import anonymous
from scbu.prompts.script import write_script
from scbu.records import AnyPath, Coding, Protocol, Script, Settings, Visit


def script(path: AnyPath, **settings: Unpack[Settings]) -> Script:
    """Any input's trials, scored and put into words."""
    return script_of_case(Case.open(path, settings))


def script_of_case(case: Case) -> Script:
    """The script of an input that is open. This is where perception runs, if it must."""
    visit = case.visit
    if visit.templates:
        templating.check_folder(visit.templates)
    if not is_shipped(visit.protocol):
        with naming(visit.protocol):
            case = replace(case, protocol=anonymous(case.protocol, visit.child.name))
    protocol, human, machine = case.protocol, case.human_coding(), Machine(case)
    if not (has_trials(human.events) or machine.proposals()):
        advice = coverage.unplaced_note(human.events, protocol) or (
            "List the trials in events.csv, as rows such as '60,77,doctor,trial,P2', "
            "and name that file and any video or log in a visit.yaml"
        )
        raise InputError(f"{case.path}: no trial could be placed. {'. '.join([advice, *machine.advice()])}")
    coding = machine.complete(human, only_trials=True)
    trials = case.trials(coding)
    noted = coding.model_copy(update={"notes": [*coding.notes, *coverage.notes(visit, coding, trials, protocol)]})
    return write_script(visit, noted, trials, count_domains(trials, protocol), measure(coding, trials), protocol)


def script_of(visit: Visit, coding: Coding, protocol: Protocol) -> Script:
    """The script of events that come from no file."""
    trials = score_trials(coding, protocol)
    return write_script(visit, coding, trials, count_domains(trials, protocol), measure(coding, trials), protocol)
