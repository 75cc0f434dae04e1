import pytest
from hypothesis import given
from hypothesis import strategies as st

import scbu
from scbu.paradigms.protocol_files import load_protocol
from scbu.paradigms.trials import score_trials
from scbu.records import CHILD_BEHAVIORS, Coding, Event
from tests.conftest import FEW_RESPONSES, like, run, write_visit

ALL = "coded: [look, point, smile, speak, cry, chase]"


def trial(instruction, *rows, yaml=ALL):
    """A trial over 10 to 30 s, prompted at 12 s."""
    rows = [f"10,30,doctor,trial,{instruction}", "12,13,doctor,prompt,", *rows]
    return scbu.script(write_visit(rows, yaml)).trials[0]


@pytest.mark.parametrize(
    ("instruction", "rows", "outcome", "act"),
    [
        ("P2", [], "no_response", False),
        ("P2", ["14,15,child,look,doctor"], "responded", True),
        ("P2", ["16,17,doctor,prompt,", "18,19,child,look,doctor"], "responded", False),
        ("P2", ["14,15,child,look,toy"], "no_response", False),
        ("P2", ["14,15,parent,look,doctor"], "no_response", False),
        ("P2", ["10.5,11.5,child,look,doctor"], "no_response", False),
        ("P2", ["30,31,child,look,doctor"], "no_response", False),
        ("P2", ["8,15,child,look,doctor"], "not_observed", None),
        ("P2", ["14,20,child,hidden,"], "not_observed", None),
        ("P2", ["0,100,child,hidden,"], "not_observed", None),
        ("P2", ["14,14.125,child,hidden,"], "no_response", False),
        ("P2", ["14,14.25,child,hidden,"], "not_observed", None),
        ("P2", [f"{t / 2},{t / 2 + 0.2},child,hidden," for t in range(24, 60)], "not_observed", None),
        ("P2", ["13,14,child,hidden,", "14,15,child,look,doctor"], "responded", True),
        ("P2", ["11,14,child,hidden,", "14,15,child,look,doctor"], "responded", None),
        ("P2", ["8,13,child,look,doctor", "13,14,child,hidden,", "14,15,child,look,doctor"], "responded", None),
        ("P2", ["8,13,child,look,doctor", "13,20,child,look,doctor"], "not_observed", None),
        ("P2", ["8,13,child,look,doctor", "13.04,20,child,look,doctor"], "not_observed", None),
        ("P2", ["8,13,child,look,doctor", "15,20,child,look,doctor"], "responded", True),
        ("P2", ["12.1,13,parent,prompt,", "14,15,child,look,doctor"], "responded", True),
        ("P2", ["13,16,doctor,prompt,", "16,20,doctor,prompt,", "17,18,child,look,doctor"], "responded", False),
        ("P2", ["11,11.5,doctor,Calls,", "14,15,child,look,doctor"], "responded", None),
        ("P7", ["10,11,child,hidden,"], "not_observed", None),
        ("P2", ["10,12,child,hidden,"], "no_response", False),
        ("P2", ["14,15,child,look,doctor", "16,30,child,hidden,"], "responded", True),
        ("P2", ["14,15,child,look,docter"], "not_observed", None),
        ("P2", ["14,15,child,gaze,doctor"], "not_observed", None),
        ("P2", ["14,15,kid,look,doctor"], "not_observed", None),
        ("P2", ["14,15,child,look,"], "not_observed", None),
        ("P3", ["14,15,child,smile,"], "responded", False),
        ("P3", ["14,15,child,look,doctor"], "responded", False),
        ("P3", ["14,15,child,smile,doctor"], "responded", True),
        ("P3", ["8,20,child,look,doctor", "14,15,child,smile,"], "responded", True),
        ("P3", ["14,15,child,look,doctor", "20,21,child,smile,"], "responded", False),
        ("P3", ["14,15,child,look,doctor", "12,30,child,unmeasured,smile"], "responded", None),
        ("P3", ["8,20,child,look,doctor"], "responded", False),
        ("P7", ["10.5,11,child,point,flower"], "not_observed", None),
        ("P7", ["0,15,child,unmeasured,point", "15,16,child,point,flower"], "responded", None),
        ("P7", ["14,15,child,point,flower", "15,30,child,unmeasured,point"], "responded", True),
        ("P7", ["14,15,child,look,flower"], "responded", False),
        ("P7", ["14,15,child,point,flower"], "responded", True),
        ("P7", ["14,15,child,point,flower,rough"], "responded", True),
        ("P7", ["14,15,child,point,door"], "responded", False),
        ("P11", ["14,15,child,look,hand"], "responded", False),
        ("P11", ["14,15,child,look,clock,rough"], "responded", False),
        ("P11", ["14,15,child,look,clock"], "responded", True),
        ("P12", ["14,29,child,look,bird"], "responded", False),
        ("P12", ["14,15,child,look,bird", "16,17,child,look,parent"], "responded", True),
        ("P12", ["14,15,child,look,parent", "16,17,child,look,bird"], "responded", False),
        ("P12", ["14,15,child,look,bird", "28,29,child,look,parent"], "responded", False),
        ("P15", ["14,15,child,look,door"], "responded", False),
        ("P15", ["14,20,child,chase,parent"], "responded", True),
    ],
)
def test_outcome_and_social_act(instruction, rows, outcome, act):
    scored = trial(instruction, *rows)
    assert (scored.outcome, scored.act) == (outcome, act)


def test_latency_duration_and_prompts_needed():
    scored = trial("P2", "16,17,doctor,prompt,", "22,23,doctor,prompt,", "18.25,21,child,look,doctor")
    assert (scored.latency, scored.responses[0].duration, scored.prompts_needed, scored.prompts_given) == (
        6.25,
        2.75,
        2,
        3,
    )
    unprompted = scbu.script(write_visit(["10,30,doctor,trial,P2", "13,14,child,look,doctor"])).trials[0]
    assert unprompted.latency == 3


def test_what_was_not_coded_is_not_observed_and_the_note_says_how_to_declare_it():
    result_script = scbu.script(write_visit(["10,30,doctor,trial,P2", "40,50,doctor,trial,P3", "41,42,child,smile,"]))
    assert [(trial.outcome, trial.act) for trial in result_script.trials] == [
        ("not_observed", None),
        ("responded", None),
    ]
    assert any("coded: [look, smile]" in note for note in result_script.notes)
    assert trial("P2", yaml="coded: [look]").outcome == "no_response"
    assert trial("P7", "2,3,child,look,toy", yaml="coded: [look]").outcome == "not_observed"
    assert trial("P7", "2,3,child,look,toy", yaml="").outcome == "not_observed"


def event(start, length, behavior, target=""):
    actor = "doctor" if behavior in ("prompt", "trial") else "child"
    return Event(start=start, end=start + length, actor=actor, behavior=behavior, target=target)


times = st.integers(0, 35), st.integers(0, 8)
happenings = st.builds(
    event, *times, st.sampled_from([*CHILD_BEHAVIORS, "prompt"]), st.sampled_from(["doctor", "bird", "flower", "toy"])
)


@given(st.sampled_from(list(load_protocol().instructions)), st.lists(happenings, max_size=8), st.tuples(*times))
def test_losing_sight_of_the_child_never_counts_against_them(instruction, events, gap):
    def score(some):
        coding = Coding(events=[event(10, 20, "trial", instruction), *some], coded=CHILD_BEHAVIORS)
        return score_trials(coding, load_protocol())[0]

    seen, partly_hidden = score(events), score([*events, event(*gap, "hidden")])
    assert partly_hidden.act in (seen.act, None)
    assert partly_hidden.outcome in (seen.outcome, "not_observed")
    assert all(response.latency >= 0 for response in seen.responses)
    assert (score(events[::-1]).act, score(events[::-1]).latency) == (seen.act, seen.latency)


def test_a_domain_whose_misses_cannot_be_seen_counts_no_successes_either(data):
    visit = write_visit([], "coded: [look, smile]")
    (visit / "events.csv").write_text(run("events", data / "published" / "asd-26mo.txt").stdout)
    result = scbu.assess(visit, "rubric")
    assert (result.result, [count.judged for count in result.counts]) == ("inconclusive", [2, 4, 0, 1, 0, 0])


def test_saved_events_remember_what_was_not_coded():
    visit = like(FEW_RESPONSES, "coded: [look]")
    run("events", visit, "-o", "saved.csv")
    assert scbu.script("saved.csv").counts == scbu.script(visit).counts
