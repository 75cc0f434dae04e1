"""A panel, seated: its judges and decider, connected once for any number of visits."""

from collections.abc import Sequence

from scbu.agents.backends import connect
from scbu.agents.judges import Connect, Judge
from scbu.agents.spending import Ledger, highest_cost
from scbu.agents.standings import standing_of
from scbu.errors import InputError
from scbu.prompts import conversation
from scbu.records import Message, Opinion, Panel, Script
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
        for judge, backend in self.models.items():
            judge.standing = None if fresh else standing_of(backend)
        self.asked = {judge: backend for judge, backend in self.models.items() if judge.counted}
        # A member could quote the context to the others, so one remote member keeps it from all.
        self.share_context = panel.share_context or all(judge.private for judge in self.asked)
        counted = [judge for judge in self.judges if judge.counted]
        can_discuss = panel.method == "debate" and any(judge.backend for judge in counted)
        self.discussions = panel.rounds if can_discuss else 0
        self.check_private(briefing.confidential)
        self.briefing = briefing

    def check_private(self, confidential: str) -> None:
        """Refuse what only private models may read. One remote member is enough, since another could quote it."""
        if confidential and (remote := next((judge for judge in self.asked if not judge.private), None)):
            raise InputError(
                f"{confidential} go only to models on this machine or marked 'private: true', "
                f"and {remote.name} is neither"
            )

    def opening(self, script: Script, judge: Judge) -> list[Message]:
        """A member's prompt for an independent opinion."""
        return conversation.opening(script, judge.member, self.share_context, self.briefing)

    def prepare(self) -> None:
        """Refuse a panel that lacks a key or a price, before any member is paid."""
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
