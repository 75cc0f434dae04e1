"""A panel, seated: its judges and decider, connected once for any number of visits."""

from collections.abc import Sequence
from functools import partial

from scbu.agents.backends import Backend, Request, connect
from scbu.agents.calls import ask
from scbu.agents.judges import Connect, Judge
from scbu.agents.spending import GREETING, Ledger, highest_cost
from scbu.agents.standings import standing_of
from scbu.errors import InputError
from scbu.prompts import conversation
from scbu.records import Completion, Message, Opinion, Panel, Script
from scbu.records.briefing import PLAIN, Briefing


class Bench:
    """With `fresh`, members sit whatever their earlier checks found."""

    def __init__(
        self,
        panel: Panel,
        fresh: bool = False,
        ledger: Ledger | None = None,
        briefing: Briefing = PLAIN,
        connect: Connect = connect,
    ) -> None:
        self.panel, self.ledger = panel, ledger or Ledger(panel.budget)
        seats = zip(panel.members, panel.names, strict=True)
        self.judges = [Judge(member, name, self.ledger, connect) for member, name in seats]
        chair = panel.decider
        self.decider = chair and Judge(chair, chair.name or chair.model, self.ledger, connect)
        self.models = {judge: judge.backend for judge in (*self.judges, self.decider) if judge and judge.backend}
        self.briefing, self._fresh = briefing, fresh
        self._seat()

    def _seat(self) -> None:
        """Settle who is asked, and what they may be sent."""
        for judge, backend in self.models.items():
            judge.standing = None if self._fresh else standing_of(backend)
        self.asked = {judge: backend for judge, backend in self.models.items() if judge.counted}
        # A member could quote the context to the others, so one remote member keeps it from all.
        self.share_context = self.panel.share_context or all(judge.private for judge in self.asked)
        counted = [judge for judge in self.judges if judge.counted]
        can_discuss = self.panel.method == "debate" and any(judge.backend for judge in counted)
        self.discussions = self.panel.rounds if can_discuss else 0
        self.check_private(self.briefing.confidential)

    def check_private(self, confidential: str) -> None:
        """Refuse what only private models may read. One remote member is enough, since another could quote it."""
        for judge, backend in self.asked.items():
            if confidential and not judge.private:
                why = "is neither"
                if backend.relayed:
                    why = "is passed on by its server to another"
                elif backend.on_this_machine and not backend.confirmed:
                    why = "is on a server that did not answer, or does not list it"
                raise InputError(
                    f"{confidential} go only to models on this machine or marked 'private: true', "
                    f"and {judge.name} {why}"
                )

    def opening(self, script: Script, judge: Judge) -> list[Message]:
        """A member's prompt for an independent opinion."""
        share_context = self.share_context and judge.backend is not None  # The rubric reads no text.
        return conversation.opening(script, judge.member, share_context, self.briefing)

    def prepare(self) -> None:
        """Refuse a panel that lacks a key or a price before any member is paid, and confirm who the members are."""
        self._check_ready()
        self.confirm()
        self._check_ready()

    def confirm(self) -> None:
        """Find out which model is behind each name, where only a reply can tell."""
        for judge, backend in self.models.items():
            backend.confirm(partial(self._greet, judge.name, backend))
        # A model that was swapped has another standing, and may now be asked.
        self._seat()

    def _greet(self, name: str, backend: Backend, request: Request) -> Completion | None:
        return ask(name, backend, request, GREETING, self.ledger).reply

    def _check_ready(self) -> None:
        for judge, backend in self.asked.items():
            backend.prepare()
            if self.panel.budget is not None and highest_cost(backend, 1, 1) is None:
                raise InputError(f"{judge.name}: its price is not known, so a budget needs its 'price' in a panel file")

    def chair(self, opinions: Sequence[Opinion]) -> Judge | None:
        """Who sums up: the panel's decider or, in a debate, the first language model that voted."""
        if not any(opinion.vote for opinion in opinions):
            return None
        if self.decider and self.decider.counted:
            return self.decider
        voters = (judge for judge, opinion in zip(self.judges, opinions, strict=True) if judge.backend and opinion.vote)
        return next(voters, None) if self.panel.method == "debate" else None
