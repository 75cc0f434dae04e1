"""Panel members at work: each turns a prompt into an opinion, or abstains."""

from collections.abc import Callable, Sequence

from pydantic import Field

from scbu.agents.backends import Backend, Request, connect, is_private
from scbu.agents.budget import Budget
from scbu.agents.claims import check_claim
from scbu.agents.client import call
from scbu.agents.replies import read_reply, reply_schema
from scbu.agents.rubric import read_by_rubric
from scbu.agents.thoughts import without_thoughts
from scbu.prompts import conversation
from scbu.records import Completion, Exchange, Member, Message, Opinion, Record, Script, Standing
from scbu.records.opinion import AbstentionCode
from scbu.util.cache import Origin

_ABSTENTIONS: dict[AbstentionCode, str] = {
    "failed_check": "it failed its check, and was not asked",
    "no_reply": "no reply arrived",
    "refused": "the model refused",
    "cut_off": "the reply was cut off",
    "empty": "the reply was empty",
    "no_verdict": "the reply has no single, exact verdict",
    "mixed_picture": "the rubric finds a mixed picture",
}
Connect = Callable[[Member], Backend]


def occasion_in(repeat: int, occasion: str) -> str:
    """What tells one sitting's call from another's."""
    return f"repeat {repeat + 1}, {occasion}" if repeat else occasion


class Answer(Record):
    """An opinion, and the calls that it took."""

    opinion: Opinion
    exchanges: list[Exchange] = Field(default_factory=list)


class Agent:
    """A member, with its backend. The rubric has none."""

    def __init__(self, member: Member, name: str, budget: Budget, connect: Connect = connect) -> None:
        self.member, self.name, self._budget = member, name, budget
        self.backend: Backend | None = None if member.is_rubric else connect(member)
        self.standing: Standing | None = None

    @property
    def counted(self) -> bool:
        """A member that failed its check is not asked."""
        return self.standing is None or self.standing.passed

    @property
    def private(self) -> bool:
        """Whether free text may go to it."""
        return self.backend is None or is_private(self.backend)

    def request(self, backend: Backend, script: Script, messages: list[Message], repeat: int = 0) -> Request:
        """What the backend is asked. Small models keep to their worked examples better than to a schema."""
        member = self.member
        return Request(
            messages=messages,
            max_tokens=member.max_tokens or backend.max_tokens,
            reply_schema=reply_schema(script.protocol) if member.structured and not member.reads_counts else None,
            repeat=repeat,
        )

    def answer(
        self, script: Script, messages: list[Message], occasion: str, repeat: int = 0, origins: Sequence[Origin] = ()
    ) -> Answer:
        """Ask the member for its opinion, and once more if the reply cannot be counted.

        `messages` is the prompt about `script`. `occasion` and `repeat` name the call in the audit and the cache.
        """
        if not self.counted:
            return Answer(opinion=self._abstain("failed_check", counted=False))
        if self.backend is None:
            return Answer(opinion=self._by_rubric(script))
        request = self.request(self.backend, script, messages, repeat)
        label = occasion_in(repeat, occasion)
        first = call(self.name, self.backend, request, label, self._budget, origins)
        opinion = self._read(first, script)
        if first.reply is None or opinion.abstention_code in (None, "refused"):
            return Answer(opinion=opinion, exchanges=[first])
        again = self._repair(script, request, first.reply, str(opinion.abstention))
        second = call(self.name, self.backend, again, f"{label}, repair", self._budget, origins)
        repaired = self._read(second, script).model_copy(update={"repaired": True, "failed": False})
        return Answer(opinion=repaired, exchanges=[first, second])

    def _repair(self, script: Script, request: Request, reply: Completion, problem: str) -> Request:
        cut_off = reply.ending == "cut off"
        # What was cut off is not shown again: it may be what filled the context.
        shown = "" if cut_off else without_thoughts(reply.text)
        more = 2 if cut_off and not (self.member.max_tokens or self.member.context_tokens) else 1
        messages = conversation.repair(script, request.messages, shown, problem, cut_off)
        return request.model_copy(update={"messages": messages, "max_tokens": more * request.max_tokens})

    def _read(self, exchange: Exchange, script: Script) -> Opinion:
        reply = exchange.reply
        if reply is None:
            return self._abstain("no_reply", abstention=exchange.error, failed=True)
        text = without_thoughts(reply.text)
        if reply.ending != "finished":
            return self._abstain("refused" if reply.ending == "refused" else "cut_off", reply=text)
        reading = read_reply(reply.text)
        if reading.vote is None:
            return self._abstain("no_verdict" if reply.text.strip() else "empty", reply=text)
        claims = [check_claim(claim, script) for claim in reading.claims]
        return self._opinion(reply=text, vote=reading.vote, reasons=reading.reasons, claims=claims)

    def _by_rubric(self, script: Script) -> Opinion:
        reading = read_by_rubric(script)
        grounds = {"reasons": reading.explanation, "claims": reading.claims(script.counts)}
        if reading.result == "inconclusive":
            return self._abstain("mixed_picture", **grounds)
        return self._opinion(vote=reading.result, **grounds)

    def _abstain(self, code: AbstentionCode, **fields: object) -> Opinion:
        return self._opinion(**{"abstention_code": code, "abstention": _ABSTENTIONS[code], **fields})

    def _opinion(self, **fields: object) -> Opinion:
        return Opinion.model_validate({"member": self.name, "model": self.member.model, **fields})
