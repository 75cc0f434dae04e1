"""The messages that a panel member is sent."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from scbu.files import read_yaml
from scbu.prompts import render
from scbu.prompts.privacy import without_dates_or_files
from scbu.records import DomainCount, Member, Opinion, Record, Script, Vote


class Message(Record):
    """One turn of a chat."""

    role: Literal["system", "user", "assistant"]
    content: str


class _Example(Record):
    counts: dict[str, tuple[int, int]]
    reasons: str
    verdict: Vote


class _Examples(Record):
    examples: list[_Example]


def opening(script: Script, member: Member, share_context: bool) -> list[Message]:
    """The first prompt. What differs between members comes last, so that they share a prefix."""
    if member.reads_counts:
        return _counts_prompt(script, member)
    context = without_dates_or_files(script.context) if share_context else ""
    return [
        Message(role="system", content=render("role")),
        Message(
            role="user",
            content=render("judge", script=script.text, context=context, perspective=member.perspective),
        ),
    ]


def discussion(script: Script, member: Member, own: Opinion, others: Sequence[Opinion]) -> list[Message]:
    """What follows the opening in a later round: the member's last answer, and the others', unnamed."""
    answer = render("answer", reasons=own.reasons, verdict=own.vote or "none given")
    ask = render("discuss", own=own, others=others, counts=script.counted if member.reads_counts else [])
    return [Message(role="assistant", content=answer), Message(role="user", content=ask)]


def summing_up(
    script: Script, decider: Member, opinions: Sequence[Opinion], share_context: bool
) -> list[Message]:
    """The decider's prompt."""
    *earlier, last = opening(script, decider, share_context)
    ask = render("decide", opinions=opinions, short=decider.reads_counts)
    return [*earlier, Message(role="user", content=f"{last.content}\n\n{ask}")]


@cache
def _examples() -> list[_Example]:
    return read_yaml(Path(__file__).parent / "examples.yaml", _Examples).examples


def _counts_prompt(script: Script, member: Member) -> list[Message]:
    messages = [Message(role="system", content=render("counts_role", counts=script.counted))]
    for example in _examples():
        counts = [_recounted(count, *example.counts[count.domain]) for count in script.counted]
        messages += [
            Message(role="user", content=render("counts_judge", counts=counts, perspective="")),
            Message(
                role="assistant", content=render("answer", reasons=example.reasons, verdict=example.verdict)
            ),
        ]
    ask = render("counts_judge", counts=script.counted, perspective=member.perspective)
    return [*messages, Message(role="user", content=ask)]


def _recounted(count: DomainCount, shown: int, judged: int) -> DomainCount:
    return count.model_copy(update={"shown": shown, "judged": judged})
