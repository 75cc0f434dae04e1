"""From an input to its script, and on to an assessment."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack, cast

from scbu import templating
from scbu.agents.panels import choose_panel
from scbu.agents.rubric import read_by_rubric
from scbu.agents.verdict import changes_of_mind, conclude, stability
from scbu.errors import InputError
from scbu.files import write_private
from scbu.paradigms import coverage
from scbu.paradigms.loading import is_shipped
from scbu.paradigms.measures import measure
from scbu.paradigms.trials import count_domains
from scbu.pipeline.case import Case, has_trials, naming
from scbu.pipeline.watching import Machine
from scbu.prompts import conversation
from scbu.prompts.privacy import anonymous, without_name
from scbu.prompts.script import write_script
from scbu.records import AnyPath, Assessment, Member, Script, Settings, Usage
from scbu.records.plan import Plan
from scbu.report.html import render_report

if TYPE_CHECKING:
    from scbu.agents.bench import Bench


class _PanelOptions(TypedDict, total=False):
    decider: str | None
    strategy: str | None
    rounds: int | None
    repeat: int | None
    budget: float | None
    share_context: bool | None


class Options(Settings, _PanelOptions, total=False):
    """Keys of `visit.yaml` and of a panel file that a call may give too. They outrank the files'."""


def script(path: AnyPath, **settings: Unpack[Settings]) -> Script:
    """Any input's trials, scored and put into words."""
    return _script(Case.open(path, settings))


def _script(case: Case) -> Script:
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


def first_prompt(written: Script) -> str:
    """The whole first prompt, as a remote model gets it."""
    messages = conversation.opening(written, Member(model="rubric"), share_context=False)
    return "\n\n".join(message.content for message in messages) + "\n"


def assess(
    path: AnyPath,
    models: str | Sequence[str] = (),
    *,
    panel: AnyPath | None = None,
    out: AnyPath | None = None,
    **options: Unpack[Options],
) -> Assessment:
    """Have a panel judge a visit. With neither `models` nor a `panel`, the embedded panel runs.

    With `out`, also writes `result.json`, `script.txt` and `report.html` into that folder.
    """
    from scbu.agents.audit import audit
    from scbu.agents.graph import deliberate

    case, bench = _open(path, models, panel, options)
    files = [] if out is None else [Path(out, name) for name in ("script.txt", "report.html", "result.json")]
    case.check_output(*files)
    bench.prepare()
    written, chosen = _script(case), bench.panel
    rubric = read_by_rubric(written)
    first, *others = sittings = [deliberate(written, bench, repeat) for repeat in range(chosen.repeat)]
    repeats = [conclude(written, chosen, rubric, sitting.last, sitting.decision) for sitting in sittings]
    exchanges = [exchange for sitting in sittings for exchange in sitting.exchanges]
    usage = bench.ledger.usage
    assessment = Assessment(
        **dict(conclude(written, chosen, rubric, first.last, first.decision, repeats[1:])),
        source=without_name(", ".join(filter(None, [_label(Path(path)), case.visit.observation])), written.child.name),
        sources=written.sources,
        child=written.child.model_copy(update={"name": ""}),
        context=written.context,
        protocol=written.protocol.name,
        criteria=written.protocol.criteria,
        counts=written.counts,
        trials=written.trials,
        emotion=written.emotion,
        measures=written.measures,
        rubric=rubric,
        strategy=chosen.method,
        rounds=first.rounds,
        decision=first.decision,
        changes=changes_of_mind(first.rounds),
        stability=stability(repeats) if others else None,
        usage=usage.model_copy(update={"cached": Usage.of(exchanges).calls - usage.calls}),
        notes=written.notes,
        script=written.text,
        version=version("scbu"),
        audit=audit(written, bench, exchanges),
    )
    if files:
        report = render_report(assessment, written.templates)
        contents = (assessment.script, report, assessment.model_dump_json(indent=2) + "\n")
        for file, content in zip(files, contents, strict=True):
            write_private(file, content)
    return assessment


def dry_run(
    path: AnyPath, models: str | Sequence[str] = (), *, panel: AnyPath | None = None, **options: Unpack[Options]
) -> Plan:
    """What `assess` would send where, with tokens and cost. No model is called, and no key is needed."""
    from scbu.agents.planning import plan

    case, bench = _open(path, models, panel, options)
    return plan(_script(case), bench)


def _open(path: AnyPath, models: str | Sequence[str], panel: AnyPath | None, options: Options) -> "tuple[Case, Bench]":
    from scbu.agents.bench import Bench

    of_panel = {key: value for key, value in options.items() if key in _PanelOptions.__annotations__}
    settings = {key: value for key, value in options.items() if key not in of_panel}
    return Case.open(path, cast(Settings, settings)), Bench(choose_panel(models, panel, **of_panel))


def _label(path: Path) -> str:
    """Enough of a path to tell visits apart, since many files are called visit.yaml or events.csv."""
    path = path.absolute()
    return f"{path.parent.name}/{path.name}" if path.stem.lower() in ("visit", "events", "log") else path.name
