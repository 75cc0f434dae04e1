"""A panel, seated: its judges and decider, connected once for any number of visits."""

from collections.abc import Sequence
from functools import partial

from scbu.agents.agent import Agent, Connect
from scbu.agents.backends import Backend, Request, connect
from scbu.agents.budget import GREETING, Budget, highest_cost
from scbu.agents.client import ask
from scbu.agents.model_check import standing_of
from scbu.prompts import conversation
from scbu.records import Completion, Message, Opinion, Panel, Script
from scbu.records.prompt_options import PLAIN, PromptOptions
from scbu.util.errors import InputError


class PanelRuntime:
    """With `fresh`, members sit whatever their earlier checks found."""

    def __init__(
        self,
        panel: Panel,
        fresh: bool = False,
        budget: Budget | None = None,
        prompt_options: PromptOptions = PLAIN,
        connect: Connect = connect,
    ) -> None:
        self.panel, self.budget = panel, budget or Budget(panel.budget)
        seats = zip(panel.members, panel.names, strict=True)
        self.agents = [Agent(member, name, self.budget, connect) for member, name in seats]
        chair = panel.decider
        self.decider = chair and Agent(chair, chair.name or chair.model, self.budget, connect)
        self.models = {agent: agent.backend for agent in (*self.agents, self.decider) if agent and agent.backend}
        self.prompt_options, self._fresh = prompt_options, fresh
        self._seat()

    def _seat(self) -> None:
        """Settle who is asked, and what they may be sent."""
        for agent, backend in self.models.items():
            agent.standing = None if self._fresh else standing_of(backend)
        self.asked = {agent: backend for agent, backend in self.models.items() if agent.counted}
        # A member could quote the context to the others, so one remote member keeps it from all.
        self.share_context = self.panel.share_context or all(agent.private for agent in self.asked)
        counted = [agent for agent in self.agents if agent.counted]
        can_discuss = self.panel.method == "debate" and any(agent.backend for agent in counted)
        self.discussions = self.panel.rounds if can_discuss else 0
        self.check_private(self.prompt_options.confidential)

    def check_private(self, confidential: str) -> None:
        """Refuse what only private models may read. One remote member is enough, since another could quote it."""
        for agent, backend in self.asked.items():
            if confidential and not agent.private:
                why = "is neither"
                if backend.relayed:
                    why = "is passed on by its server to another"
                elif backend.on_this_machine and not backend.confirmed:
                    why = "is on a server that did not answer, or does not list it"
                raise InputError(
                    f"{confidential} go only to models on this machine or marked 'private: true', "
                    f"and {agent.name} {why}"
                )

    def opening(self, script: Script, agent: Agent) -> list[Message]:
        """A member's prompt for an independent opinion."""
        share_context = self.share_context and agent.backend is not None  # The rubric reads no text.
        return conversation.opening(script, agent.member, share_context, self.prompt_options)

    def prepare(self) -> None:
        """Refuse a panel that lacks a key or a price before any member is paid, and confirm who the members are."""
        self._check_ready()
        self.confirm()
        self._check_ready()

    def confirm(self) -> None:
        """Find out which model is behind each name, where only a reply can tell."""
        for agent, backend in self.models.items():
            backend.confirm(partial(self._greet, agent.name, backend))
        # A model that was swapped has another standing, and may now be asked.
        self._seat()

    def _greet(self, name: str, backend: Backend, request: Request) -> Completion | None:
        return ask(name, backend, request, GREETING, self.budget).reply

    def _check_ready(self) -> None:
        for agent, backend in self.asked.items():
            backend.prepare()
            if self.panel.budget is not None and highest_cost(backend, 1, 1) is None:
                raise InputError(f"{agent.name}: its price is not known, so a budget needs its 'price' in a panel file")

    def chair(self, opinions: Sequence[Opinion]) -> Agent | None:
        """Who sums up: the panel's decider or, in a debate, the first language model that voted."""
        if not any(opinion.vote for opinion in opinions):
            return None
        if self.decider and self.decider.counted:
            return self.decider
        voters = (agent for agent, opinion in zip(self.agents, opinions, strict=True) if agent.backend and opinion.vote)
        return next(voters, None) if self.panel.method == "debate" else None
