"""One job: a configuration's panel sits on one visit. It runs the same on a thread and on a Dask worker."""

import threading
from dataclasses import dataclass
from functools import cache, lru_cache

from pydantic import Field

from scbu.agents.backends import connect
from scbu.agents.bench import Bench
from scbu.agents.judges import Connect
from scbu.agents.rubric import read_by_rubric
from scbu.agents.spending import BudgetError, Ledger
from scbu.agents.verdict import conclude
from scbu.cache import Origin, about
from scbu.errors import InputError
from scbu.evals import store
from scbu.evals.workers import one_line
from scbu.pipeline.assessing import assessment_of
from scbu.records import Exchange, Panel, Record, Script, Usage, Vote
from scbu.records.briefing import Briefing
from scbu.records.cohort import SIMULATED
from scbu.records.evaluation import Outcome
from scbu.report.html import render_report

_reporting = threading.Lock()
"""Otherwise every thread with a wrong case compiles the templates at the same moment."""


class Sat(Record):
    """What came of a sitting."""

    outcome: Outcome
    report: str | None = None
    final: bool = False
    """Every call was answered, so sitting again would give the same."""
    paid: list[Exchange] = Field(default_factory=list, exclude=True)
    """A worker's calls, for the command's ledger."""


@dataclass(frozen=True)
class Seating:
    """A panel and its briefing, in a form that can be sent to a worker."""

    run: str
    code: str
    panel: Panel
    briefing: Briefing

    def bench(self, ledger: Ledger | None = None) -> Bench:
        """Members sit whatever `scbu models check` found, so that no figure depends on what is in a cache."""
        return Bench(self.panel, True, ledger, self.briefing, _connections(self.run))


@dataclass(frozen=True)
class Sitting:
    """The label only decides, afterwards, whether a report is written."""

    seating: Seating
    script: Script
    repeat: int
    label: Vote
    source: str
    simulated: bool
    origins: list[Origin]
    """The visit, and those that are its examples."""

    def __call__(self, ledger: Ledger | None = None) -> Sat:
        """Sit. Only what would stop every other sitting too is raised."""
        store.check_code(self.seating.code)
        bench = self.seating.bench(ledger)
        if ledger is None:
            bench.prepare()
        try:
            with about(self.origins):
                sat = self._sit(bench)
        except (BudgetError, InputError, OSError):
            raise
        except Exception as error:  # One visit's fault, whatever it is, must not end a run of days.
            sat = Sat(outcome=Outcome(failure=one_line(error)))
        return sat if ledger else sat.model_copy(update={"paid": bench.ledger.paid})

    def _sit(self, bench: Bench) -> Sat:
        from scbu.agents.deliberation import deliberate

        script = self.script
        held = deliberate(script, bench, self.repeat, result_only=True)
        verdict = conclude(script, bench.panel, read_by_rubric(script), held.last, held.decision)
        answered, usage = [exchange for exchange in held.exchanges if exchange.reply], Usage.of(held.exchanges)
        abstentions = [opinion.abstention for opinion in held.last if opinion.abstention and opinion.model != "rubric"]
        times = sorted(exchange.at for exchange in answered)
        outcome = Outcome(
            leaning=verdict.leaning,
            result=verdict.result,
            failure="" if verdict.leaning else next(iter(abstentions), "no trial could be judged"),
            usage=usage,
            abstentions=len(abstentions),
            versions=sorted({(exchange.member, exchange.reply.version) for exchange in answered if exchange.reply}),
            called=(times[0], times[-1]) if times else None,
        )
        report = None
        if self.repeat == 0 and verdict.leaning != self.label:
            assessment = assessment_of(script, bench, f"{'SIMULATED · ' * self.simulated}{self.source}", [held], usage)
            marked = assessment.model_copy(update={"notice": SIMULATED} if self.simulated else {})
            with _reporting:
                report = render_report(marked, script.templates)
        return Sat(outcome=outcome, report=report, final=all(exchange.is_final for exchange in held.exchanges))


@lru_cache(maxsize=4)
def _connections(run: str) -> Connect:
    """A run's jobs share their backends, and so their open connections."""
    return cache(connect)
