"""The graph's logic and faults, through both real SDKs, on scripted replies."""

import threading
from pathlib import Path

import pytest

import scbu
from scbu.errors import InputError, ScbuError
from scbu.pipeline import render_summary
from tests.conftest import FEW_RESPONSES, TYPICAL, write_visit
from tests.support.scripted import Reply, says

TD, ASD = says("TD"), says("ASD")


def votes(result):
    return [[opinion.vote for opinion in opinions] for opinions in result.rounds]


def test_single_and_vote_make_one_call_per_member(server):
    single = scbu.assess(TYPICAL, server.member("one", says("TD", "She shares.")))
    assert (single.result, single.rationale, single.strategy, single.usage.calls) == ("TD", "She shares.", "single", 1)
    members = [server.member("a", TD), server.member("b", ASD, provider="anthropic"), server.member("c", TD)]
    vote = scbu.assess(TYPICAL, members, strategy="vote")
    assert (votes(vote), vote.result, vote.consensus) == ([["TD", "ASD", "TD"]], "TD", False)
    assert (vote.usage.calls, vote.usage.input_tokens, vote.usage.output_tokens) == (3, 300, 30)


def test_a_debate_runs_until_unanimous_and_then_the_decider_explains(server):
    members = [server.member("a", says("TD", "She points.")), server.member("b", says("ASD", "Slow."), ASD, TD)]
    result = scbu.assess(TYPICAL, members, decider=server.member("chair", says("TD", "All told, typical.")))
    assert votes(result) == [["TD", "ASD"], ["TD", "ASD"], ["TD", "TD"]]
    assert (result.result, result.consensus, result.rationale, result.usage.calls) == (
        "TD",
        True,
        "All told, typical.",
        7,
    )
    first, second, _ = (request.text for request in server.asked("b"))
    assert "She points." not in first and second.startswith(first)
    assert 'says TD: "She points."' in second and "openai:a" not in second


@pytest.mark.parametrize(("rounds", "expected"), [(None, 6), (0, 1), (2, 3), (20, 21)])
def test_a_split_ends_after_the_rounds_and_no_decider_makes_it_a_consensus(server, rounds, expected):
    members = [server.member("a", TD), server.member("b", ASD)]
    result = scbu.assess(TYPICAL, members, rounds=rounds, decider=server.member("chair", ASD))
    assert (len(result.rounds), len(server.asked("a"))) == (expected, expected)
    assert (result.result, result.leaning, result.consensus) == ("inconclusive", "ASD", False)


def test_a_decider_cannot_overrule_the_panel(server):
    members = [server.member("a", says("TD", "She points.")), server.member("b", TD)]
    result = scbu.assess(TYPICAL, members, decider=server.member("chair", says("ASD", "I differ.")))
    assert (len(result.rounds), result.result, result.rationale) == (1, "TD", "She points.")
    assert "the decider (ASD): I differ." in render_summary(result)


def test_members_are_called_at_once(server):
    everyone = threading.Barrier(12, timeout=20)
    members = [server.member(f"m{number}", lambda _: (everyone.wait(), TD)[1]) for number in range(12)]
    assert votes(scbu.assess(TYPICAL, members, strategy="vote")) == [["TD"] * 12]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize(
    "fault",
    [
        Reply("Verdict: TD", ending="length"),
        Reply("Verdict: TD", ending="content_filter"),
        Reply("I cannot say."),
        Reply(""),
        Reply("down", status=500),
        Reply("too long", status=400),
        Reply(raw=b"<html>"),
        Reply(raw=b'{"choices": []}'),
    ],
)
def test_a_fault_is_an_abstention_and_never_agreement(server, provider, fault):
    members = [server.member("a", TD), server.member("b", fault, provider=provider)]
    result = scbu.assess(TYPICAL, members, rounds=1)
    assert votes(result) == [["TD", None]] * 2 and result.rounds[0][1].abstention
    assert (result.result, result.leaning, result.consensus) == ("inconclusive", "TD", False)


@pytest.mark.parametrize(("agreeing", "others", "result"), [(2, 1, "TD"), (3, 2, "inconclusive"), (4, 1, "TD")])
def test_two_thirds_must_agree(server, agreeing, others, result):
    members = [server.member("a", TD)] * agreeing + [server.member("b", ASD)] * others
    assert scbu.assess(TYPICAL, members, strategy="vote").result == result


def test_the_rubric_vetoes_a_result_that_it_clearly_contradicts(server):
    result = scbu.assess(FEW_RESPONSES, server.member("a", TD))
    assert (result.result, result.leaning) == ("inconclusive", "TD")
    assert "rubric clearly reads ASD" in result.rationale


def test_only_small_models_need_the_rubrics_agreement(server, data):
    mixed, spec = data / "published" / "asd-26mo.txt", server.member("a", ASD)
    Path("small.yaml").write_text(f"members: [{{model: '{spec}', reads: counts}}]")
    assert scbu.assess(mixed, spec).result == "ASD"
    assert scbu.assess(mixed, panel="small.yaml").result == "inconclusive"


def test_a_contradicted_claim_is_marked_and_kept_out_of_the_rationale(server):
    result = scbu.assess(TYPICAL, server.member("a", says("TD", "She points. She smiled in 4 of 4 trials.")))
    assert (result.rationale, result.rounds[0][0].contradicted) == ("She points.", ["She smiled in 4 of 4 trials."])


def test_replies_are_paid_for_once_and_each_member_is_its_own_sample(server):
    members = [server.member("a", TD)] * 2
    first, second = scbu.assess(TYPICAL, members), scbu.assess(TYPICAL, members)
    assert (first.usage.calls, second.usage.calls, second.usage.cached, len(server.requests)) == (3, 0, 3, 3)
    next(Path("cache/replies").iterdir()).write_text("{")
    assert scbu.assess(TYPICAL, members).usage.calls == 1


def test_a_failure_is_not_cached_and_nobody_answering_is_an_error(server):
    with pytest.raises(ScbuError, match=r"no member of the panel replied.*answered 401"):
        scbu.assess(TYPICAL, server.member("a", Reply("who?", status=401)))
    assert scbu.assess(TYPICAL, server.member("a", TD)).result == "TD"


def test_an_empty_reply_is_asked_for_again(server):
    member = server.member("a", Reply(""), TD)
    assert [scbu.assess(TYPICAL, member).result for _ in range(2)] == ["inconclusive", "TD"]


@pytest.mark.parametrize("reply", [says("TD", "\ud83d"), Reply('{"reasons": "\\ud83d", "verdict": "TD"}')])
def test_half_a_surrogate_pair_does_not_end_the_run(server, reply):
    assert scbu.assess(TYPICAL, server.member("a", reply), out="out").rationale == "?"


def test_no_model_is_asked_about_a_visit_in_which_nothing_was_seen(server):
    result = scbu.assess(write_visit(["0,9,doctor,trial,P2"]), server.member("a", ASD))
    assert (result.result, result.leaning, server.requests) == ("inconclusive", None, [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": "gpt-4o"}, "provider:model"),
        ({"models": "openai:m@localhost:8000"}, "provider:model"),
        ({"models": "openai:m@http://me:secret@localhost"}, "no password"),
        ({"models": "nobody:m"}, "unknown provider"),
        ({"models": "openai:m"}, "OPENAI_API_KEY"),
        ({"models": "anthropic:m"}, "ANTHROPIC_API_KEY"),
        ({"models": ["rubric", "rubric"], "strategy": "single"}, "takes one model"),
        ({"models": "rubric", "rounds": -1}, "rounds"),
    ],
)
def test_a_bad_panel_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        scbu.assess(TYPICAL, **options)
