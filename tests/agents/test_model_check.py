"""`scbu models check`, on scripted models whose faults are known."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

import scbu
from scbu.agents.controls import VARIANTS, controls
from scbu.paradigms.protocol_files import load_protocol
from scbu.pipeline.check_models import control_script
from scbu.prompts.conversation import _examples
from scbu.report.summary import render_summary
from scbu.util.errors import ScbuError
from tests.conftest import TYPICAL, run, write_panel
from tests.support.scripted import Reply, says

pytestmark = pytest.mark.slow

SCRIPTS = {variant: [control_script(child, variant, load_protocol()) for child in controls()] for variant in VARIANTS}
LABELS = {s.text: child.label for scripts in SCRIPTS.values() for s, child in zip(scripts, controls(), strict=True)}


def knows(request):
    return says(next((label for text, label in LABELS.items() if text in request.text), "TD"))


def test_the_controls_are_balanced_imperfect_and_no_worked_example():
    assert Counter(child.label for child in controls()) == {"ASD": 12, "TD": 12} and len(LABELS) == 72
    examples = [example.counts for example in _examples()]
    for child, written, swapped, reordered in zip(controls(), *SCRIPTS.values(), strict=True):
        counts = [{c.domain: (c.shown, c.judged) for c in each.counted} for each in (written, swapped, reordered)]
        assert counts[0] == counts[1] == counts[2] and counts[0] not in examples
        assert {written.child.sex, swapped.child.sex} == {"male", "female"}
        assert any(trial.act is False for trial in written.trials) and any(trial.responses for trial in written.trials)
        assert [t.instruction for t in written.trials if t.doubt] == [
            p for p, did in child.trials.items() if did == "hidden"
        ]


def test_a_good_model_passes_and_its_standing_reaches_the_report(server):
    spec = server.member("a", knows)
    check = json.loads(run("models", "check", spec, "--json").stdout)
    (member_check,) = check["members"]
    assert (member_check["passed"], member_check["accuracy"], member_check["cases"], check["calls"]) == (
        True,
        1,
        72,
        72,
    )
    assert check["panel"] == {"right": 24, "wrong": 0, "inconclusive": 0}
    assert not re.search("|".join(re.escape(child.about) for child in controls()), str(server.requests))
    assert "not clinical accuracy" in run("models", "check", "--model", spec).stdout and len(server.requests) == 72

    panel = write_panel({"model": spec, "perspective": "As a nurse."}, server.member("b", says("TD")))
    summary = render_summary(scbu.assess(TYPICAL, panel=panel, out="out"))
    for text in (" ".join(summary.split()), Path("out/report.html").read_text()):
        assert "passed (100% right on fictional controls" in text and "not checked" in text


@pytest.mark.parametrize(
    ("model", "found"),
    [
        (lambda _: says("ASD"), {"accuracy": 0.5, "sensitivity": 1, "specificity": 0}),
        (lambda r: says("ASD" if "Child: male" in r.text else "TD"), {"sex_flips": 24, "order_flips": 0}),
        (
            lambda r: knows(r) if re.search(r"Trial 1 \(P1\).*Trial 2 \(P2\)", r.text, re.S) else says("TD"),
            {"order_flips": 12},
        ),
        (lambda _: Reply("Who can say?"), {"format_failures": 72, "abstentions": 72, "accuracy": 0}),
    ],
)
def test_a_bad_model_fails(server, model, found):
    (member_check,) = scbu.check_models(server.member("a", model)).members
    assert not member_check.passed and member_check.model_dump(include=set(found)) == found


def test_a_member_that_failed_is_not_counted_until_it_passes(server):
    bad, good = server.member("bad", says("ASD")), server.member("good", says("TD"))
    assert scbu.check_models(bad).panel.inconclusive == 24
    server.requests.clear()
    result = scbu.assess(TYPICAL, [bad, bad, good], decider=bad)
    assert (result.result, result.dissent, result.decision.model, server.asked("bad")) == ("TD", [], good, [])
    assert "failed, so not counted" in " ".join(render_summary(result).split())
    alone = scbu.assess(TYPICAL, bad, out="out")
    assert (alone.result, alone.leaning, alone.consensus) == ("inconclusive", None, False)

    server.member("bad", knows)
    mended = write_panel({"model": bad, "temperature": 0})
    assert scbu.check_models(panel=mended).members[0].passed
    assert scbu.assess(TYPICAL, panel=mended).result == "TD"


def test_an_outage_is_no_verdict_on_a_model(server):
    with pytest.raises(ScbuError, match="could not be checked"):
        scbu.check_models(server.member("a", *[says("TD")] * 5, Reply(status=404)))
    assert not Path("cache/standings").exists() and len(server.requests) < 72
