"""Claims, checked against the trials."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scbu
from benchmarks.evidence import flagged
from scbu.agents.evidence import check_claim, check_reading
from scbu.agents.replies import Reading
from scbu.records import Claim
from tests.conftest import TYPICAL, write_panel, write_visit
from tests.support.scripted import claims, says

SCRIPT = scbu.script(TYPICAL)
TRUE = ("She pointed at two pictures.", [7, 8, 9], "A2", "point", 2)
FALSE = ("She ignored the tickling.", [5], "A1", "none", 1)


@pytest.mark.parametrize(
    ("sentence", "contradicted"),
    [
        ("She smiled in 2 of 4 trials, and shared in 2/3.", False),
        ("She smiled in 4 of 4 trials.", True),
        ("She responded in 3 of 4 smile trials.", False),
        ("She missed 1 of 3 chances to share.", False),
        ("Name 1 of 2, smiling 1 of 2.", True),
        ("She smiled at an adult in 3 of 4 trials.", True),
        ("She shared in 1 of 3 trials.", True),
        ("She turned at the first call in 2 of 2.", True),
        ("She turned to her name in 2 of 2.", False),
        ("She shared a sight unasked, by a point or a look back in 2 of 3.", False),
        ("She followed the parent in 1 of 2.", False),
        ("She pointed in trial 7, at 6:34.0.", False),
        ("She pointed in trial 17.", True),
        ("She is strong in name, pointing and sharing, and weak in none.", False),
        ("She is strong in pointing, and weak in name and following.", True),
        ("She is not weak in sharing.", False),
        ("She pointed in trials 7 and 9, but did not point in trial 8.", False),
        ("She pointed in trials 7, 8 and 9.", True),
        ("She did not point at the sofa.", True),
        ("She never pointed.", True),
        ("There was no response at 6:32.5.", True),
        ("She turned after 5 calls in P2.", True),
        ("She pointed in P19.", True),
        ("No repetitive behaviour was observed.", True),
        ("No repetitive behaviour, so no further tests are needed.", True),
        ("Repetitive behaviour was not assessed.", False),
        ("This shows a deficit in relationships.", True),
        ("Colleague 2 says that she never pointed, but she pointed in trial 7.", False),
        ("Typical children do not always smile at a stranger.", False),
    ],
)
def test_prose_is_checked_against_the_trials(sentence, contradicted):
    reasons, checked = check_reading(Reading("TD", f"A calm visit. {sentence}"), SCRIPT)
    assert reasons == ("A calm visit." if contradicted else f"A calm visit. {sentence}")
    assert [claim.status == "contradicted" for claim in checked] == [False, contradicted]


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"trials": [3, 4, 5, 6], "did": "full", "times": 2}, "supported"),
        ({"trials": [3, 4, 5, 6], "did": "full", "times": 3}, "contradicted"),
        ({"trials": [10], "did": "unobserved", "times": 1}, "supported"),
        ({"trials": [10], "did": "none", "times": 1}, "contradicted"),
        ({"trials": [10], "did": "point", "times": 0}, "contradicted"),
        ({"trials": [7, 17], "did": "point", "times": 1}, "contradicted"),
        ({"trials": [4], "did": "other", "times": 1}, "uncheckable"),
        ({"criterion": "B", "did": "other", "times": 0}, "contradicted"),
        ({"text": "She smiled in trial 4.", "trials": [4], "did": "none", "times": 1}, "contradicted"),
    ],
)
def test_fields_are_checked_and_so_are_the_words_beside_them(fields, status):
    assert check_claim(Claim(**{"text": "So it went.", **fields}), SCRIPT).status == status


def test_the_claims_that_the_check_was_developed_on():
    marks = {"true": [], "false": []}
    for line in (Path(__file__).parent / "support" / "prose_claims.txt").read_text().splitlines()[1:]:
        if line.startswith("["):
            visit, kind = line[1:-1].split()
            script = scbu.script(TYPICAL.with_name(visit))
        else:
            marks[kind].append((line, check_claim(Claim(text=line), script).status == "contradicted"))
    assert [line for line, marked in marks["true"] if marked] == []
    assert sum(marked for _, marked in marks["false"]) >= 0.9 * len(marks["false"])


def test_half_a_surrogate_pair_in_a_claim_can_be_stored():
    claim = check_claim(Claim(text="So \ud83d", did="\ud800"), SCRIPT)
    assert Claim.model_validate_json(claim.model_dump_json()) == Claim(text="So ?", did="?")


def test_planted_claims_are_caught_and_true_ones_kept():
    shares = flagged(with_fields=True)
    assert shares["false"] >= 0.95 and shares["true"] <= 0.02


_WORDS = [
    "trial",
    "trials",
    "P3",
    "P99",
    "-",
    "to",
    "and",
    "3",
    "0",
    "9999",
    "of",
    "not",
    "smiled",
    "6:34",
    ",",
    "\ue001",
]


@given(st.lists(st.sampled_from(_WORDS), max_size=12), st.lists(st.integers(-2, 20), max_size=4))
def test_any_words_get_a_status_and_only_a_contradiction_has_a_correction(words, trials):
    claim = check_claim(Claim(text=" ".join(words), trials=trials), SCRIPT)
    assert bool(claim.correction) == (claim.status == "contradicted")
    assert claim.correction or all(1 <= number <= 16 for number in claim.trials)


def test_members_are_told_of_contradictions_and_the_rationale_keeps_none(server):
    members = [server.member("a", claims("TD", TRUE, FALSE)), server.member("b", says("ASD"), says("TD"))]
    result = scbu.assess(TYPICAL, members, out="out")
    assert [claim.status for claim in result.rounds[0][0].claims] == ["supported", "contradicted", "uncheckable"]
    correction = "Trial 5, full (looked at the doctor, smiled at an adult)."
    assert f'You wrote "{FALSE[0]}", which the trials contradict. {correction}' in server.asked("a")[1].text
    assert f'Struck out as false: "{FALSE[0]}" {correction}' in server.asked("b")[1].text
    assert result.rationale == f"{TRUE[0]} On balance."
    assert [(claim.trials, claim.criterion) for claim in result.claims] == [([7, 8, 9], "A2"), ([], None)]
    assert f"<s>{FALSE[0]}</s>" in Path("out/report.html").read_text()


def test_a_small_model_is_corrected_in_its_own_terms(server):
    small = {"model": server.member("a", says("ASD", "The child is weak in sharing."), says("TD")), "reads": "counts"}
    result = scbu.assess(TYPICAL, panel=write_panel(small, "rubric"))
    assert "Correction: The child is strong in sharing." in server.requests[1].body["messages"][-1]["content"]
    assert (result.rounds[0][0].claims[0].trials, result.rounds[0][0].claims[0].criterion) == ([12, 13, 14], "A1")


def test_the_schema_puts_reasons_before_the_verdict(server):
    members = [server.member(name, says("TD"), provider=name) for name in ("openai", "anthropic", "ollama")]
    scbu.assess(TYPICAL, members, strategy="vote")
    for schema in (
        server.asked("openai")[0].body["response_format"]["json_schema"]["schema"],
        server.asked("anthropic")[0].body["output_config"]["format"]["schema"],
        server.asked("ollama")[0].body["format"],
    ):
        assert list(schema["properties"]) == schema["required"] == ["claims", "reasons", "verdict"]


@pytest.mark.parametrize(("rows", "wrong"), [(["3,4,child,mutual_gaze,doctor"], False), ([], True)])
def test_eye_contact_that_the_script_states_is_not_contradicted(rows, wrong):
    script = scbu.script(write_visit(["1,9,doctor,trial,P7", "5,6,child,look,flower", *rows]))
    assert (check_claim(Claim(text="She made eye contact in trial 1."), script).status == "contradicted") == wrong
