"""The messages that a panel member is sent. What differs between members comes last, so they share a prefix."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pydantic import Field

from scbu.prompts import render
from scbu.prompts.privacy import without_dates_or_files, without_id, without_name
from scbu.records import Member, Message, Opinion, Record, Script, Vote
from scbu.records.prompt_options import PLAIN, PromptOptions
from scbu.util.files import read_yaml

_NO_ANSWER = "(no answer)"
_LEFT_OUT = "[labelled examples of other children are not kept]"


class _Example(Record):
    counts: dict[str, tuple[int, int]]
    colleagues: list[Opinion] = Field(default_factory=list)
    corrections: list[str] = Field(default_factory=list)
    perspective: str
    reasons: str
    verdict: Vote


class _Examples(Record):
    examples: list[_Example]


def opening(
    script: Script, member: Member, share_context: bool, prompt_options: PromptOptions = PLAIN
) -> list[Message]:
    """Return the prompt that asks `member` for an independent opinion of `script`, under `prompt_options`.

    The visit's free text is included only with `share_context`.
    """
    if member.reads_counts:
        return _counts_prompt(script, prompt_options, _perspective(script, member), [], [])
    return _script_prompt(script, share_context, prompt_options, _perspective(script, member))


def discussion(
    script: Script,
    member: Member,
    share_context: bool,
    own: Opinion,
    others: Sequence[Opinion],
    prompt_options: PromptOptions = PLAIN,
) -> list[Message]:
    """Return the prompt for a later round, with the member's `own` last opinion and the `others`, unnamed.

    `script`, `member`, `share_context` and `prompt_options` are as for `opening`.
    """
    if member.reads_counts:
        return _counts_prompt(script, prompt_options, _perspective(script, member), others, [own, *others])
    return [
        *opening(script, member, share_context, prompt_options),
        Message(role="assistant", content=own.reply if own.vote else _NO_ANSWER),
        Message(role="user", content=render("discuss", script.templates, own=own, opinions=others)),
    ]


def decision(
    script: Script,
    decider: Member,
    share_context: bool,
    opinions: Sequence[Opinion],
    prompt_options: PromptOptions = PLAIN,
) -> list[Message]:
    """Return the prompt that asks `decider` to sum up `opinions`.

    `script`, `share_context` and `prompt_options` are as for `opening`.
    """
    if decider.reads_counts:
        return _counts_prompt(script, prompt_options, render("counts_decide", script.templates), opinions, opinions)
    ask = render("decide", script.templates, opinions=opinions)
    return _script_prompt(script, share_context, prompt_options, _perspective(script, decider), ask)


def repair(script: Script, messages: list[Message], reply: str, problem: str, cut_off: bool) -> list[Message]:
    """Return the prompt that asks once more, after a reply that could not be counted.

    Args:
        script: The visit, which names the templates.
        messages: The prompt that was answered.
        reply: What is shown of that answer.
        problem: Why it could not be counted.
        cut_off: Whether it ran out of tokens.
    """
    ask = render("repair", script.templates, problem=problem, cut_off=cut_off)
    return [*messages, Message(role="assistant", content=reply or _NO_ANSWER), Message(role="user", content=ask)]


def _perspective(script: Script, member: Member) -> str:
    return without_dates_or_files(without_name(without_id(member.perspective, script.child.id), script.child.name))


def _script_prompt(script: Script, share_context: bool, prompt_options: PromptOptions, *endings: str) -> list[Message]:
    shared = render(
        "judge",
        script.templates,
        script=script.text,
        criteria=script.protocol.criteria,
        counts=script.counted,
        behaviors=list(script.protocol.behaviors),
        context=without_dates_or_files(script.context) if share_context else "",
        knowledge=prompt_options.knowledge,
        experience=prompt_options.experience,
    )
    role = render("role", script.templates)
    system = Message(role="system", content=role)
    if prompt_options.examples:
        examples = render("examples", script.templates, examples=prompt_options.examples)
        system = Message(role="system", content=f"{role}\n\n{examples}", kept_as=f"{role}\n\n{_LEFT_OUT}")
    return [
        system,
        Message(role="user", content="\n\n".join(filter(None, [shared, *endings])), prefix=len(shared)),
    ]


@cache
def _examples() -> list[_Example]:
    return read_yaml(Path(__file__).parent / "examples.yaml", _Examples).examples


def _counts_prompt(
    script: Script,
    prompt_options: PromptOptions,
    perspective: str,
    opinions: Sequence[Opinion],
    checked: Sequence[Opinion],
) -> list[Message]:
    """Return a small model's prompt. It keeps to the form only if every question looks like the worked examples."""

    def question(**values: object) -> Message:
        return Message(role="user", content=render("counts_judge", script.templates, **values))

    messages = [Message(role="system", content=render("counts_role", script.templates))]
    for example in _examples():
        # The examples keep their own domains under any protocol, since their reasons name them.
        counts = [
            script.counts[0].model_copy(update={"domain": domain, "shown": shown, "judged": judged})
            for domain, (shown, judged) in example.counts.items()
        ]
        answer = render("answer", script.templates, reasons=example.reasons, verdict=example.verdict)
        messages += [
            question(
                counts=counts,
                perspective=example.perspective,
                opinions=example.colleagues,
                corrections=example.corrections,
            ),
            Message(role="assistant", content=answer, prefix=len(answer) if example is _examples()[-1] else 0),
        ]
    for labelled in prompt_options.examples:
        asked = question(counts=labelled.counts, perspective="", opinions=[], corrections=[])
        reasons = render("counts_example", script.templates, counts=labelled.counts)
        answer = render("answer", script.templates, reasons=reasons, verdict=labelled.label)
        messages += [
            Message(role="user", content=asked.content, kept_as=_LEFT_OUT),
            Message(role="assistant", content=answer, kept_as=_LEFT_OUT),
        ]
    corrections = dict.fromkeys(claim.correction for opinion in checked for claim in opinion.contradicted)
    ask = question(counts=script.counted, perspective=perspective, opinions=opinions, corrections=list(corrections))
    return [*messages, ask]
