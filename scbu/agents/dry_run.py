"""A dry run: the requests that a panel would send, and the most that they could cost."""

from scbu.agents.agent import ModelAgent, occasion_in
from scbu.agents.audit import sends_context
from scbu.agents.backends import estimate_tokens
from scbu.agents.budget import highest_cost
from scbu.agents.client import cache_entry, check_fit
from scbu.agents.runtime import PanelRuntime
from scbu.prompts import conversation
from scbu.records import Message, Opinion, Script
from scbu.records.plan import Plan, PlannedCall


def plan(script: Script, runtime: PanelRuntime, repeat: int = 0) -> Plan:
    """Return the calls that `runtime` would make about `script` in that `repeat`, and their highest cost.

    No prompt is sent, nothing is loaded, and no key is needed.
    """
    if not script.can_be_judged:
        return Plan(calls=[], context_sent=False, max_calls=0, max_cost=0)
    members = runtime.asked_members
    calls = [_planned(script, agent, runtime.opening(script, agent), "round 0", repeat) for agent in members]
    # A later prompt is the first, with everyone's last reply added.
    replies = sum(call.max_output_tokens for call in calls)
    costs = [0 if call.cached and runtime.panel.repeat == 1 else call.max_cost for call in calls]
    for agent, call in zip(members, calls, strict=True):
        costs += [
            highest_cost(agent.backend, call.input_tokens + replies, call.max_output_tokens)
        ] * runtime.discussions
    stand_ins = [
        Opinion(member=agent.name, model=agent.member.model, reasons="[its reasons]").model_copy(
            update={"vote": "[its verdict]" if agent.counted else None}
        )
        for agent in runtime.agents
    ]
    decider = runtime.choose_decider(stand_ins)
    if isinstance(decider, ModelAgent):
        voters = [each for each in stand_ins if each.vote]
        messages = conversation.decision(script, decider.member, runtime.share_context, voters, runtime.prompt_options)
        call = _planned(script, decider, messages, "decision", repeat)
        calls.append(call)
        costs.append(highest_cost(decider.backend, call.input_tokens + replies, call.max_output_tokens))
    return Plan(
        calls=calls,
        context_sent=sends_context(script, runtime),
        max_calls=runtime.panel.repeat * len(costs),
        max_cost=None if None in costs else runtime.panel.repeat * sum(filter(None, costs)),
    )


def _planned(script: Script, agent: ModelAgent, messages: list[Message], occasion: str, repeat: int) -> PlannedCall:
    backend = agent.backend
    request, size = agent.request(script, messages, repeat), estimate_tokens(messages)
    check_fit(agent.name, backend, request)
    entry = cache_entry(agent.name, backend, request, occasion_in(repeat, occasion))
    return PlannedCall(
        member=agent.name,
        occasion=occasion,
        address=backend.address,
        private=agent.private,
        confirmed=backend.confirmed,
        body=backend.body(request),
        key=entry.key,
        cached=entry.is_whole(),
        input_tokens=size,
        max_output_tokens=request.max_tokens,
        max_cost=highest_cost(backend, size, request.max_tokens),
    )
