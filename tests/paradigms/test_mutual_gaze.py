"""Eye contact from the geometry of both people's gaze."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given

import scbu
from scbu.methods.eye_contact.episodes import matches
from scbu.methods.eye_contact.scene import make_scene
from scbu.records.log import Log
from scbu.util import intervals
from scbu.util.intervals import shared
from tests.support.dyads import log_of
from tests.support.eye_contact import SPANS, TRIAL, contacts, seconds_in, visit_of
from tests.support.logs import LOST, table

AWAY = [("gaze_yaw", 0, 14, 40), ("gaze_yaw", 16, 40, 40)]


def person(role, view, changes, x=0.0, y=0.0, z=0.0):
    rows = table(role=role, view=view).with_columns(x=x, y=y, z=z, gaze_yaw=0.0, gaze_pitch=0.0)
    for column, start, end, value in changes:
        during = pl.col("time").is_between(start, end, "left")
        rows = rows.with_columns(pl.when(during).then(float(value)).otherwise(column).alias(column))
    return rows


def face_to_face(child=(), doctor=(), behind=180.0, more=(), **place):
    """A camera faces each. Unless changed, the doctor watches the child, who looks back from 14 to 16 s."""
    unseen, place = [("gaze_yaw", 0, 40, LOST)], {"x": 1.0, **place}
    rows = [person("child", "1", [*AWAY, *child]), person("doctor", "1", unseen, **place)]
    rows += [person("doctor", "2", doctor, x=LOST), *more]
    return replace(Log.of(pl.concat(rows)), cameras={"1": (0.0, 0.0), "2": (behind, 0.0)})


MET = [(14, 16, "doctor")]


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (face_to_face(), MET),
        (face_to_face(doctor=[("gaze_yaw", 15, 40, 30)]), [(14, 15, "doctor")]),
        (face_to_face(doctor=[("gaze_yaw", 15, 15.1, LOST)]), MET),
        (face_to_face(child=[("gaze_yaw", 15, 16, 13)]), MET),
        (face_to_face(child=[("gaze_yaw", 14, 16, 13)]), []),
        (face_to_face(child=[("gaze_yaw", 14.1, 16, 40)]), []),
        # The heads face each other throughout, which is not enough.
        (face_to_face(doctor=[("gaze_yaw", 13, 17, LOST)]), []),
        (face_to_face(child=[("gaze_pitch", 13, 17, LOST)]), []),
        (face_to_face(behind=None), []),
        (face_to_face(x=LOST), []),
        (face_to_face(x=0.1), []),
        # Opposite gazes that pass each other by.
        (face_to_face(y=0.6), []),
        (face_to_face([("gaze_pitch", 0, 40, 25)], [("gaze_pitch", 0, 40, -25)]), []),
        (face_to_face([("gaze_pitch", 0, 40, 25)], [("gaze_pitch", 0, 40, -25)], z=0.47), MET),
        (face_to_face(more=[person("parent", "1", [("gaze_yaw", 0, 40, 180)], x=2.0, y=0.2)]), MET),
    ],
)
def test_eye_contact_needs_both_gazes_and_both_places(log, expected):
    assert contacts(visit_of(log)) == expected


@pytest.mark.parametrize("seed", range(3))
def test_it_is_found_through_cameras_that_are_high_and_aimed_to_one_side(seed):
    scene = make_scene(np.random.default_rng(seed), 40, sociable=True)
    log = log_of(scene, [(1.8, 1.0, 1.7), (-1.7, -0.9, 1.5)], aim=(0.3, -0.5, 0.6))
    found = [(start, end) for start, end, _ in contacts(visit_of(log))]
    true = [(start, end) for start, end in scene.contacts() if end - start >= 0.25]
    assert len(matches(true, found)) == len(found) == len(true) > 2


@pytest.mark.parametrize("instruction", ["P2", "P3", "P7", "P12"])
def test_it_reaches_the_script_and_changes_no_trial(instruction):
    rows, room = [f"10,30,doctor,trial,{instruction}", TRIAL[1]], "room: {parent: -90, flower: 40, bird: 90}"
    met, unmet = (
        scbu.script(visit_of(face_to_face(doctor=own), rows, room)) for own in ([], [("gaze_yaw", 0, 40, 30)])
    )
    assert met.text.replace("0:14.0 made eye contact with the doctor for 2 s\n", "") == unmet.text != met.text
    assert met.counts == unmet.counts and met.measures == unmet.measures
    assert any("There may have been more" in note for note in met.notes)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("20,21,child,mutual_gaze,parent", [(20, 21, "parent")]),
        ("10,30,child,look,toy", []),
        ("15,20,child,look,doctor", [(15, 16, "doctor")]),
        ("15,20,child,hidden,", [(14, 15, "doctor")]),
    ],
)
def test_a_persons_coding_outranks_it(row, expected):
    assert contacts(visit_of(face_to_face(), [*TRIAL, row])) == expected


@given(SPANS, SPANS)
def test_shared_time_and_matched_episodes_agree_with_counting(first, second):
    assert seconds_in(*shared(first, second)) == seconds_in(*first) & seconds_in(*second)
    true, found = intervals.merge(first), intervals.merge(second)
    pairs = [(a, b) for a in true for b in found if 2 * len(seconds_in(a) & seconds_in(b)) > len(seconds_in(a, b))]
    assert matches(true, found) == pairs
