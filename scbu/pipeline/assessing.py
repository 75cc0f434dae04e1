"""From a script to an assessment."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING, TypedDict, Unpack, cast

from scbu.agents.panels import choose_panel
from scbu.agents.rubric import read_by_rubric
from scbu.agents.verdict import changes_of_mind, conclude, stability
from scbu.cache import Origin, about
from scbu.errors import InputError
from scbu.pipeline.case import Case
from scbu.pipeline.origins import origin_of
from scbu.pipeline.results import result_files, write_result
from scbu.pipeline.scripting import script_of_case
from scbu.pipeline.teaching import USUAL_SHOTS, examples_for
from scbu.prompts import conversation
from scbu.prompts.privacy import without_name
from scbu.records import AnyPath, Assessment, Member, Script, Settings, Usage
from scbu.records.briefing import Briefing
from scbu.records.plan import Plan
from scbu.records.script import Findings

if TYPE_CHECKING:
    from scbu.agents.bench import Bench
    from scbu.agents.deliberation import Deliberation


class _PanelOptions(TypedDict, total=False):
    decider: str | None
    strategy: str | None
    rounds: int | None
    repeat: int | None
    budget: float | None
    share_context: bool | None


class Options(Settings, _PanelOptions, total=False):
    """Keys of `visit.yaml` and of a panel file that a call may give too. They outrank the files'."""

    examples: AnyPath | None
    """A cohort from which the panel is shown `shots` labelled children. Only a private panel may be."""
    shots: int | None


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
    case, bench = _open(path, models, panel, options)
    if out is not None:
        case.check_output(*result_files(out))
    bench.prepare()
    origin = origin_of(case.path, case.visit)
    written, bench, examples = _briefed(case, bench, options)
    assessment = judge(written, bench, case.label, [origin, *examples])
    if out is not None:
        write_result(assessment, out, written.templates)
    return assessment


def judge(written: Script, bench: "Bench", source: str, origins: Sequence[Origin]) -> Assessment:
    """A seated panel's assessment of a script. `source` names the visit in the result, and `origins` in the cache."""
    from scbu.agents.deliberation import deliberate

    with about(origins):
        sittings = [deliberate(written, bench, repeat) for repeat in range(bench.panel.repeat)]
    return assessment_of(written, bench, source, sittings, bench.ledger.usage)


def assessment_of(
    written: Script, bench: "Bench", source: str, sittings: "Sequence[Deliberation]", usage: Usage
) -> Assessment:
    """What a panel's sittings come to. `usage` is what was paid for them."""
    from scbu.agents.audit import audit

    chosen, rubric = bench.panel, read_by_rubric(written)
    first, *others = sittings
    repeats = [conclude(written, chosen, rubric, sitting.last, sitting.decision) for sitting in sittings]
    exchanges = [exchange for sitting in sittings for exchange in sitting.exchanges]
    return Assessment(
        **dict(conclude(written, chosen, rubric, first.last, first.decision, repeats[1:])),
        **{key: getattr(written, key) for key in Findings.model_fields},
        source=without_name(source, written.child.name),
        child=written.child.model_copy(update={"name": ""}),
        protocol=written.protocol.name,
        criteria=written.protocol.criteria,
        rubric=rubric,
        strategy=chosen.method,
        rounds=first.rounds,
        decision=first.decision,
        changes=changes_of_mind(first.rounds),
        stability=stability(repeats) if others else None,
        usage=usage.model_copy(update={"cached": Usage.of(exchanges).calls - usage.calls}),
        script=written.text,
        version=version("scbu"),
        audit=audit(written, bench, exchanges),
    )


def dry_run(
    path: AnyPath, models: str | Sequence[str] = (), *, panel: AnyPath | None = None, **options: Unpack[Options]
) -> Plan:
    """What `assess` would send where, with tokens and cost. No model is called, and no key is needed."""
    from scbu.agents.planning import plan

    case, bench = _open(path, models, panel, options)
    written, bench, _ = _briefed(case, bench, options)
    return plan(written, bench)


def _open(path: AnyPath, models: str | Sequence[str], panel: AnyPath | None, options: Options) -> "tuple[Case, Bench]":
    from scbu.agents.bench import Bench

    of_panel = {key: value for key, value in options.items() if key in _PanelOptions.__annotations__}
    settings = {key: value for key, value in options.items() if key not in (*of_panel, "examples", "shots")}
    case, bench = Case.open_whole(path, cast(Settings, settings)), Bench(choose_panel(models, panel, **of_panel))
    if options.get("examples"):
        bench.check_private("Labelled examples")
    elif options.get("shots"):
        raise InputError("shots need examples: name the cohort to draw them from")
    return case, bench


def _briefed(case: Case, bench: "Bench", options: Options) -> "tuple[Script, Bench, list[Origin]]":
    from scbu.agents.bench import Bench

    written, cohort, shots = script_of_case(case), options.get("examples"), options.get("shots")
    if not cohort or shots == 0 or not bench.asked:
        return written, bench, []
    shared = Settings(codes=options.get("codes"), protocol=options.get("protocol"), templates=options.get("templates"))
    examples, origins, note = examples_for(case, written, cohort, shots or USUAL_SHOTS, shared)
    noted = written.model_copy(update={"notes": [*written.notes, note]})
    return noted, Bench(bench.panel, briefing=Briefing(examples=examples)), origins
