from itertools import product

import pytest

import scbu
from scbu.agents.rubric import read_by_rubric
from tests.conftest import FEW_RESPONSES, TYPICAL, like, write_visit

# Each domain's instructions, and a row that shows its social act.
ACTS = {
    "name": (["P1", "P2"], "look,doctor"),
    "smiling": (["P3", "P4", "P5", "P6"], "smile,doctor"),
    "pointing": (["P7", "P8", "P9", "P10"], "point,"),
    "following": (["P11"], "look,clock"),
    "sharing": (["P12", "P13", "P14"], "point,"),
    "separation": (["P15", "P16"], "chase,parent"),
}


def reading(*shown):
    """The rubric's reading of a child with these counts. None hides the domain."""
    rows, start = [], 10
    for (instructions, act), count in zip(ACTS.values(), shown, strict=False):
        for index, instruction in enumerate(instructions):
            rows.append(f"{start},{start + 9},doctor,trial,{instruction}")
            rows.append(f"{start},{start},doctor,prompt,")
            if count is None or index < count:
                rows.append(f"{start + 1},{start + 8},child,{'hidden,' if count is None else act}")
            start += 10
    return read_by_rubric(scbu.script(write_visit(rows, "coded: [look, point, smile, chase]")))


@pytest.mark.parametrize(
    ("shown", "result"),
    [
        ((2, 4, 4, 1, 3), "TD"),
        ((1, 1, 2, 0, 2), "TD"),
        ((1, 2, 2, 1, 1), "TD"),
        ((0, 0, 0, 0, 0), "ASD"),
        ((1, 0, 0, 1, 0), "ASD"),
        ((2, 4, 4, 1, 0), "inconclusive"),
        ((0, 4, 4, 1, 3), "inconclusive"),
        ((0, 0, 3, 1, 2), "inconclusive"),
        ((2, 4, None, 1, None), "inconclusive"),
        ((0, 0, None, 0, None), "inconclusive"),
    ],
)
def test_readings(shown, result):
    assert reading(*shown).result == result


def test_showing_more_never_reads_worse():
    order = {"ASD": 0, "inconclusive": 1, "TD": 2}
    levels = [(0, 1), (0, 1, 2), (0, 1, 2), (0, 1), (0, 1, 2)]
    rank = {shown: order[reading(*shown).result] for shown in product(*levels)}
    for shown, domain in product(rank, range(5)):
        more = tuple(count + (index == domain) for index, count in enumerate(shown))
        assert rank.get(more, 2) >= rank[shown]


def test_separation_never_counts():
    assert reading(1, 1, 1, 1, 1, 0) == reading(1, 1, 1, 1, 1, 2)


def test_the_examples():
    assert [scbu.assess(visit, "rubric").result for visit in (TYPICAL, FEW_RESPONSES)] == ["TD", "ASD"]


@pytest.mark.parametrize(
    ("child", "cause"),
    [
        ("age_months: 14", "outside"),
        ("age_months: 31", "outside"),
        ("age_months: 24, hearing: loss", "hearing loss"),
        ("age_months: 24, vision: impaired", "vision loss"),
        ("sex: male", "age was not given"),
    ],
)
def test_a_child_outside_the_protocol_is_inconclusive(child, cause):
    result = scbu.assess(like(FEW_RESPONSES, f"child: {{{child}}}"), "rubric")
    assert (result.result, result.leaning) == ("inconclusive", "ASD")
    assert cause in result.rationale and result.next_step


def test_too_little_observed_is_inconclusive():
    rows = [f"{t},{t + 9},doctor,trial,{code}" for t, code in ((0, "P7"), (10, "P8"), (20, "P12"), (30, "P13"))]
    result = scbu.assess(write_visit([*rows, "1,2,child,look,toy"]), "rubric")
    assert result.result == "inconclusive" and "Too little was observed" in result.rationale
