import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scbu
from scbu.agents.evidence import check_reasons
from scbu.agents.replies import read_reply
from tests.conftest import TYPICAL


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
        ("The child may have ASD.", None),
        ("", None),
    ],
)
def test_verdicts(reply, vote):
    assert read_reply(reply)[0] == vote


@given(st.text("abc ASDT.,()\n", max_size=80), st.sampled_from(["ASD", "TD"]))
def test_reasons_never_change_the_verdict(reasons, vote):
    assert read_reply(f"Reasons: {reasons}\nVerdict: {vote}") == (vote, reasons.strip())
    assert read_reply(json.dumps({"reasons": reasons, "vote": vote})) == (vote, reasons)
    assert read_reply(reasons)[0] is None


def test_reasons_after_the_verdict_are_kept():
    assert read_reply("Verdict: ASD. Reasons: Few looks.") == ("ASD", "Few looks.")


def test_the_papers_real_replies(data):
    files = sorted((data / "published" / "replies").iterdir())
    for file in files:
        raw = json.loads(file.read_text())
        content = raw["choices"][0]["message"]["content"] if "choices" in raw else raw["content"]
        vote, reasons = read_reply(content if isinstance(content, str) else content[0]["text"])
        assert vote == "ASD" and len(reasons) > 300, file.name
    assert len(files) == 6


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
    ],
)
def test_reasons_are_checked_against_the_trials(sentence, contradicted):
    reasons = f"A calm visit. {sentence}"
    expected = ("A calm visit.", [sentence]) if contradicted else (reasons, [])
    assert check_reasons(reasons, scbu.script(TYPICAL)) == expected
