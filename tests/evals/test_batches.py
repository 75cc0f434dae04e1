"""Batch interfaces, through the real SDKs, on a scripted server."""

import subprocess
import sys
import time
from pathlib import Path

import pytest

from scbu.agents.batches import queue
from scbu.agents.budget import BudgetError
from scbu.evals import evaluate
from scbu.util.errors import ScbuError
from tests.support.batches import BatchServer
from tests.support.cohorts import answers, by_chance, cohort, write_sweep
from tests.support.scripted import Reply

pytestmark = pytest.mark.slow

BOTH = pytest.mark.parametrize("provider", ["openai", "anthropic"])


@pytest.fixture
def server():
    with BatchServer() as scripted:
        yield scripted
        scripted.shutdown()


def sweep(server, provider, replies=by_chance, **keys):
    cohort()
    model = server.member("a", replies, provider=provider)
    member = {"model": model, "price": {"input": 0, "output": 1000}, "max_tokens": 10, "temperature": 0.7}
    return write_sweep(models=member, **keys)


@BOTH
def test_a_batched_grid_gives_the_same_answers_at_half_the_price(server, provider, monkeypatch):
    monkeypatch.setattr(queue, "_MOST_REQUESTS", 8)
    server.lost = {1}
    found = evaluate(sweep(server, provider, shots=[0, 2], train=2), batch=True)
    # One call goes first to try the parameters, and each of two batches loses one.
    assert (len(server.polls), len(server.batched), len(server.requests)) == (2, 13, 3)
    assert found.usage.cost == pytest.approx(3 * 0.01 + 11 * 0.005)
    assert server.files == server.batches == {} and not list(Path("cache/batches").rglob("*.json"))
    monkeypatch.setenv("SCBU_CACHE", "fresh")
    direct = evaluate("sweep.yaml")
    assert [row.mistakes for row in found.configurations] == [row.mistakes for row in direct.configurations]
    assert answers(found)["comparisons"] == answers(direct)["comparisons"]
    assert all(batched.body in [request.body for request in server.requests] for batched in server.batched)


@BOTH
def test_a_killed_command_waits_for_the_batch_that_it_paid_for(server, provider):
    server.held = True
    with subprocess.Popen([sys.executable, "-m", "scbu", "eval", sweep(server, provider), "--batch"]) as process:
        while process.poll() is None and not any(server.polls.values()):
            time.sleep(0.05)
        process.kill()
    server.held = False
    assert evaluate("sweep.yaml", batch=True).configurations[0].failed == 0
    assert (len(server.polls), len(server.batched), len(server.requests)) == (1, 8, 1)


def test_a_parameter_that_the_model_refuses_is_left_out_of_the_batch(server):
    def strict(request):
        return (
            Reply("temperature is not supported", status=400) if "temperature" in request.body else by_chance(request)
        )

    evaluate(sweep(server, "openai", strict), batch=True)
    assert (len(server.batched), len(server.requests)) == (8, 2)


def test_a_batch_past_the_budget_is_not_sent_and_a_refused_one_is_not_paid_in_full(server):
    with pytest.raises(BudgetError):
        evaluate(sweep(server, "openai"), batch=True, budget=0.04)
    assert server.batched == []
    server.refuses = True
    with pytest.raises(ScbuError, match="refused a batch: over quota"):
        evaluate("sweep.yaml", batch=True)
    assert len(server.requests) == 2 and server.files == {}


def test_replies_are_fetched_from_the_providers_own_address_only(server):
    with BatchServer() as elsewhere:
        server.results_at = elsewhere.url
        with pytest.raises(ScbuError, match="another address"):
            evaluate(sweep(server, "anthropic"), batch=True)
        elsewhere.shutdown()
