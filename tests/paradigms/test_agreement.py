import json
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scbu
from scbu.paradigms.agreement import matching, statistics
from scbu.records import Event
from tests.conftest import ROOT, TYPICAL, run, write_visit
from tests.support import labs
from tests.support.logs import LOST, table

TRIALS = [
    row for t in range(0, 160, 40) for row in (f"{t},{t + 20},doctor,trial,P2", f"{t + 1},{t + 2},doctor,prompt,")
]


def looks(*times):
    return [f"{time},{time + 1},child,look,doctor" for time in times]


def test_two_coders():
    a, b = write_visit([*TRIALS, *looks(3, 43, 83)], folder="a"), write_visit([*TRIALS, *looks(3.25, 45)], folder="b")
    found = json.loads(run("agree", a, b, "--json").stdout)
    # Observed 3/4; by chance 3/4 * 2/4 + 1/4 * 2/4.
    assert (found["kappa"], found["outcomes"]["agreed"]) == (0.5, 3)
    assert found["by_kind"][1] == {"kind": "child look", "matched": 1, "only_a": 2, "only_b": 1, "f1": 0.4}
    assert [found["latency"][key] for key in ("trials", "within_tolerance", "mean_difference")] == [2, 1, 1.125]
    assert [(row["time"], row["kind"]) for row in found["disagreements"]] == [
        (41, "latency"),
        (43, "event"),
        (45, "event"),
        (80, "outcome"),
        (83, "event"),
    ]
    printed = run("agree", a, b, "--tolerance", "2").stdout
    assert "kappa 0.50; 3 of 4 trials agree" in printed and "1:20.0  outcome  P2" in printed and "0:43.0" not in printed


def test_one_visit_in_two_formats_agrees_fully():
    found = scbu.agree(TYPICAL, labs.elan("v.eaf", scbu.read_events(TYPICAL).events))
    assert (found.kappa, found.f1, found.latency.icc, found.disagreements) == (1, 1, 1, [])


def test_a_machine_takes_the_persons_trials_and_is_not_blamed_for_what_it_could_not_see():
    rows = [
        "10,30,doctor,trial,P2",
        "12,13,doctor,prompt,",
        *looks(14, 34),
        "20,21,child,smile,doctor",
        "25,26,child,cry,",
    ]
    table([("yaw", 14.25, 15, 50), ("smile", 20, 21, 1), ("yaw", 33, 36, LOST), ("pitch", 0, 14, -40)]).write_parquet(
        "log.parquet"
    )
    found = scbu.agree(write_visit(rows), "log.parquet")
    assert [(row.kind, row.matched, row.only_a) for row in found.by_kind] == [
        ("child look", 1, 0),
        ("child smile", 1, 0),
    ]
    assert (found.outcomes.agreed, found.kappa, found.latency.mean_difference, found.not_compared) == (1, None, 0.25, 2)
    assert any("scored on the other's" in note for note in found.notes)


def test_a_trial_that_only_one_lists_is_a_disagreement():
    found = scbu.agree(
        write_visit([*TRIALS, *looks(3)], folder="a"), write_visit([*TRIALS[:-2], *looks(3)], folder="b")
    )
    assert (found.outcomes.trials, found.disagreements[0].kind, found.disagreements[0].time) == (3, "trial", 120)


def test_a_labs_own_codes_are_compared_without_a_map_and_protocols_must_match():
    found = scbu.agree(
        write_visit(["1,2,Baby,flap,", "5,6,Baby,rock,"], folder="a"), write_visit(["1,2,Baby,flap,"], folder="b")
    )
    assert (found.kappa, found.f1) == (None, 0.6667)
    assert run("agree", ROOT / "examples" / "table", write_visit(TRIALS, "protocol: standard")).returncode == 2


def test_kappa_and_icc_on_worked_examples():
    assert statistics.kappa([(1, 1)] * 20 + [(1, 0)] * 5 + [(0, 1)] * 10 + [(0, 0)] * 15) == pytest.approx(0.4)
    # Mean squares: rows 5, columns 10, error 0, so 5 / (5 + 2 * 10 / 5).
    assert statistics.icc([(n, n + 2) for n in range(5)]) == pytest.approx(5 / 9)
    # Rows 8/3, columns 0, error 2.
    assert statistics.icc([(1, 3), (3, 1), (4, 4)]) == pytest.approx((8 / 3 - 2) / (8 / 3 + 2 - 4 / 3))


onsets = st.lists(st.integers(0, 12), max_size=5)


@given(onsets, onsets, st.integers(0, 3))
def test_matching_finds_the_most_pairs(a, b, tolerance):
    short, long = sorted((a, b), key=len)
    most = max(
        sum(abs(x - y) <= tolerance for x, y in zip(short, order, strict=True))
        for order in permutations(long, len(short))
    )
    only_a, only_b = matching.unmatched(*([Event(t, t, "child", "look") for t in side] for side in (a, b)), tolerance)
    assert len(a) - len(only_a) == len(b) - len(only_b) == most
