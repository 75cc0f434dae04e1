"""The messages that a panel member is sent. What differs between members comes last, so they share a prefix."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from scbu.files import read_yaml
from scbu.prompts import render
from scbu.prompts.privacy import without_dates_or_files
from scbu.records import Member, Opinion, Record, Script, Vote


class Message(Record):
    """One turn of a chat."""

    role: Literal["system", "user", "assistant"]
    content: str


class _Example(Record):
    counts: dict[str, tuple[int, int]]
    colleagues: list[Opinion] = Field(default_factory=list)
    perspective: str
    reasons: str
    verdict: Vote


class _Examples(Record):
    examples: list[_Example]


def opening(script: Script, member: Member, share_context: bool) -> list[Message]:
    """The prompt for an independent opinion."""
    if member.reads_counts:
        return _counts_prompt(script, member.perspective, [])
    context = without_dates_or_files(script.context) if share_context else ""
    ask = render(
        "judge",
        script.templates,
        script=script.text,
        criteria=script.protocol.criteria,
        context=context,
        perspective=member.perspective,
    )
    return [Message(role="system", content=render("role", script.templates)), Message(role="user", content=ask)]


def discussion(
    script: Script, member: Member, share_context: bool, own: Opinion, others: Sequence[Opinion]
) -> list[Message]:
    """The prompt for a later round: the last round's opinions, without their authors' names."""
    if member.reads_counts:
        return _counts_prompt(script, member.perspective, others)
    return [
        *opening(script, member, share_context),
        Message(
            role="assistant",
            content=render("answer", script.templates, reasons=own.reasons, verdict=own.vote or "none given"),
        ),
        Message(role="user", content=render("discuss", script.templates, own=own, opinions=others)),
    ]


def summing_up(script: Script, decider: Member, share_context: bool, opinions: Sequence[Opinion]) -> list[Message]:
    """The decider's prompt."""
    if decider.reads_counts:
        return _counts_prompt(script, render("counts_decide", script.templates), opinions)
    role, ask = opening(script, decider, share_context)
    return [
        role,
        Message(role="user", content=f"{ask.content}\n\n{render('decide', script.templates, opinions=opinions)}"),
    ]


@cache
def _examples() -> list[_Example]:
    return read_yaml(Path(__file__).parent / "examples.yaml", _Examples).examples


def _counts_prompt(script: Script, perspective: str, opinions: Sequence[Opinion]) -> list[Message]:
    """A small model keeps to the form only if every question looks like the worked examples."""
    messages = [Message(role="system", content=render("counts_role", script.templates))]
    for example in _examples():
        # The examples keep their own domains under any protocol, since their reasons name them.
        counts = [
            script.counts[0].model_copy(update={"domain": domain, "shown": shown, "judged": judged})
            for domain, (shown, judged) in example.counts.items()
        ]
        ask = render(
            "counts_judge",
            script.templates,
            counts=counts,
            perspective=example.perspective,
            opinions=example.colleagues,
        )
        messages += [
            Message(role="user", content=ask),
            Message(
                role="assistant",
                content=render("answer", script.templates, reasons=example.reasons, verdict=example.verdict),
            ),
        ]
    ask = render("counts_judge", script.templates, counts=script.counted, perspective=perspective, opinions=opinions)
    return [*messages, Message(role="user", content=ask)]
