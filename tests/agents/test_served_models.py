"""Which model is behind a name, and where it runs. The children are fictional."""

import os
from pathlib import Path

import psutil
import pytest

import scbu
from scbu.agents.backends import connect, http, ports
from scbu.agents.backends.versions import Versions
from scbu.agents.budget import BudgetError
from scbu.agents.panels import choose_panel
from scbu.agents.runtime import PanelRuntime
from scbu.evals import evaluate
from scbu.records import Member
from scbu.report.models import render_plan
from scbu.util import hub
from scbu.util.errors import InputError, ScbuError
from tests.conftest import TYPICAL, like, write_panel
from tests.support.cohorts import cohort
from tests.support.scripted import Reply, says
from tests.support.servers import free_port

pytestmark = pytest.mark.slow

TD, ASD = says("TD"), says("ASD")
CONTEXT = "context: Two languages."
RELAYED = {"name": "Mine:latest", "remote_host": "https://ollama.com:443", "remote_model": "big"}


@pytest.mark.parametrize("settings", [{}, {"private": True}])
def test_a_copy_of_a_cloud_model_gets_no_free_text(server, settings):
    server.models["mine"] = RELAYED
    panel = write_panel({"model": server.member("mine", TD, provider="ollama"), **settings})
    plan = scbu.dry_run(like(TYPICAL, CONTEXT), panel=panel)
    assert (plan.context_sent, plan.calls[0].private, plan.max_cost) == (False, False, None)
    audit = scbu.assess("visit", panel=panel).audit
    assert (audit.context_sent, audit.seats[0].private) == (False, False)
    assert "languages" not in server.requests[0].text


@pytest.mark.parametrize("provider", ["openai", "anthropic", "vllm", "ollama"])
def test_a_copy_of_a_cloud_model_gets_no_examples_through_any_interface(server, provider):
    server.models["mine"] = RELAYED
    spec = server.member("mine", TD, provider=provider)
    assert not scbu.dry_run(like(TYPICAL, CONTEXT), spec).context_sent
    with pytest.raises(InputError, match="passed on by its server"):
        scbu.assess(TYPICAL, spec, examples="cohort.csv")
    assert server.requests == []


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_ollama_under_another_interface_is_refused_before_any_prompt(server, provider):
    server.pages["/"] = "Ollama is running"
    with pytest.raises(InputError, match="Write the model as ollama:a@"):
        scbu.assess(TYPICAL, server.member("a", TD, provider=provider))
    assert server.requests == []


def test_a_dry_run_claims_no_privacy_that_a_server_has_not_confirmed(server):
    for spec in (f"ollama:a@http://127.0.0.1:{free_port()}", f"ollama:unlisted@{server.url}"):
        plan = scbu.dry_run(like(TYPICAL, CONTEXT), spec)
        assert not (plan.calls[0].private or plan.context_sent)
        assert "(NOT CONFIRMED)" in render_plan(plan)


@pytest.mark.parametrize("kind", ["gateway", "tunnel"])
def test_a_gateway_or_a_tunnel_on_a_loopback_port_is_remote_until_marked_private(server, monkeypatch, kind):
    if kind == "gateway":
        server.models["a"] = {"owned_by": "openai", "digest": None}
    else:
        monkeypatch.setattr(ports, "_TUNNELS", {Path(psutil.Process().name()).stem.lower()})
    spec, visit = server.member("a", TD), like(TYPICAL, CONTEXT)
    plan = scbu.dry_run(visit, spec)
    assert (plan.context_sent, plan.max_cost) == (False, None)
    assert scbu.dry_run(visit, panel=write_panel({"model": spec, "private": True})).context_sent


def test_a_model_that_becomes_remote_during_a_run_is_sent_nothing_more(server, monkeypatch):
    monkeypatch.setattr(http, "_LOOK_AGAIN_SECONDS", 0)

    def swaps(_):
        server.models["mine"] = RELAYED
        return TD

    with pytest.raises(InputError, match="changed during this run"):
        scbu.assess(like(TYPICAL, CONTEXT), server.member("mine", swaps, provider="ollama"), repeat=2)
    assert len(server.requests) == 1


def lists(key):
    def serve(server, model):
        server.models["a"] = {"digest": None, key: model}

    return serve


def overwrites_its_file(server, model):
    weights = Path("weights.gguf").absolute()
    if not weights.exists() or weights.read_text() != model:
        weights.write_text(model)
        os.utime(weights, (0, 0))
    server.models["a"] = {"owned_by": "llamacpp"}
    server.pages["/props"] = {"model_path": str(weights)}


def only_replies(server, model):
    server.pages = {"/v1/models": None, "/api/tags": None}
    server.version = model


SWAPS = pytest.mark.parametrize(
    ("provider", "serve"),
    [
        ("ollama", lists("digest")),
        ("vllm", lists("root")),
        ("anthropic", lists("root")),
        ("llamacpp", overwrites_its_file),
        ("openai", only_replies),
    ],
)


@SWAPS
def test_a_swapped_model_is_asked_and_an_unchanged_one_is_not(server, provider, serve):
    def run(model, reply):
        serve(server, model)
        result = scbu.assess(TYPICAL, server.member("a", reply, provider=provider))
        return result.rounds[0][0].vote, result.usage.calls, result.usage.cached

    runs = [run("old", TD), run("old", ASD), run("new", ASD), run("new", TD)]
    assert runs == [("TD", 1, 0), ("TD", 0, 1), ("ASD", 1, 0), ("ASD", 0, 1)]
    assert sum("Trial" in request.text for request in server.requests) == 2


@SWAPS
def test_a_swapped_model_does_not_inherit_a_standing(server, provider, serve):
    serve(server, "old")
    spec = server.member("a", TD, provider=provider)
    assert not scbu.check_models(spec).members[0].passed
    assert not scbu.assess(TYPICAL, spec).rounds[0][0].counted
    serve(server, "new")
    result = scbu.assess(TYPICAL, spec)
    assert (result.audit.seats[0].standing, result.rounds[0][0].vote) == (None, "TD")


@SWAPS
def test_a_swapped_model_does_not_inherit_an_unfinished_debate(server, provider, serve):
    serve(server, "old")
    member = {"model": server.member("a", ASD, provider=provider), "max_tokens": 10}
    panel = write_panel(member | {"price": {"input": 0, "output": 100_000}}, "rubric", rounds=1)
    with pytest.raises(BudgetError):
        scbu.assess(TYPICAL, panel=panel, budget=1.5)
    serve(server, "new")
    server.member("a", TD)
    assert scbu.assess(TYPICAL, panel=panel).rounds[0][0].vote == "TD"


@SWAPS
def test_a_swapped_model_does_not_inherit_an_evaluation(server, provider, serve):
    visits, calls = cohort(), []
    for model in ("old", "old", "new"):
        serve(server, model)
        calls.append(evaluate(visits, server.member("a", TD, provider=provider)).usage.calls)
    assert calls == [9, 0, 9]


def test_no_cached_reply_stands_in_for_a_server_that_cannot_say_what_it_serves(server):
    only_replies(server, "old")
    panel = write_panel({"model": server.member("a", TD), "retries": 0})
    scbu.assess(TYPICAL, panel=panel)
    server.member("a", Reply(status=503), ASD)
    with pytest.raises(ScbuError, match="no member of the panel replied"):
        scbu.assess(TYPICAL, panel=panel)


def test_a_providers_own_address_is_asked_nothing(monkeypatch):
    monkeypatch.setattr(http.HttpBackend, "_look_up", lambda _: pytest.fail("a provider was asked"))
    assert PanelRuntime(choose_panel(["openai:a", "anthropic:b", "deepseek:c", "moonshot:d"])).models


def test_new_weights_in_a_folder_are_loaded_afresh():
    Path("model").mkdir()
    backends = []
    for weights in ("old", "newer"):
        Path("model/model.safetensors").write_text(weights)
        os.utime("model/model.safetensors", (0, 0))
        backends += [connect(Member(model="local:./model")) for _ in range(2)]
    assert len({backend.identity for backend in backends}) == len({backend._batcher for backend in backends}) == 2


def test_a_new_commit_of_a_hub_model_is_another_model(monkeypatch):
    def identity(commit):
        monkeypatch.setattr(hub, "on_disk", lambda _: commit and Path(commit))
        return connect(Member(model="local:lab/model")).identity

    before_download = identity(None)
    Versions("this process", "lab/model").see("first")
    assert before_download == identity("first") != identity("second")
