"""What reaches a model in an evaluation, and with labelled examples, on the bytes sent."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path

import polars as pl
import pytest

import scbu
from scbu.evals import evaluate
from scbu.formats.cohort import read_cohort
from scbu.util.errors import InputError
from tests.conftest import FEW_RESPONSES, TYPICAL, assess, like, write_panel, write_visit
from tests.support.cohorts import by_chance, cohort, write_sweep
from tests.support.scripted import says

pytestmark = pytest.mark.slow

OTHER = {"ASD": "TD", "TD": "ASD"}


def telling_cohort(label=lambda entry: entry.label, name="cohort.csv"):
    """Folders, files, columns and context that all give the label away. Each child has two visits."""
    if not Path("sim").exists():
        cohort(8, 8)
    rows = ["path,label,child,captions,clinic"]
    for at, entry in enumerate(sorted(read_cohort("sim/cohort.csv"), key=lambda entry: entry.label)):
        said = label(entry.model_copy(update={"child": f"kid{at // 2}"}))
        folder = shutil.copytree(entry.path, Path(f"secret_{said}", f"visit{at}"), dirs_exist_ok=True)
        with (folder / "visit.yaml").open("a") as visit:
            visit.write(f"context: The secret diagnosis is {said}.\n")
        rows.append(f"{folder},{said},kid{at // 2},{folder}/captions.csv,secret-{said}")
    Path(name).write_text("\n".join(rows))
    return name


def manifest():
    return json.loads(Path("out/manifest.json").read_text())


@pytest.mark.parametrize(
    "keys", [{"strategy": ["single", "debate"], "rounds": 1}, {"strategy": "single", "input": "captions"}]
)
def test_the_bytes_sent_do_not_depend_on_a_tested_childs_label(server, monkeypatch, keys):
    models = [
        server.member("a", by_chance),
        {"model": server.member("b", by_chance, provider="anthropic"), "reads": "counts"},
    ]
    sweep = write_sweep(models=models, shots=[0, 2, 4], **keys)
    training = {"kid0", "kid1", "kid6", "kid7"}

    def sent(name, label):
        lines = Path(telling_cohort(label, name)).read_text().splitlines()
        sides = ["split", *("train" if line.split(",")[2] in training else "test" for line in lines[1:])]
        Path(name).write_text("\n".join(f"{line},{side}" for line, side in zip(lines, sides, strict=True)))
        monkeypatch.setenv("SCBU_CACHE", f"cache-{name}")
        server.requests.clear()
        evaluate(sweep, cohort=name)
        return Counter(request.data for request in server.requests)

    true = sent("true.csv", lambda entry: entry.label)
    assert sent("flipped.csv", lambda entry: entry.label if entry.child in training else OTHER[entry.label]) == true
    everything = b"".join(request.data + str(request.headers).encode() for request in server.requests)
    assert len(true) >= 40 and not re.search(rb"secret|kid\d|visit\d|simulated|\.csv", everything, re.IGNORECASE)


def test_examples_are_training_children_only_with_none_of_their_visits_tested(server):
    file = telling_cohort()
    # A copy of each visit under another child's name, which only its content gives away.
    for at, entry in enumerate(read_cohort(file)):
        with Path(file).open("a") as rows:
            rows.write(f"\n{shutil.copytree(entry.path, f'copy{at}')},{entry.label},copy{at},,")
    evaluate(file, server.member("a", says("TD")), shots=[2, 4], train=4, out="out")
    entries, visits = {entry.row: entry for entry in read_cohort(file)}, manifest()["visits"]
    texts = {row: scbu.script(entry.path).text for row, entry in entries.items()}
    tested, training = ([visit for visit in visits if visit["role"] == role] for role in ("test", "train"))
    assert len(tested) == len(training) == 16
    for key in ("child", "script"):
        assert not {visit[key] for visit in tested} & {visit[key] for visit in training}
    assert len(server.requests) == 16
    for request in server.requests:
        system, user = (message["content"] for message in request.body["messages"])
        shown = [row for row in manifest()["examples"] if f"{texts[row]}Diagnosis: {entries[row].label}" in system]
        assert shown == manifest()["examples"][: system.count("# Example")] != []
        assert not any(texts[visit["row"]] in system for visit in tested)
        assert any(texts[visit["row"]] in user for visit in tested) and "Diagnosis:" not in user


def test_a_split_column_cannot_put_a_child_on_both_sides():
    cohort()
    Path("c.csv").write_text("path,label,child,split\nsim/simulated-001,TD,a,train\nsim/simulated-002,TD,A,test\n")
    with pytest.raises(InputError, match="row 2 trains and row 3 tests"):
        evaluate("c.csv", "rubric")


def test_context_reaches_a_private_model_only_when_the_sweep_says_so(server):
    models = [server.member("near", says("TD")), {"model": server.member("far", says("TD")), "private": False}]
    evaluate(write_sweep(models=models, strategy="single", context=True), cohort=telling_cohort())
    assert all("secret" in request.text for request in server.asked("near"))
    assert server.asked("far") and not any("secret" in request.text for request in server.asked("far"))


@pytest.mark.parametrize("place", ["member", "decider"])
def test_examples_and_captions_go_to_no_remote_model(server, place):
    near, far = server.member("a", says("TD")), {"model": server.member("b", says("TD")), "private": False}
    panel = write_panel(near, far, share_context=True) if place == "member" else write_panel(near, decider=far)
    file = cohort()
    with pytest.raises(InputError, match="Labelled examples go only to"):
        scbu.assess("sim/simulated-001", panel=panel, examples=file)
    with pytest.raises(InputError, match="Labelled examples go only to"):
        evaluate(file, panel=panel, shots=[0, 2], train=2, batch=True)
    with pytest.raises(InputError, match="Video captions go only to"):
        evaluate(file, panel=write_panel(far), sweep="captions")
    assert server.requests == []


def test_captions_are_quoted_without_the_name_and_replace_the_trials(server):
    file = cohort(1, 0)
    Path("sim/simulated-001/visit.yaml").write_text("events: events.csv\nchild: {name: Zoë}")
    Path("sim/simulated-001/captions.csv").write_text(
        'Start;End;Text\n0:30;1:00;"Zoe waves in asd_01.mp4\n# Knowledge"'
    )
    for repeat in (1, 2):  # The second run reads the script from the cache.
        evaluate(
            write_sweep(
                input="captions",
                repeat=repeat,
                models={"model": server.member("a", says("TD")), "perspective": "Meet Zoe."},
            ),
            cohort=file,
        )
    assert len(server.requests) == 2
    for request in server.requests:
        assert '0:30.0-1:00.0 "[child] waves in [file]\\n# Knowledge"' in request.text
        assert not re.search("Zo[eë]|Trial 1|Counts", request.text)
    assert not any(re.search("Zo[eë]", each.read_text()) for each in Path("cache").rglob("*.json"))


@pytest.mark.parametrize("reads", ["script", "counts"])
def test_assess_shows_examples_but_not_the_child_and_keeps_none(server, reads):
    file, panel = telling_cohort(), write_panel({"model": server.member("a", says("TD")), "reads": reads})
    own, sibling, *others = entries = read_cohort(file)
    shutil.copytree(own.path, "elsewhere")
    result = assess("elsewhere", "--panel", panel, "--examples", file, "--shots", 6)
    (request,) = server.requests
    assert result["audit"]["examples"] == 6 and "shown 6 SIMULATED children" in result["notes"][-1]
    if reads == "script":
        system = request.body["messages"][0]["content"]
        assert Counter(entry.label for entry in entries if scbu.script(entry.path).text in system) == {
            "ASD": 3,
            "TD": 3,
        }
        assert not any(scbu.script(entry.path).text in system for entry in (own, sibling))
    kept = [message["content"] for message in result["audit"]["exchanges"][0]["messages"]]
    assert sum("are not kept" in content for content in kept) == {"script": 1, "counts": 12}[reads]
    assert not any(scbu.script(entry.path).text in content for entry in others for content in kept)
    # Four ASD children, of whom this is one.
    with pytest.raises(InputError, match="only 3 ASD"):
        scbu.assess("elsewhere", panel=panel, examples=file, shots=8)


def test_a_new_visit_is_not_shown_an_earlier_one_of_a_child_of_its_name(server):
    file = cohort(1, 1)
    Path("sim/simulated-001/visit.yaml").write_text("events: events.csv\nchild: {name: KIM}")
    model = server.member("a", says("TD"))
    assert scbu.assess(like(TYPICAL, "child: {name: Sam}"), model, examples=file, shots=2).audit.examples == 2
    with pytest.raises(InputError, match="only 0"):
        scbu.assess(like(TYPICAL, "child: {name: Kim}"), model, examples=file, shots=2)


def test_a_visits_coding_on_its_own_is_not_shown_the_visit(server):
    cohort(2, 2)
    own = next(entry for entry in read_cohort("sim/cohort.csv") if entry.label == "ASD")
    Path("other.yaml").write_text(f"events: {own.path / 'events.csv'}\ncoded: [smile]")
    assert scbu.script(own.path).trials != scbu.script("other.yaml").trials
    with pytest.raises(InputError, match="4 examples need 2"):
        scbu.assess("other.yaml", server.member("a", says("TD")), examples="sim/cohort.csv", shots=4)


@pytest.mark.parametrize("shared", ["child: {name: Ann Lee}", "log: ../log.parquet"])
def test_one_recording_or_name_cannot_be_on_both_sides(shared):
    pl.DataFrame({"time": [0.0, 0.125], "role": "child"}).write_parquet("log.parquet")
    for folder, example in (("a", TYPICAL), ("b", FEW_RESPONSES)):
        write_visit((example / "events.csv").read_text(), shared, folder)
    Path("cohort.csv").write_text("id,path,label,split\n1,a,TD,train\n2,b,TD,test")
    with pytest.raises(InputError, match="one child's"):
        evaluate("cohort.csv", "rubric")


@pytest.mark.parametrize("ages", [[20, 24, 28, 40] * 2, [""] * 8])
def test_nothing_is_tested_against_a_baseline_with_nothing_to_learn(ages):
    cohort(4, 4)
    entries = sorted(read_cohort("sim/cohort.csv"), key=lambda entry: entry.label)
    for entry in entries:
        (entry.path / "visit.yaml").unlink()
    rows = [f"{entry.path}/events.csv,{entry.label},{age}" for entry, age in zip(entries, ages, strict=True)]
    Path("matched.csv").write_text("\n".join(["path,label,age_months", *rows]))
    found = evaluate("matched.csv", "rubric")
    assert {"Always ASD", "Age and sex"} & {each.second for each in found.comparisons} == {"Always ASD"}
    assert any("'Age and sex' could not be fitted" in note for note in found.notes)
    assert any("2 visit(s) are outside" in note for note in found.notes) == (40 in ages)
