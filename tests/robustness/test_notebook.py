"""The Python API in a real Jupyter kernel, whose event loop is running."""

import os
import threading
import time
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from scbu.methods import gaze
from tests.conftest import TYPICAL
from tests.support.installing import only_in_full
from tests.support.scripted import says

PATIENCE = 60
JOIN = f"[left.join({PATIENCE}) for left in threading.enumerate() if left.name == 'scbu'];"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("kernel"))
    client = NotebookClient(nbformat.v4.new_notebook(), kernel_name="python3", allow_errors=True, timeout=600)
    with client.setup_kernel(cwd=folder, env=os.environ | {"IPYTHONDIR": folder}):
        yield client


@pytest.fixture
def cell(client):
    """Runs code, and gives its last output."""

    def run(source):
        client.nb.cells.append(added := nbformat.v4.new_code_cell(source))
        outputs = client.execute_cell(added, len(client.nb.cells) - 1).outputs
        return next((output for output in reversed(outputs) if output.output_type != "stream"), None)

    setting_up = f"os.chdir({str(Path.cwd())!r}); os.environ['SCBU_CACHE'] = {os.environ['SCBU_CACHE']!r}"
    assert run(f"import asyncio, os, scbu, threading; {setting_up}; asyncio.get_running_loop();") is None
    assert run(f"visit, cohort = {str(TYPICAL)!r}, scbu.simulate('made-up', 4, 4)") is None
    return run


def test_a_debate_through_both_sdks_an_evaluation_and_gaze(cell, server, full):
    models = [server.member("a", says("TD")), server.member("b", says("ASD"), says("TD"), provider="anthropic")]
    shown = cell(f"scbu.assess(scbu.script(visit), {models})").data
    assert "after 1 round of discussion" in shown["text/html"] and shown["text/plain"].startswith("Assessment(")
    assert "50% (" in cell(f"scbu.evaluate(cohort, {models}, out={'evaluation' if full else None!r})").data["text/html"]
    assert "<table" in cell("scbu.load('made-up/simulated-001/log.parquet', scbu.Log)").data["text/html"]
    assert cell("scbu.assess('nowhere', 'rubric')").ename == "InputError"
    if full:
        gaze.simulate(Path("gaze/cohort.csv"))
        assert (
            "Adjusted p" in cell("scbu.compare_gaze('gaze/cohort.csv', 'gazed', permutations=9999)").data["text/html"]
        )


@pytest.mark.parametrize(
    ("call", "under_way", "in_all"),
    [
        ("scbu.assess(visit, MODELS, rounds=1)", 2, 5),
        ("scbu.evaluate(cohort, MODELS, strategy='vote', concurrency=2)", 4, 16),
    ],
)
def test_an_interrupt_returns_while_models_are_at_work_and_nothing_more_is_paid(
    call, under_way, in_all, client, cell, server
):
    go_on, answered = threading.Event(), []

    def slowly(verdict):
        return lambda _: (go_on.wait(PATIENCE), answered.append(verdict), says(verdict))[-1]

    def interrupt():
        deadline = time.monotonic() + PATIENCE
        while len(server.requests) < under_way and time.monotonic() < deadline:
            time.sleep(0.02)
        os.kill(client.km.provisioner.pid, 2)

    models = [server.member("a", slowly("TD")), server.member("b", slowly("ASD"), provider="anthropic")]
    call = call.replace("MODELS", repr(models))
    threading.Thread(target=interrupt).start()
    assert cell(call).ename == "KeyboardInterrupt" and answered == []
    go_on.set()
    assert cell(JOIN) is None
    assert len(server.requests) == under_way
    assert "text/html" in cell(call).data and len(server.requests) == in_all


@only_in_full
def test_perception_is_interrupted_and_goes_on(client, cell, clips):
    def interrupt():
        deadline = time.monotonic() + PATIENCE
        while not any(Path("cache").rglob("*.parquet")) and time.monotonic() < deadline:
            time.sleep(0.02)
        os.kill(client.km.provisioner.pid, 2)

    Path("visit.yaml").write_text(f"videos: {clips}/backs_and_empty_room.mp4")
    threading.Thread(target=interrupt).start()
    assert cell("scbu.perceive('.', 'out')").ename == "KeyboardInterrupt"
    assert cell(JOIN) is None and not Path("out").exists()
    assert "Behaviour log" in cell("scbu.perceive('.', 'out')").data["text/html"]
