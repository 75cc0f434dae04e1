"""From what was said to proposed trials."""

from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scbu.paradigms.cues import propose
from scbu.paradigms.protocol_files import load_protocol
from scbu.records import Event


def trials(*lines, name="Zoë Smith", protocol=None):
    said = [Event(time, time + 0.8, (*who, "room")[0], "speak", note=text) for time, text, *who in lines]
    events = propose(said, name, load_protocol(protocol))
    prompts = [event.start for event in events if event.behavior == "prompt"]
    return [(e.target, [p for p in prompts if e.start <= p < e.end]) for e in events if e.behavior == "trial"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([(5, "Zoe!"), (10, "Hey, Zoey?"), (40, "Zoe.")], [("P1", [5, 10]), ("P2", [40])]),
        ([(5, "Zoe!", "doctor"), (10, "Zoe!", "parent")], [("P2", [5]), ("P1", [10])]),
        ([(5, "Zoe!"), (6.5, "Look at that tree.")], [("P8", [6.5])]),
        ([(5, "Look!"), (6.5, "There is a clock.")], [("P11", [5])]),
        ([(5, "Look at the flowers"), (9, "Oez")], [("P7", [5])]),
        ([(5, "Hello, Zoe."), (9, "Good job!")], [("P3", [5]), ("P4", [9])]),
        ([(5, "Zoe, sit down."), (9, "Hello?"), (15, "The flower is nice."), (20, "")], []),
        ([(5, "We had a look in the garden on Sunday and she picked a flower for me.")], []),
    ],
)
def test_proposals(lines, expected):
    assert trials(*lines) == expected


def test_another_languages_phrases():
    Path("zh.yaml").write_text("extends: standard\ninstructions: {P7: {phrases: [看 花]}}")
    said = [(5, "小明!"), (30, "你看那朵花")]
    assert trials(*said, name="王小明", protocol=Path("zh.yaml")) == [("P1", [5]), ("P7", [30])]


@given(st.lists(st.tuples(st.integers(1, 15), st.sampled_from(["Zoe", "Look", "a tree", "Well done"])), max_size=8))
def test_proposed_trials_never_overlap_and_each_holds_a_prompt(steps):
    times = [sum(gap for gap, _ in steps[: index + 1]) for index in range(len(steps))]
    said = [Event(time, time + 0.8, "room", "speak", note=text) for time, (_, text) in zip(times, steps, strict=True)]
    events = propose(said, "Zoe", load_protocol())
    windows = [event for event in events if event.behavior == "trial"]
    assert all(earlier.end <= later.start for earlier, later in pairwise(windows))
    assert all(any(e.behavior == "prompt" and w.start <= e.start < w.end for e in events) for w in windows)
