"""Every configuration on every test visit: from the cache, or else as jobs."""

import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

from scbu.agents.agent import occasion_in
from scbu.agents.budget import Budget
from scbu.evals import store
from scbu.evals.grid import Configuration
from scbu.evals.records.evaluation import Outcome
from scbu.evals.scripts import Scripts
from scbu.evals.splits import Split
from scbu.evals.study import Study
from scbu.evals.task import EvalTask, PanelSpec, TaskResult
from scbu.evals.workers import run_jobs
from scbu.records import Member, Panel
from scbu.records.prompt_options import Example, PromptOptions
from scbu.util import progress
from scbu.util.cache import Cached
from scbu.util.errors import ScbuError
from scbu.util.files import digest

_HOPELESS = 24
"""Sittings that fail in a row, with no reply ever, before a run gives up."""
_LIMITS = {"concurrency", "requests_per_minute", "tokens_per_minute", "limits_per", "timeout", "retries", "key_env"}


class Slot(NamedTuple):
    """Where a sitting's outcome belongs."""

    configuration: str
    repeat: int
    row: int


class Judging:
    """A run's sittings. Made before any slow work, so that a missing key or a remote model stops the run at once."""

    def __init__(self, study: Study, grid: Sequence[Configuration], clustered: bool) -> None:
        self._study, self._grid, self._run = study, grid, uuid.uuid4().hex
        self.budget = Budget(study.budget)
        members = [member for each in grid for member in (*each.panel.members, each.panel.decider) if member]
        # An account's limits and a budget must be counted in one place.
        self.on_workers = clustered and study.budget is None and not any(member.is_limited for member in members)
        self.done: dict[Slot, TaskResult] = {}
        self.pending: dict[Slot, tuple[Cached, EvalTask]] = {}
        for each in grid:
            confidential = "Labelled examples" if each.shots else "Video captions" * (each.wording.input == "captions")
            self._seating(each, PromptOptions()).runtime().check_private(confidential)

    def prepare(self) -> None:
        """Confirm the models, whose cached outcomes are about to be read. Workers check their own keys and prices."""
        for each in self._grid:
            runtime = self._seating(each, PromptOptions()).runtime()
            if self.on_workers:
                runtime.confirm()
            else:
                runtime.prepare()

    def take_stock(self, scripts: Scripts, split: Split, simulated: bool) -> None:
        """Sort the sittings into those that are done and those that are not."""
        for each in self._grid:
            shown = [(scripts[entry.row][each.wording], entry.label) for entry in split.examples[: each.shots]]
            teachers = [origin for written, _ in shown for origin in written.origins]
            prompt_options = PromptOptions(
                knowledge=each.knowledge,
                experience=each.experience,
                examples=tuple(Example.of(written.script, label) for written, label in shown),
                captions=each.wording.input == "captions",
            )
            seating = self._seating(each, prompt_options)
            seated = _identity(seating)
            for repeat in range(self._study.repeats if each.settings else 1):
                for entry in split.test:
                    slot, written = Slot(each.name, repeat, entry.row), scripts[entry.row][each.wording]
                    key = f"outcome-{digest(seated, written.key, repeat, entry.label, entry.name, simulated)}"
                    origins = [*written.origins, *teachers]
                    # Whoever deletes the replies, to sample afresh, must lose the outcomes too.
                    outcome = Cached("replies", f"{key}.json", origins)
                    if cached := outcome.record(TaskResult):
                        self.done[slot] = cached
                    else:
                        self.pending[slot] = (
                            outcome,
                            EvalTask(seating, written.script, repeat, entry.label, entry.name, simulated, origins),
                        )

    def send_batches(self) -> None:
        """Get the first opinions through the providers' batch interfaces."""
        from scbu.agents.batches import fill_cache

        runtimes = (
            (sitting, sitting.seating.runtime()) for _, sitting in self.pending.values() if sitting.script.can_be_judged
        )
        fill_cache(
            (
                (
                    agent.name,
                    backend,
                    agent.request(backend, s.script, runtime.opening(s.script, agent), s.repeat),
                    occasion_in(s.repeat, "round 0"),
                    s.origins,
                )
                for s, runtime in runtimes
                for agent in runtime.agents
                if (backend := agent.backend)
            ),
            self.budget,
        )

    def run(self, cluster: Executor | None) -> None:
        """Hold the sittings that are left. Each outcome is saved as it arrives."""
        cluster, calls = cluster if self.on_workers else None, self._study.sweep.concurrency
        widest = max([calls, *(member.concurrency or 0 for member in self._study.panel.members)])
        # Here, spare threads have the next prompt ready when a call ends. Workers' limits do not add up, so none there.
        at_once = calls if cluster else min(2 * widest, 512)
        jobs = ((slot, sitting if cluster else partial(sitting, self.budget)) for slot, sitting in self._in_order())
        answered, failures = any(sat.outcome.usage.calls for sat in self.done.values()), []
        with progress.bar("Judging", len(self.pending), "visit") as bar:
            for slot, sat in run_jobs(jobs, cluster, at_once):
                self.done[slot] = sat = sat or TaskResult(
                    outcome=Outcome(failure="each worker that took this visit died")
                )
                if sat.final:
                    self.pending[slot][0].write(sat.model_dump_json())
                else:
                    failures += [sat.outcome.failure] if sat.outcome.failure else []
                for exchange in sat.paid:
                    self.budget.record(exchange, exchange.cost or 0)
                answered = answered or bool(sat.outcome.usage.calls)
                if not answered and len(failures) >= _HOPELESS:
                    break
                bar.update()
        if failures and not answered and any(not each.panel.members[0].is_rubric for each in self._grid):
            raise ScbuError(f"no visit could be judged: {failures[0]}")

    def _in_order(self) -> Iterator[tuple[Slot, EvalTask]]:
        """Like prompts together, for the servers' prefix caches, and the members in turn, so that all are busy."""
        stages: dict[object, int] = {}
        stage = {
            each.name: stages.setdefault((each.panel.method, repr({**each.settings, "judge": ""})), len(stages))
            for each in self._grid
        }
        for slot in sorted(self.pending, key=lambda slot: (stage[slot.configuration], slot.repeat, slot.row)):
            yield slot, self.pending[slot][1]

    def _seating(self, each: Configuration, prompt_options: PromptOptions) -> PanelSpec:
        def limited(member: Member) -> Member:
            return member.model_copy(update={"concurrency": member.concurrency or self._study.sweep.concurrency})

        members, decider = list(map(limited, each.panel.members)), each.panel.decider and limited(each.panel.decider)
        panel: Panel = each.panel.model_copy(update={"members": members, "decider": decider})
        return PanelSpec(self._run, store.code_digest(), panel, prompt_options)


def _identity(seating: PanelSpec) -> str:
    """All that bears on an outcome. Limits and the budget do not."""
    panel = seating.panel.model_dump(exclude={"budget": True, "members": {"__all__": _LIMITS}, "decider": _LIMITS})
    places = [(backend.address, backend.identity) for backend in seating.runtime().models.values()]
    return digest(panel, places, seating.prompt_options.model_dump())
