"""Panel members at work: each turns a prompt into an opinion, or abstains."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from scbu.agents.backends import Backend, BackendError, Completion, connect
from scbu.agents.evidence import check_reasons
from scbu.agents.replies import read_reply
from scbu.agents.rubric import read_by_rubric
from scbu.files import cache_folder, write_private
from scbu.prompts.conversation import Message
from scbu.records import Member, Opinion, Script, Usage


class Judge:
    """A member, with its backend. The rubric has none."""

    def __init__(self, member: Member, name: str) -> None:
        self.member, self.name = member, name
        self.backend: Backend | None = None if member.provider == "rubric" else connect(member)

    def answer(self, script: Script, messages: list[Message], occasion: str) -> Opinion:
        """The member's opinion. A failed, cut-off, refused or unreadable reply is an abstention."""
        blank = Opinion(member=self.name, model=self.member.model)
        if self.backend is None:
            reading = read_by_rubric(script)
            unsure = reading.result == "inconclusive"
            vote = {"abstention": "the rubric finds a mixed picture"} if unsure else {"vote": reading.result}
            return blank.model_copy(update={"reasons": reading.explanation, **vote})
        try:
            completion, usage = self._complete(self.backend, messages, occasion)
        except BackendError as error:
            return blank.model_copy(update={"abstention": str(error), "failed": True})
        heard = blank.model_copy(update={"reply": completion.text, "usage": usage})
        verdict, reasons = read_reply(completion.text)
        if completion.unfinished or verdict is None:
            return heard.model_copy(update={"abstention": completion.unfinished or "the reply has no single verdict"})
        reasons, contradicted = check_reasons(_encodable(reasons), script)
        return heard.model_copy(update={"vote": verdict, "reasons": reasons, "contradicted": contradicted})

    def _complete(self, backend: Backend, messages: list[Message], occasion: str) -> tuple[Completion, Usage]:
        entry = self._cache_entry(backend, messages, occasion)
        with suppress(OSError, ValidationError):
            return Completion.model_validate_json(entry.read_bytes()), Usage(cached=1)
        completion = backend.complete(messages)
        completion = completion.model_copy(update={"text": _encodable(completion.text)})
        if completion.text.strip():  # An empty reply is a server's hiccup, and worth asking for again.
            write_private(entry, completion.model_dump_json())
        return completion, Usage(calls=1, input_tokens=completion.input_tokens, output_tokens=completion.output_tokens)

    def _cache_entry(self, backend: Backend, messages: list[Message], occasion: str) -> Path:
        # The name and occasion keep two members of one model, and two rounds with one prompt, separate samples.
        parts = [self.name, occasion, backend.identity, self.member.model_dump_json(exclude={"key_env"})]
        key = repr([*parts, *(message.model_dump_json() for message in messages)])
        return cache_folder("replies") / f"{hashlib.sha256(key.encode()).hexdigest()}.json"


def _encodable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no file can."""
    return text.encode(errors="replace").decode()


def seat(members: Sequence[Member]) -> list[Judge]:
    """Judges for the members, numbering any that share a name."""
    seen: Counter[str] = Counter()
    judges = []
    for member in members:
        name = member.name or member.model
        seen[name] += 1
        judges.append(Judge(member, name if seen[name] == 1 else f"{name} #{seen[name]}"))
    return judges
