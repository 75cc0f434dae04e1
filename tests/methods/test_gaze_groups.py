"""The group tests, the command and its page."""

import json
import re
import subprocess
import sys
from base64 import b64decode
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.gaze import scipys
from benchmarks.gaze_cohort import SCREEN, write_cohort
from scbu.formats.cohort import read_cohort
from scbu.methods.gaze import compare_gaze, simulate, statistics
from scbu.methods.gaze.cohort import read_children
from scbu.methods.gaze.prediction import folds_of
from scbu.methods.gaze.records import GazeOptions, GazeResult
from scbu.methods.gaze.statistics import permutation_test
from scbu.util.errors import InputError
from tests.support.reviewing import violations

pytestmark = pytest.mark.slow


def cohort(*rows, header="path,label,child"):
    """Each row is a label, a child, and the shares of 20 frames that go to area BC; the rest go to CB."""
    lines = [header]
    for number, (label, child, frames, *more) in enumerate(rows):
        side = np.where(np.arange(20) < frames, 1, -1) * (0.1 + number / 1000)
        pl.DataFrame({"time": np.arange(20) / 10, "x": side, "y": side}).write_csv(f"{number}.csv")
        lines.append(",".join([f"{number}.csv", label, child, *more]))
    Path("cohort.csv").write_text("\n".join(lines))
    return "cohort.csv"


@settings(max_examples=25)
@given(st.integers(2, 5), st.integers(2, 5), st.integers(0, 1000))
def test_with_few_children_p_is_exactly_scipys_ties_included(asd, td, seed):
    values, first = np.random.default_rng(seed).integers(0, 4, (asd + td, 5)) / 8, np.arange(asd + td) < asd
    found = permutation_test(values, first, 1000, 0)
    assert found.exact and found.p == pytest.approx(scipys(values, first, 1000, 100))
    # Tenths have no exact sum, and must tie all the same.
    assert permutation_test(values * 0.8, first, 1000, 0).p == pytest.approx(found.p)


def test_drawn_p_values_are_scipys_within_sampling_error():
    chance, first = np.random.default_rng(0), np.arange(40) < 28
    values = (
        chance.exponential(size=(40, 30)) * (chance.random((40, 30)) < 0.5) * (1 + first[:, None] * np.arange(30) / 9)
    )
    ours, theirs = permutation_test(values, first, 20_000, 0).p, scipys(values, first, 20_000, 500)
    assert (np.abs(ours - theirs) < 4 * np.sqrt(4 * theirs / 20_000)).all() and ours.min() < 0.02 < 0.5 < ours.max()


def test_without_a_difference_one_test_in_twenty_passes_and_p_is_never_zero():
    values, first = np.random.default_rng(0).exponential(size=(30, 2000)), np.arange(30) < 20
    assert 0.035 < (permutation_test(values, first, 2000, 0).p < 0.05).mean() < 0.065
    assert permutation_test(first[:, None] * 1.0, first, 999, 0).p == [2 / 1000]


@pytest.mark.parametrize("children", [8, 40, 300])
def test_rounding_is_no_difference(children):
    first = np.arange(children) % 2 == 0
    assert permutation_test(np.where(first, 0.1 + 0.2, 0.3)[:, None], first, 1000, 0).p == [1]


def test_children_are_permuted_and_not_their_recordings():
    rows = [(label, f"{label}{n % 3}", frames + n % 3) for label, frames in (("ASD", 2), ("TD", 14)) for n in range(18)]
    found = compare_gaze(cohort(*rows))
    assert found.exact and (found.areas[6].p, found.areas[6].p_adjusted) == (2 / 20, 1)
    assert "no area could have been significant" in " ".join(found.notes)
    found = compare_gaze(cohort(*rows, header="path,label,other"))
    assert found.areas[6].significant and "no 'child' column" in " ".join(found.notes)


def test_a_child_with_many_recordings_counts_once():
    found = compare_gaze(cohort(*[("ASD", "a", 20)] * 9, ("ASD", "b", 10), ("TD", "c", 5), ("TD", "d", 5)))
    assert (found.areas[6].asd, found.areas[6].td, found.groups[0].recordings) == (0.75, 0.25, 10)
    assert found.transitions == [] and "1 child(ren) never moved" in " ".join(found.notes)


def test_a_stimulus_that_one_group_saw_makes_no_difference():
    shared = [(label, f"{label}{n}", 8 + n % 4, "film") for label in ("ASD", "TD") for n in range(8)]
    file = cohort(*shared, *(("ASD", f"ASD{n}", 20, "toy") for n in range(8)), header="path,label,child,stimulus")
    assert compare_gaze(file).areas[6].difference == 0 and compare_gaze(file, all_stimuli=True).areas[6].significant


def test_ages_may_be_in_years():
    rows = [(label, f"{label}{n}", 5, age) for label in ("ASD", "TD") for n, age in enumerate(("2.7", "4 years"))]
    assert compare_gaze(cohort(*rows, header="path,label,child,age")).groups[0].children == 2


def test_spellings_of_a_stimulus_are_one():
    rows = [(label, f"{label}{n}", 5, name) for label, name in (("ASD", "Café"), ("TD", "cafe\u0301")) for n in (1, 2)]
    found = compare_gaze(cohort(*rows, header="path,label,child,stimulus"))
    assert [group.seconds for group in found.groups] == [4, 4]


def test_a_group_without_usable_gaze_is_refused_with_the_cause():
    file = cohort(("ASD", "a", 5), ("ASD", "b", 5), ("TD", "c", 5), ("TD", "d", 5))
    Path("3.csv").write_text("time,x,y\n0,,\n0.1,,\n")
    with pytest.raises(InputError, match=r"at least 2 children.*no face or gaze.*3\.csv \(TD\)"):
        compare_gaze(file)


def test_a_recording_given_to_two_children_is_pointed_out():
    file = cohort(("ASD", "a", 5), ("ASD", "b", 5), ("TD", "c", 5), ("TD", "d", 5))
    Path("1.csv").write_bytes(Path("0.csv").read_bytes())
    assert any("very same points" in note and "a, b" in note for note in compare_gaze(file).notes)


def test_children_who_share_a_recording_stay_on_one_side():
    rows = [(label, f"{label}{n}", n) for label in ("ASD", "TD") for n in range(10)]
    file = cohort(*rows)
    for copy in range(1, 10, 2):
        Path(f"{copy}.csv").write_bytes(Path(f"{copy - 1}.csv").read_bytes())
    children, _ = read_children(read_cohort(file), GazeOptions())
    for fold in folds_of(children, 0):
        train, held = ({children[at].recordings[0].digest for at in side} for side in fold)
        assert held and not train & held
    cohort(*((*row, "test" if row[2] == 1 else "train") for row in rows), header="path,label,child,split")
    Path("1.csv").write_bytes(Path("0.csv").read_bytes())
    with pytest.raises(InputError, match="'asd0' trains and 'asd1' tests"):
        compare_gaze(file)


def test_every_recording_that_cannot_be_read_is_named():
    file = cohort(*((label, f"{label}{n}", 5) for label in ("ASD", "TD") for n in range(12)))
    for number in range(2, 24):
        Path(f"{number}.csv").unlink()
    with pytest.raises(InputError, match=r"22 of the cohort's 24 rows.*Row 4: .*2.csv: no such.*Also rows 24, 25\."):
        compare_gaze(file)


def test_simulated_tables_and_shuffled_labels_are_marked_everywhere():
    simulate(Path("cohort.csv"), children=5, seconds=4)
    pl.read_csv("cohort.csv").select("path", "label").write_csv("bare.csv")
    found = compare_gaze("bare.csv", "out", shuffle_labels=True, permutations=100)
    assert found.simulated and GazeResult.model_validate_json(Path("out/results.json").read_text()).areas == found.areas
    table = pl.read_csv("out/gaze-by-child.csv")
    assert "shuffled_label" in table.columns and table.select("scbu_format", "simulated").unique().rows() == [(1, True)]
    plots = list(map(b64decode, re.findall('base64,([^"]+)', Path("out/index.html").read_text())))
    assert len(plots) == 5 and all(b"SIMULATED, SHUFFLED LABELS" in plot for plot in plots)


def test_simulating_never_replaces_a_real_cohort():
    before = Path(file := cohort(("ASD", "a", 5))).read_text()
    with pytest.raises(InputError, match="would be replaced"):
        simulate(Path(file))
    assert Path(file).read_text() == before


def test_the_command_finds_the_planted_area_without_the_train_extra(page):
    simulate(Path("cohort.csv"))
    Path("cohort-simulated/000-1.csv").rename("<b>.csv")
    Path("<b>.csv").write_text("time,x,y\n0,,\n")
    text = Path("cohort.csv").read_text().replace("cohort-simulated/000-1", "<b>").replace(",002,", ",=1+1,")
    Path("cohort.csv").write_text(text)
    barred = "class Bar:\n def find_spec(_, name, *a):\n  if name in ('torch', 'onnx', 'onnxruntime', 'safetensors'):"
    code = f"import sys\n{barred} raise ModuleNotFoundError(name=name)\nsys.meta_path.insert(0, Bar())\nimport scbu.cli"
    line = [sys.executable, "-c", f"{code}\nscbu.cli.main()", "gaze", "cohort.csv", "--out", "out", "--json"]
    found = json.loads(subprocess.run(line, capture_output=True, check=True).stdout)
    assert [area["name"] for area in found["areas"] if area["p_adjusted"] < 0.05] == ["BC"] and len(
        found["areas"]
    ) == 16
    tests = len(found["transitions"])
    assert all(pair["p_adjusted"] == min(pair["p"] * tests, 1) for pair in found["transitions"])
    assert found == json.loads(Path("out/results.json").read_text()) and found["notice"].startswith("SIMULATED")
    assert {file.stat().st_mode & 0o777 for file in Path("out").iterdir()} == {0o600}
    assert "\n'=1+1,ASD" in Path("out/gaze-by-child.csv").read_text()
    page.goto(Path("out/index.html").absolute().as_uri())
    assert page.locator("img").count() == 5 and "<b>.csv" in page.inner_text("main") and violations(page) == []
    refused = subprocess.run([*line, "--lstm", "small"], capture_output=True, text=True)
    assert refused.returncode == 2 and "'train' extra" in refused.stderr


def test_the_real_cohorts_traps(data):
    found = compare_gaze(write_cohort(data / "gaze", Path("real")), screen=SCREEN)
    assert [group.children for group in found.groups] == [27, 24] and "26 of 107 stimuli" in " ".join(found.notes)
    aucs = {each.name: each.figures["auc"].value for each in found.prediction.predictors}
    # As the data's own table of valid rows and sex gives them.
    assert (aucs["Tracking loss"], aucs["Sex"]) == pytest.approx((0.855, 0.70), abs=0.02)
    assert "may come from tracking" in found.notes[0]


def test_intervals_hold_their_level_in_groups_of_three():
    values = np.random.default_rng(0).normal(0.5, 0.05, (6, 1000))
    children = [SimpleNamespace(label=label) for label in ["ASD", "TD"] * 3]
    found = statistics._compare(list(map(str, range(1000))), values, children, GazeOptions())
    assert 0.94 <= np.mean([each.low <= 0 <= each.high for each in found[0]]) <= 0.99
