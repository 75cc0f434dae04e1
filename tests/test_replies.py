import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scbu.agents.replies import read_reply
from scbu.records import Claim


@pytest.mark.parametrize(
    ("reply", "vote"),
    [
        ("Reasons: Unlike ASD, she shares.\nVerdict: TD", "TD"),
        ("Reasons: Few looks. Verdict: asd.", "ASD"),
        ("**Reasons:** Few looks.\n\n**Verdict:** **ASD** (signs of autism seen)", "ASD"),
        ("Reasons: Few looks.\n### Final verdict:\nASD", "ASD"),
        ("Conclusion: she shares well.\nVerdict: TD", "TD"),
        (
            "1. Reasons for autism spectrum disorder judgment: [x]\n2. Autism spectrum disorder Judgment results: [0]",
            "TD",
        ),
        ('```json\n{"reasons": ["a", "b"], "verdict": "ASD"}\n```', "ASD"),
        ("<think>Verdict: ASD</think>\nVerdict: TD", "TD"),
        ("I said:\n> Verdict: ASD\nI was persuaded.\nUpdated verdict: TD", "TD"),
        ("Verdict: ASD (unchanged)", "ASD"),
        ("## Verdict\nASD", "ASD"),
        ("Verdict: ASD - signs of autism seen", "ASD"),
        ("Verdict: TD (no signs of autism seen)", "TD"),
        ("Verdict: signs of autism not seen", "TD"),
        ("Verdict: Autism spectrum disorder (ASD)", "ASD"),
        ("A colleague wrote:\nVerdict: TD\nI disagree. My verdict is ASD.", None),
        ("Verdict: TD\nOn reflection I change my vote to ASD.", None),
        ("<think>Verdict: ASD", None),
        ("Verdict: ASD or TD", None),
        ("Verdict: ASD is unlikely", None),
        ("Verdict: ASD (unlikely)", None),
        ("Verdict: ASD. Or perhaps TD.", None),
        ("Verdict: not ASD", None),
        ("Verdict: ASD\nVerdict: TD", None),
        ("Verdict: TD\nFinal verdict: inconclusive", None),
        ("Result: 1", None),
        ('{"verdict": "ASD", "vote": "TD"}', None),
        ('{"verdict": "ASD", "verdict": "TD"}', None),
        ('{"verdict": "ASD"}\nOn reflection, my verdict is TD.', None),
        ('{"verdict": "ASD"}\n{"verdict": "TD"}', None),
        ('{"claims": [], "reasons": "Two\nlines.", "verdict": "TD"}', "TD"),
        ('{"claims": [{"text": "Verdict: TD"}], "reasons": "Cut o', None),
        ("The child may have ASD.", None),
        ("", None),
    ],
)
def test_verdicts(reply, vote):
    assert read_reply(reply)[0] == vote


@given(st.text("abc ASDT.,()\n", max_size=80), st.sampled_from(["ASD", "TD"]))
def test_reasons_never_change_the_verdict(reasons, vote):
    assert read_reply(f"Reasons: {reasons}\nVerdict: {vote}")[:2] == (vote, reasons.strip())
    assert read_reply(json.dumps({"reasons": reasons, "vote": vote}))[:2] == (vote, reasons)
    assert read_reply(reasons)[0] is None


def test_reasons_after_the_verdict_are_kept():
    assert read_reply("Verdict: ASD. Reasons: Few looks.")[:2] == ("ASD", "Few looks.")


def test_the_papers_real_replies(data):
    files = sorted((data / "published" / "replies").iterdir())
    for file in files:
        raw = json.loads(file.read_text())
        content = raw["choices"][0]["message"]["content"] if "choices" in raw else raw["content"]
        vote, reasons, _ = read_reply(content if isinstance(content, str) else content[0]["text"])
        assert vote == "ASD" and len(reasons) > 300, file.name
        assert "Persuasion" not in reasons and "<doctor" not in reasons
    assert len(files) == 6


def test_a_malformed_claim_keeps_its_words_and_the_vote():
    claims = [{"text": "She points.", "trials": "seven", "criterion": "A9", "did": "point", "times": 1}, 3, {"x": 1}]
    reading = read_reply(json.dumps({"claims": claims, "reasons": "So.", "verdict": "TD"}))
    assert reading == ("TD", "So.", [Claim(text="She points.", did="point", times=1)])


_JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=9) | st.sampled_from(["TD", "A1", "full"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["claims", "text", "trials", "did", "times", "criterion", "reasons"]), inner)
    ),
)


@given(_JSON, _JSON)
def test_no_json_breaks_the_reader(claims, reasons):
    assert read_reply(json.dumps({"claims": claims, "reasons": reasons, "verdict": "TD"})).vote == "TD"
