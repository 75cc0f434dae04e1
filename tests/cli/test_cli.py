import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from scbu.records import Assessment
from tests.conftest import FEW_RESPONSES, TYPICAL, assess, like, run
from tests.support.scripted import says
from tests.support.servers import free_port

pytestmark = pytest.mark.slow


def one_line(done, code):
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (code, "", 1), done.stderr
    return done.stderr


def test_assess_writes_what_it_prints():
    printed = assess(TYPICAL, "--model", "rubric")
    assert printed == json.loads(Path("out/result.json").read_text())
    assert Assessment.model_validate(printed).format == 2
    assert Path("out/script.txt").read_text() == run("script", TYPICAL).stdout
    assert (
        printed["trials"][0]["responses"][0].items()
        >= {"behavior": "look", "target": "parent", "latency": 1.25}.items()
    )


def test_the_summary_is_readable_and_each_visit_gets_its_own_folder():
    typical, few = (
        run("assess", visit / "events.csv", "--model", "rubric").stdout for visit in (TYPICAL, FEW_RESPONSES)
    )
    assert typical.startswith("Signs of autism not seen in this visit") and "does not rule out" in typical
    assert few.startswith("Signs of autism seen: refer") and few.count("not clinically validated") == 1
    assert len(list(Path("scbu-results").glob("*/report.html"))) == 2


def test_the_summary_shows_dissent_and_no_control_characters(server):
    members = [server.member("a", says("TD"))] * 2 + [server.member("b", says("ASD", "Slow\x1b[2J to turn."))]
    summary = run("assess", TYPICAL, "--strategy", "vote", *(f"--model={member}" for member in members)).stdout
    assert "Dissent" in summary and "to turn." in summary and "\x1b" not in summary


def test_prompt_is_what_a_model_is_sent(server):
    visit = like(TYPICAL)
    assess(visit, "--model", server.member("a", says("TD")))
    messages = server.requests[0].body["messages"]
    assert run("script", visit, "--prompt").stdout.strip() == "\n\n".join(message["content"] for message in messages)


BAD_FILES = {
    "empty.csv": b"",
    "blank.txt": b" \n\n",
    "empty.mp4": b"",
    "empty.yaml": b"",
    "letter.txt": b"Dear colleague,\nplease find attached.\n",
    "prices.csv": b"item,price\ntea,2\n",
    "noise.csv": random.Random(0).randbytes(4000),
    "list.yaml": b"- a\n- b\n",
    "nothing.yaml": b"child: {sex: male}\n",
    "words.parquet": b"hello",
    "cut.txt": b"#CONTEXT#\nThe gender of the child is male, The age of",
}


@pytest.mark.parametrize("name", [*BAD_FILES, "missing.csv", "missing", "folder"])
def test_a_bad_file_is_one_line_that_names_it(name):
    Path("folder").mkdir()
    if name in BAD_FILES:
        Path(name).write_bytes(BAD_FILES[name])
    assert name in one_line(run("events", name), 2)
    assert name in one_line(run("assess", name, "--model", "rubric"), 2)
    assert not Path("scbu-results").exists()


@pytest.mark.parametrize("provider", ["openai", "anthropic", "vllm"])
def test_an_unreachable_server_is_one_line(provider):
    address = f"127.0.0.1:{free_port()}"
    assert f"{address} could not be reached" in one_line(
        run("assess", TYPICAL, "--model", f"{provider}:m@http://{address}"), 1
    )


def test_output_never_lands_on_the_input():
    events = like(TYPICAL) / "events.csv"
    assert "this is the input" in one_line(run("events", "visit", "-o", events), 2)
    assert "is a file" in one_line(run("assess", "visit", "--model", "rubric", "--out", events), 2)
    Path("script.txt").write_text(events.read_text())
    assert "input" in one_line(run("assess", "script.txt", "--model", "rubric", "--out", "."), 2)
    assert Path("script.txt").read_text() == events.read_text()


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [("torch", ["assess", str(TYPICAL)], "local"), ("mediapipe", ["perceive", "a.mp4", "--out", "o"], "video")],
)
def test_a_missing_extra_gives_the_install_line(module, arguments, extra):
    Path("a.mp4").write_bytes(b"video")
    code = f"import sys; sys.modules['{module}'] = None; from scbu.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert f"needs the '{extra}' extra" in (line := one_line(done, 2)) and " -m pip install " in line
