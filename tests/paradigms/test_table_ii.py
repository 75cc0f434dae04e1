"""Each response in the paper's Table II, from a made-up log to the script's words."""

import re

import polars as pl
import pytest

from tests.support.logs import LOST, script, table

ROOM = "room: {parent: -100, flower: 50, bird: 70, clock: 140, hand: 25, door: -60}"
TOY = [("pitch", 0, 40, -35)]
BEFORE = [("pitch", 0, 14, -35)]
AROUND = [*BEFORE, ("pitch", 16, 40, -35)]
AT_TOY, BACK_TO_TOY = "looked at the toy (already under way)", "looked at the toy"


def said(instruction, changes, others=()):
    """The trial's lines, without the prompt and the times."""
    text = script(instruction, pl.concat([table(changes), *others]), ROOM).text
    lines = text.split("Trial 1")[1].split("\n\n")[0].strip().splitlines()[1:]
    bare = (re.sub(r"^\d:[\d.]+ |,? (for|latency) [\d.]+ s", "", line) for line in lines)
    return [line for line in bare if line not in ("prompt", AT_TOY)]


def point(direction):
    return [*TOY, ("pointing", 14, 15, 1), ("point_yaw", 14, 15, direction)]


FULL, PARTIAL, NONE = "= full response", "= partial response", "= no response"
RESPONSES = {
    "RN 1: turns and speaks": (
        "P2",
        [*AROUND, ("yaw", 14, 16, 50), ("speaking", 15, 16, 1)],
        ["turned to the doctor", "spoke", BACK_TO_TOY, FULL],
    ),
    "RN 2: turns": ("P2", [*AROUND, ("yaw", 14, 16, 50)], ["turned to the doctor", BACK_TO_TOY, FULL]),
    "RN 3: plays on": ("P2", TOY, [NONE]),
    "SS 1, 5: eye contact without a smile": ("P3", BEFORE, ["looked at the doctor", PARTIAL]),
    "SS 2: eye contact and a smile": (
        "P3",
        [*BEFORE, ("smile", 15, 17, 1)],
        ["looked at the doctor", "smiled at an adult", FULL],
    ),
    "SS 3: a smile without eye contact": ("P3", [*TOY, ("smile", 15, 17, 1)], ["smiled", PARTIAL]),
    "SS 4: plays on": ("P3", TOY, [NONE]),
    "IG 1, 7: looks, then plays": (
        "P7",
        [*AROUND, ("yaw", 14, 16, 45)],
        ["looked at the flower", BACK_TO_TOY, PARTIAL],
    ),
    "IG 2: plays on": ("P7", TOY, [NONE]),
    "IG 3: points precisely": ("P7", point(55), ["pointed at the flower", FULL]),
    "IG 4: points roughly": ("P7", point(85), ["pointed roughly at the flower", FULL]),
    "IG: points elsewhere": ("P7", point(-40), ["pointed at something else", PARTIAL]),
    "IG 5: turns to the doctor": ("P7", BEFORE, ["looked at the doctor", PARTIAL]),
    "IG 6: keeps looking": ("P7", [*BEFORE, ("yaw", 14, 40, 45)], ["kept looking at the flower", PARTIAL]),
    "RJA 1: finds it": ("P11", [*AROUND, ("yaw", 14, 16, 70)], ["looked at the clock", BACK_TO_TOY, FULL]),
    "RJA 2: seeks the wrong way": (
        "P11",
        [*AROUND, ("yaw", 14, 16, -130)],
        ["sought the clock without reaching it", BACK_TO_TOY, PARTIAL],
    ),
    "RJA 3: looks at the hand": (
        "P11",
        [*AROUND, ("yaw", 14, 16, 25)],
        ["looked at the pointing hand", BACK_TO_TOY, PARTIAL],
    ),
    "RJA 4: plays on": ("P11", TOY, [NONE]),
    "IJA 1, 6: looks, then plays": (
        "P12",
        [*AROUND, ("yaw", 14, 16, 60)],
        ["looked at the bird", BACK_TO_TOY, PARTIAL],
    ),
    "IJA 2, 3: shifts gaze to share": (
        "P12",
        [*BEFORE, ("yaw", 14, 16, 60)],
        ["looked at the bird", "looked back at the doctor", FULL],
    ),
    "IJA 4: stares": ("P12", [*BEFORE, ("yaw", 14, 40, 60)], ["kept looking at the bird", PARTIAL]),
    "IJA 5: points": ("P12", point(70), ["pointed at the bird", FULL]),
    "SA 1: chases": ("P15", [*TOY, ("x", 15, 40, 1), ("y", 15, 40, -1.5)], ["followed the parent", FULL]),
    "SA: wanders the other way": ("P15", [*TOY, ("y", 15, 40, 2)], [NONE]),
    "SA 2, 5: turns from the seat, then plays": (
        "P15",
        [*AROUND, ("yaw", 14, 16, -55), ("y", 14, 16, -0.3)],
        ["turned to the door", BACK_TO_TOY, PARTIAL],
    ),
    "SA 3: plays on": ("P15", TOY, [NONE]),
}


@pytest.mark.parametrize("response", RESPONSES)
def test_response(response):
    instruction, changes, lines = RESPONSES[response]
    assert said(instruction, changes) == lines


def gone(since):
    return [(column, since, 40, LOST) for column in ("yaw", "x", "y")]


def test_sa_4_all_three_leave():
    adults = [table(gone(14), role="parent"), table(gone(22), role="doctor")]
    lines = said("P15", [*TOY, ("y", 15, 19, -1.5), *gone(19)], adults)
    assert lines == [
        "parent left the room",
        "followed the parent",
        "left the room",
        "could not be seen",
        "doctor left the room",
        FULL,
    ]


def test_without_a_door_the_parents_way_out_is_followed_and_without_either_a_chase_is_not_measured():
    child = table([*TOY, ("y", 15, 40, 2)])
    parent = table([("y", 13, 15, 3), *gone(15)], role="parent")
    assert script("P15", pl.concat([child, parent])).trials[0].level == "full"
    assert script("P15", child).trials[0].outcome == "not_observed"


def test_a_look_that_began_before_the_prompt_is_no_response_with_a_negative_latency():
    trial = script("P11", table([("yaw", 11, 16, 70)]), ROOM).trials[0]
    assert trial.act is None and all(
        response.latency >= 0 and response.target != "clock" for response in trial.responses
    )
