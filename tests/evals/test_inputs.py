"""Cohorts and sweep files as people save them, and the simulated cohort."""

import csv
import io
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import scbu
from scbu.evals import evaluate, forecast
from scbu.evals.ablations import ScriptVariants
from scbu.evals.records.sweep import ScriptVariant
from scbu.evals.simulation import simulate
from scbu.evals.simulation.children import assumptions
from scbu.formats.cohort import read_cohort
from scbu.pipeline.few_shot import draw_examples
from scbu.pipeline.visit import LoadedVisit
from scbu.records.cohort import SIMULATED
from scbu.util.errors import InputError
from tests.conftest import FEW_RESPONSES, TYPICAL, run
from tests.support.cohorts import cohort, write_sweep

pytestmark = pytest.mark.slow

IN_ONE_FOLDER = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)


def read(text, encoding="utf-8"):
    Path("cohort.csv").write_bytes(text.encode(encoding))
    return read_cohort("cohort.csv")


@IN_ONE_FOLDER
@given(
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8-sig", "utf-16"]),
    st.permutations(range(5)),
    st.sampled_from([str, str.upper, str.title]),
    st.sampled_from(["", "Our cohort\n\n"]),
)
def test_a_cohort_reads_the_same_however_it_is_saved(delimiter, newline, encoding, order, case, title):
    rows = [
        list(map(case, ["path", "label", "child_id", "age_months", "sex"])),
        ["visits\\é 1", f" {case('asd')} ", case("kid a"), "22,5", case("f")],
        ["visits/b,2", case("td"), "7", "n/a", ""],
    ]
    csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=newline).writerows(
        [r[at] for at in order] for r in rows
    )
    found = [
        (e.name, e.label, e.child, e.about.age_months, e.about.sex) for e in read(title + text.getvalue(), encoding)
    ]
    assert found == [("visits/é 1", "ASD", "kid a", 22.5, "female"), ("visits/b,2", "TD", "7", None, None)]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("path,group\na,ASD", "columns path and label"),
        ("path,label\n", "lists no visit"),
        ("path,label\na,1", "row 2: the label is '1'"),
        ("path,label\na,ASD\nb,\n", "row 3: the label is ''"),
        ("path,label\n,ASD", "row 2: 'path' is empty"),
        ("path,label\na,ASD\nb/../a/visit.yaml,ASD", "row 3: this visit is in row 2 too"),
        ("path,label,child\na,ASD,Kim\nb,TD,KIM", "both ASD and TD"),
        ("path,label,child\na,ASD,Kim\nb,ASD,", "row 3: names no child"),
        ("path,label,label\na,ASD,TD", "two columns"),
        ("path,label,age\na,ASD,2", "give it in months"),
        ("path,label,sex\na,ASD,1", "row 2: sex"),
        ("path,label,split\na,ASD,dev", "train or test"),
        ("path,label\n" + "".join(f"v{at},TD\n" for at in range(10_001)), "limit of 10,000"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_doubtful_cohort_is_refused_by_its_cause(text, said):
    with pytest.raises(InputError, match=f"cohort.csv.*{said}"):
        read(text)


def test_a_workbook_with_subgroups_is_scored():
    book = openpyxl.Workbook()
    for row in (
        ["Path", "Label", "Site", "Sex"],
        [str(TYPICAL), "TD", "North", "M"],
        [str(FEW_RESPONSES), "ASD", "north", ""],
    ):
        book.active.append(row)
    book.save("cohort.xlsx")
    found = evaluate("cohort.xlsx", "rubric")
    (row,) = found.configurations
    assert (row.tp, row.tn, found.simulated) == (1, 1, False)
    assert {("site", "North", 2), ("sex", "male", 2)} <= {(group.by, group.level, group.n) for group in row.subgroups}


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"shot": 4}, "shot: unknown key"),
        ({"shots": 3}, "multiple of 2"),
        ({"shots": 6, "train": 4}, "6 examples cannot come from 4"),
        ({"shots": 4}, "need 10 children of each label"),
        ({"train": 8}, "no TD child is left"),
        ({"threshold": "0,175"}, "threshold"),
        ({"prevalence": 2}, "less than 1"),
        ({"input": "captions"}, "one language model at a time"),
        ({"panel": "paper"}, "not both"),
        ({"threshold": [at / 100 for at in range(1, 41)], "shots": list(range(0, 20, 2))}, "the limit is 200"),
        ({"cohort": None}, "names no cohort"),
        ({"format": 2}, "format 1 only"),
    ],
)
def test_a_doubtful_sweep_is_refused_by_its_cause(keys, said):
    cohort()
    with pytest.raises(InputError, match=said):
        evaluate(write_sweep(models="rubric", **keys))


def test_a_sweep_may_be_typed_loosely():
    cohort()
    Path("own").mkdir()
    Path("own/panel.yaml").write_text("members: [rubric]")
    Path("own/s.yml").write_text(
        "Cohort: ..\\sim\\cohort.csv\nPanel: panel.yaml\nEmotion: No, yes\nprevalence: 1,5 %\n"
    )
    assert forecast("own/s.yml").configurations == ["rubric, no emotion", "rubric, emotion"]
    assert evaluate("own/s.yml").prevalence == 0.015


@IN_ONE_FOLDER
@given(st.permutations(range(24)), st.integers(0, 9))
def test_examples_are_balanced_nested_and_blind_to_the_order_of_rows(order, seed):
    def draw(order, number):
        entries = read("path,label,child\n" + "".join(f"v{at},{['ASD', 'TD'][at < 8]},c{at // 2}\n" for at in order))
        return [(entry.name, entry.child, entry.label) for entry in draw_examples(entries, bool, number, seed)]

    drawn = draw(order, 8)
    assert drawn == draw(range(24), 8) and drawn[:4] == draw(order, 4) and len({child for _, child, _ in drawn}) == 8
    assert all([label for *_, label in drawn[:size]].count("TD") == size / 2 for size in (2, 4, 6, 8))


def test_simulate_is_seeded_private_and_marked():
    def files(folder):
        return {file.relative_to(folder): file.read_bytes() for file in Path(folder).rglob("*.*")}

    done = run("simulate")
    assert (done.stdout, "SIMULATED" in done.stderr) == ("simulated/cohort.csv\n", True)
    labels = [entry.label for entry in read_cohort("simulated/cohort.csv")]
    assert (labels.count("ASD"), labels.count("TD")) == (71, 24) and labels != sorted(labels)
    assert files(simulate("same").parent) == files("simulated") != files(simulate("other", seed=1).parent)
    assert all(path.stat().st_mode & 0o077 == 0 for path in Path("simulated").rglob("*"))
    Path("bare.csv").write_text("path,label\nsimulated/simulated-001,ASD\n")
    assert evaluate("bare.csv", "rubric").simulated and SIMULATED in scbu.script("simulated/simulated-001").notes
    scbu.export_events("simulated/simulated-001", "alone.eaf")
    for path in ("simulated/simulated-001", "simulated/simulated-001/events.csv", "alone.eaf"):
        found = scbu.assess(path, "rubric")
        assert (found.notes[0], found.sources) == (SIMULATED, ["a simulation"])
    Path("same/cohort.csv").write_text("path,label\nreal,TD\n")
    with pytest.raises(InputError, match="would be replaced"):
        simulate("same")


def test_the_simulated_groups_have_table_ivs_means_overlap_and_gaps():
    found = evaluate(cohort(50, 50), sweep="group-differences")
    measured = {
        each.measure.removesuffix(" (s)").replace("imum", "").replace(" ", "_"): each for each in found.differences
    }
    for name, assumed in assumptions().measures.items():
        for group, mean in zip((measured[name].td, measured[name].asd), assumed.means, strict=True):
            assert abs(group.mean - mean) < 3.5 * group.sd / group.n**0.5, name
    assert measured["valence_max"].td.n + measured["valence_max"].asd.n < 100
    assert 0.6 < found.baselines[-1].accuracy < 0.95


def test_a_wording_changes_the_emotion_and_nothing_else():
    visit = cohort().parent / "simulated-001"
    variants, usual = ScriptVariants(LoadedVisit.open(visit, {})), scbu.script(visit).replace(origin=None)
    assert variants.script(ScriptVariant(threshold=0.175)) == usual
    low, high = (variants.script(ScriptVariant(threshold=threshold)) for threshold in (0.1, 0.25))
    assert len(low.emotion) > len(usual.emotion) > len(high.emotion)
    plain = [line for line in usual.text.splitlines() if "valence" not in line.lower()]
    assert variants.script(ScriptVariant(emotion=False)).text.splitlines() == plain != usual.text.splitlines()


def test_a_visit_and_one_of_its_files_are_not_two_children():
    scbu.copy_examples("examples")
    Path("cohort.csv").write_text("path,label\nexamples/typical,TD\nexamples/typical/events.csv,TD\n")
    with pytest.raises(scbu.InputError, match="row 3: this visit is in row 2 too"):
        read_cohort("cohort.csv")
