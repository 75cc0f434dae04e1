"""A dry run: the requests that a panel would send, and the most that they could cost."""

from scbu.agents.audit import sends_context
from scbu.agents.backends import Backend, estimate_tokens
from scbu.agents.bench import Bench
from scbu.agents.calls import cache_entry, check_fit
from scbu.agents.judges import Judge, occasion_in
from scbu.agents.spending import highest_cost
from scbu.prompts import conversation
from scbu.records import Message, Opinion, Script
from scbu.records.plan import Plan, PlannedCall


def plan(script: Script, bench: Bench, repeat: int = 0) -> Plan:
    """No prompt is sent, nothing is loaded, and no key is needed."""
    if not script.can_be_judged:
        return Plan(calls=[], context_sent=False, max_calls=0, max_cost=0)
    share, members = bench.share_context, {j: backend for j, backend in bench.asked.items() if j in bench.judges}
    calls = [
        _planned(script, judge, backend, bench.opening(script, judge), "round 0", repeat)
        for judge, backend in members.items()
    ]
    # A later prompt is the first, with everyone's last reply added.
    replies = sum(call.max_output_tokens for call in calls)
    costs = [0 if call.cached and bench.panel.repeat == 1 else call.max_cost for call in calls]
    for backend, call in zip(members.values(), calls, strict=True):
        costs += [highest_cost(backend, call.input_tokens + replies, call.max_output_tokens)] * bench.discussions
    stand_ins = [
        Opinion(member=judge.name, model=judge.member.model, reasons="[its reasons]").model_copy(
            update={"vote": "[its verdict]" if judge.counted else None}
        )
        for judge in bench.judges
    ]
    if (chair := bench.chair(stand_ins)) and chair.backend:
        voters = [each for each in stand_ins if each.vote]
        messages = conversation.summing_up(script, chair.member, share, voters, bench.briefing)
        calls.append(call := _planned(script, chair, chair.backend, messages, "decision", repeat))
        costs.append(highest_cost(chair.backend, call.input_tokens + replies, call.max_output_tokens))
    return Plan(
        calls=calls,
        context_sent=sends_context(script, bench),
        max_calls=bench.panel.repeat * len(costs),
        max_cost=None if None in costs else bench.panel.repeat * sum(filter(None, costs)),
    )


def _planned(
    script: Script, judge: Judge, backend: Backend, messages: list[Message], occasion: str, repeat: int
) -> PlannedCall:
    request, size = judge.request(backend, script, messages, repeat), estimate_tokens(messages)
    check_fit(judge.name, backend, request)
    entry = cache_entry(judge.name, backend, request, occasion_in(repeat, occasion))
    return PlannedCall(
        member=judge.name,
        occasion=occasion,
        address=backend.address,
        private=judge.private,
        confirmed=backend.confirmed,
        body=backend.body(request),
        key=entry.key,
        cached=entry.is_whole(),
        input_tokens=size,
        max_output_tokens=request.max_tokens,
        max_cost=highest_cost(backend, size, request.max_tokens),
    )
