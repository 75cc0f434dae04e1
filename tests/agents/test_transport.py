"""Whole replies in other servers' layouts, cut prompts, and what failed attempts cost."""

import json
import time
from pathlib import Path

import pytest

import scbu
from scbu.agents.backends import ContextError
from scbu.agents.budget import BudgetError
from scbu.evals import evaluate
from tests.conftest import TYPICAL, write_panel
from tests.support.batches import BatchServer
from tests.support.cohorts import cohort, write_sweep
from tests.support.scripted import Reply, says
from tests.support.servers import free_port

pytestmark = pytest.mark.slow

TD = says("TD")
SDKS = pytest.mark.parametrize("provider", ["openai", "anthropic", "ollama"])
# A call could cost $0.08, and one that is answered costs $0.01.
PRICED = {"price": {"input": 0, "output": 1000}, "max_tokens": 80}


def raw(body):
    return Reply(raw=json.dumps(body).encode())


def chat(content=TD.text, **usage):
    return raw({"choices": [{"message": {"content": content}, "finish_reason": "stop"}], "usage": usage or None})


def voted(server, *replies, provider="openai", budget=None, **settings):
    member = {"model": server.member("a", *replies, provider=provider), **settings}
    return scbu.assess(TYPICAL, panel=write_panel(member, "rubric", strategy="vote"), budget=budget)


@SDKS
@pytest.mark.parametrize(
    ("ending", "vote"),
    [("eos", "TD"), ("end_turn", "TD"), ("eos_token", "TD"), ("STOP", "TD"), ("abort", None), ("MAX_TOKENS", None)],
)
def test_a_reply_is_finished_in_any_servers_words(server, provider, ending, vote):
    assert voted(server, Reply(TD.text, ending=ending), provider=provider).rounds[0][0].vote == vote


@pytest.mark.parametrize(
    "thought",
    [
        {"type": "thinking", "thinking": "Verdict: ASD"},
        {"type": "thinking", "thinking": [{"type": "text", "text": "Verdict: ASD"}]},
        {"type": "reasoning", "text": "Verdict: ASD"},
        {"type": "text", "text": "Verdict: ASD", "thought": True},
    ],
)
def test_content_in_parts_is_read_without_its_thoughts(server, thought):
    parts = [thought, {"type": "text", "text": TD.text[:9]}, {"type": "text", "text": TD.text[9:]}]
    reply = voted(server, chat(parts)).audit.exchanges[0].reply
    assert (reply.text, reply.reasoning) == (TD.text, "Verdict: ASD")


@SDKS
@pytest.mark.parametrize(
    ("body", "retried"),
    [
        ({"error": {"code": 429, "message": "slow down"}}, True),
        ({"error": {"code": "502", "message": "upstream"}}, True),
        ({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}, True),
        ({"choices": [{"message": {"content": "Verdict: ASD"}, "error": {"code": 502}}]}, True),
        ({"error": "the runner died"}, True),
        ({"error": {"code": 401, "message": "who?"}}, False),
    ],
)
def test_an_error_under_200_is_treated_as_its_status(server, provider, body, retried):
    opinion = voted(server, raw(body), TD, provider=provider).rounds[0][0]
    assert (opinion.vote, len(server.requests)) == (("TD", 2) if retried else (None, 1))


@SDKS
def test_a_cut_prompt_is_an_error_and_is_not_cached(server, provider):
    with pytest.raises(ContextError, match="cut the prompt to 514 tokens"):
        voted(server, Reply("Verdict: ASD", prompt_tokens=514), provider=provider)
    assert voted(server, TD, provider=provider).rounds[0][0].vote == "TD"


def test_a_cut_prompt_that_the_server_has_cached_is_still_cut(server):
    with pytest.raises(ContextError):
        voted(server, chat(prompt_tokens=514, prompt_tokens_details={"cached_tokens": 513}))


@pytest.mark.parametrize(
    "reply",
    [
        chat(),
        chat(prompt_tokens=0, completion_tokens=0),
        chat(prompt_tokens=40, prompt_tokens_details={"cached_tokens": 1700}),
        chat(prompt_tokens=40, cache_read_input_tokens=1700),
        chat(prompt_tokens=900, prompt_tokens_details={"cached_tokens": 850}),
        lambda request: Reply(TD.text, prompt_tokens=len(request.text) // 4),
    ],
)
def test_a_whole_prompt_is_not_taken_for_a_cut_one(server, reply):
    assert voted(server, reply).rounds[0][0].vote == "TD"


@SDKS
def test_a_time_out_counts_against_the_budget(server, provider):
    with pytest.raises(BudgetError, match=r"\$0\.0800 is spent"):
        voted(server, lambda _: time.sleep(1) or TD, provider=provider, budget=0.1, timeout=0.1, **PRICED)
    assert len(server.requests) == 1


@SDKS
@pytest.mark.parametrize(("status", "cost", "unmetered"), [(504, 0.17, 2), (429, 0.01, 0), (503, 0.01, 0)])
def test_the_cost_includes_each_attempt_that_may_have_been_billed(server, provider, status, cost, unmetered):
    result = voted(server, Reply(status=status), Reply(status=status), TD, provider=provider, **PRICED)
    assert (result.usage.cost, result.usage.unmetered, result.usage.calls) == (pytest.approx(cost), unmetered, 1)
    assert result.audit.exchanges[0].cost == pytest.approx(cost)


@pytest.mark.parametrize("reply", [chat(), chat(prompt_tokens=1800), Reply(raw=b'{"choices": [{"mess')])
def test_a_reply_without_usage_is_reported_at_its_highest_cost(server, reply):
    usage = voted(server, reply, **PRICED).usage
    assert (usage.cost, usage.unmetered) == (pytest.approx(0.08), 1)


def test_a_server_that_is_not_there_costs_nothing():
    member = {"model": f"openai:a@http://127.0.0.1:{free_port()}/v1", "retries": 1, **PRICED}
    assert scbu.assess(TYPICAL, panel=write_panel(member, "rubric", strategy="vote"), budget=0.1).usage.cost == 0


@pytest.mark.parametrize(
    ("provider", "batched", "asked_again", "cost"),
    [
        ("openai", Reply(TD.text, ending="eos"), 0, 0.005),
        ("openai", chat([{"type": "text", "text": TD.text}]), 0, 0.04),
        ("openai", raw({"error": {"code": 429}}), 8, 0),
        ("openai", raw({"error": {"code": 504}}), 8, 0.04),
        ("openai", Reply("Verdict: ASD", prompt_tokens=200), 8, 0.005),
        ("anthropic", Reply("Verdict: ASD", prompt_tokens=200), 8, 0.005),
    ],
)
def test_batches_are_read_and_charged_by_the_same_rules(provider, batched, asked_again, cost):
    cohort()
    with BatchServer() as server:
        model = server.member("a", lambda request: TD if request.headers else batched, provider=provider)
        found = evaluate(write_sweep(models={"model": model, **PRICED}), batch=True)
        server.shutdown()
    assert (len(server.batched), len(server.requests)) == (8, 1 + asked_again)
    assert found.usage.cost == pytest.approx(8 * cost + 0.01 * len(server.requests))
    assert not any("Verdict: ASD" in file.read_text() for file in Path("cache/replies").glob("*.json"))
