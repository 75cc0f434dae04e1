"""A server that goes away in the middle of a reply or of a batch, through the real SDKs."""

import json
import socket
import struct
from functools import partial
from pathlib import Path

import pytest

import scbu
from scbu.evals import evaluate
from scbu.util.errors import ScbuError
from tests.conftest import TYPICAL, write_panel
from tests.support import disturbed
from tests.support.batches import BatchServer
from tests.support.cohorts import by_chance
from tests.support.forked import Forked, scbu_command
from tests.support.scripted import _Handler, says
from tests.support.work import *  # noqa: F403

HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n"
# Each gets a whole reply that says ASD. The last four send its verdict, and not its end.
CUTS = {
    "before any byte": lambda body: b"",
    "in the headers": lambda body: HEAD[:30],
    "short of its length": lambda body: HEAD + b"content-length: %d\r\n\r\n" % len(body) + body[:-5],
    "in a chunk": lambda body: HEAD + b"transfer-encoding: chunked\r\n\r\n%x\r\n" % len(body) + body[:-5],
    "with no length": lambda body: HEAD + b"connection: close\r\n\r\n" + body[:-5],
    "by a reset": lambda body: HEAD + b"content-length: %d\r\n\r\n" % len(body) + body[:-5],
}


class Dropping(_Handler):
    def do_POST(self):
        if not self.server.cuts:
            return super().do_POST()
        self.rfile.read(int(self.headers["content-length"]))
        self.wfile.write(CUTS[cut := self.server.cuts.pop()](json.dumps(self._payload(says("ASD"))).encode()))
        if cut == "by a reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.rfile.close()
            self.connection.close()
        return None


@pytest.mark.parametrize("provider", ["openai", "anthropic", "ollama"])
@pytest.mark.parametrize("cut", CUTS)
def test_part_of_a_reply_is_never_a_vote_and_never_cached(server, provider, cut):
    server.RequestHandlerClass, server.cuts = Dropping, [cut]
    member = {"model": server.member("a", says("TD"), provider=provider), "retries": 0}
    with pytest.raises(ScbuError, match=r"no member of the panel replied.*(not be reached|not a model's reply)"):
        scbu.assess(TYPICAL, panel=write_panel(member))
    server.cuts = [cut]
    opinion = scbu.assess(TYPICAL, panel=write_panel(member, "rubric", strategy="vote")).rounds[0][0]
    assert opinion.failed and opinion.vote is None and disturbed.entries(Path.cwd()) == []
    server.cuts = [cut] * (cut != "with no length")  # That one looks complete to the SDKs, so they do not retry.
    assert scbu.assess(TYPICAL, panel=write_panel(member | {"retries": 1})).result == "TD"


@pytest.fixture
def batches():
    with BatchServer() as server:
        yield server
        server.shutdown()


def paid_once(server, run):
    server.hangs_up = lambda step: False
    assert run().configurations[0].failed == 0
    assert (len(server.batched) + len(server.requests), server.files, server.batches) == (9, {}, {})
    assert disturbed.visible(Path("cache/batches")) == []


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize("step", ["create", "created", "results"])
def test_a_batch_whose_answer_was_lost_is_paid_for_once(batches, cohort, provider, step, full):
    if not full and step != "created":
        pytest.skip("runs with --full")
    batches.hangs_up = lambda now: now == step
    run = partial(evaluate, cohort, batches.member("a", by_chance, provider=provider), batch=True)
    with pytest.raises(ScbuError, match="could not be reached; run again"):
        run()
    paid_once(batches, run)


@pytest.mark.parametrize(
    ("provider", "step"),
    [("openai", "upload"), *((p, s) for p in ("openai", "anthropic") for s in ("create", "created", "results"))],
)
def test_so_is_one_whose_sender_was_killed(batches, cohort, provider, step, full):
    if not full:
        pytest.skip("runs with --full")
    model = batches.member("a", by_chance, provider=provider)
    batches.hangs_up = lambda now: now == step and sender.kill_after(0)
    sender = Forked(partial(scbu_command, "eval", cohort, f"--model={model}", "--batch"))
    assert sender.end().code == -9
    paid_once(batches, partial(evaluate, cohort, model, batch=True))


def test_anothers_batch_of_the_same_size_is_neither_taken_nor_deleted(batches, cohort):
    mine, theirs = (batches.member(name, by_chance, provider="anthropic") for name in "ab")
    for model, step in ((theirs, "created"), (mine, "create")):
        batches.hangs_up = lambda now, step=step: now == step
        with pytest.raises(ScbuError):
            evaluate(cohort, model, batch=True)
    batches.hangs_up = lambda step: False
    evaluate(cohort, mine, batch=True)
    assert (list(batches.batches), len(batches.batched) + len(batches.requests)) == (["batch-0"], 2 * 9)
