"""Panel members at work: each turns a prompt into an opinion, or abstains."""

from collections.abc import Callable, Sequence

from pydantic import Field

from scbu.agents.backends import Backend, Request, connect, is_private
from scbu.agents.calls import call
from scbu.agents.evidence import check_reading
from scbu.agents.replies import read_reply, reply_schema, without_thoughts
from scbu.agents.rubric import read_by_rubric
from scbu.agents.spending import Ledger
from scbu.prompts import conversation
from scbu.records import Completion, Exchange, Member, Message, Opinion, Record, Script, Standing

_REFUSED = "the model refused"
Connect = Callable[[Member], Backend]


def occasion_in(repeat: int, occasion: str) -> str:
    """What tells one sitting's call from another's."""
    return f"repeat {repeat + 1}, {occasion}" if repeat else occasion


class Answer(Record):
    """An opinion, and the calls that it took."""

    opinion: Opinion
    exchanges: list[Exchange] = Field(default_factory=list)


class Judge:
    """A member, with its backend. The rubric has none."""

    def __init__(self, member: Member, name: str, ledger: Ledger, connect: Connect = connect) -> None:
        self.member, self.name, self._ledger = member, name, ledger
        self.backend: Backend | None = None if member.provider == "rubric" else connect(member)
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
        self, script: Script, messages: list[Message], occasion: str, repeat: int = 0, heard: Sequence[Opinion] = ()
    ) -> Answer:
        """The member's opinion, having `heard` a round. A reply that cannot be counted is asked for once more."""
        if not self.counted:
            return Answer(opinion=self._opinion(abstention="it failed its check, and was not asked", counted=False))
        if self.backend is None:
            return Answer(opinion=self._by_rubric(script))
        request = self.request(self.backend, script, messages, repeat)
        label = occasion_in(repeat, occasion)
        first = call(self.name, self.backend, request, label, self._ledger)
        opinion = self._read(first, script, heard)
        if first.reply is None or opinion.abstention in (None, _REFUSED):
            return Answer(opinion=opinion, exchanges=[first])
        again = self._repair(script, request, first.reply, str(opinion.abstention))
        second = call(self.name, self.backend, again, f"{label}, repair", self._ledger)
        repaired = self._read(second, script, heard).model_copy(update={"repaired": True, "failed": False})
        return Answer(opinion=repaired, exchanges=[first, second])

    def _repair(self, script: Script, request: Request, reply: Completion, problem: str) -> Request:
        cut_off = reply.ending == "cut off"
        # What was cut off is not shown again: it may be what filled the context.
        shown = "" if cut_off else without_thoughts(reply.text)
        more = 2 if cut_off and not (self.member.max_tokens or self.member.context_tokens) else 1
        messages = conversation.repair(script, request.messages, shown, problem, cut_off)
        return request.model_copy(update={"messages": messages, "max_tokens": more * request.max_tokens})

    def _read(self, exchange: Exchange, script: Script, heard: Sequence[Opinion]) -> Opinion:
        if (reply := exchange.reply) is None:
            return self._opinion(abstention=exchange.error, failed=True)
        text = without_thoughts(reply.text)
        if reply.ending != "finished":
            return self._opinion(
                reply=text, abstention=_REFUSED if reply.ending == "refused" else "the reply was cut off"
            )
        reading = read_reply(text)
        if reading.vote is None:
            return self._opinion(reply=text, abstention=f"the reply {'has no single verdict' if text else 'was empty'}")
        reasons, claims = check_reading(reading, script, heard)
        return self._opinion(reply=text, vote=reading.vote, reasons=reasons, claims=claims)

    def _by_rubric(self, script: Script) -> Opinion:
        reading = read_by_rubric(script)
        unsure = reading.result == "inconclusive"
        vote = {"abstention": "the rubric finds a mixed picture"} if unsure else {"vote": reading.result}
        return self._opinion(reasons=reading.explanation, claims=reading.claims(script.counts), **vote)

    def _opinion(self, **fields: object) -> Opinion:
        return Opinion.model_validate({"member": self.name, "model": self.member.model, **fields})
