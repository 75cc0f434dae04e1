"""The less tidy files that BORIS, ELAN and Observer XT write."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scbu
from scbu.records import Event
from scbu.util.errors import InputError
from tests.conftest import TYPICAL
from tests.support import labs
from tests.support.reading import LOOKS, read, refused

EVENTS = scbu.read_events(TYPICAL).events


def project(marks, excluded="", **observation):
    ethogram = {code: {"code": code, "type": "State event", "excluded": ""} for code in ("look", "smile", "cry")}
    ethogram["smile"]["excluded"] = excluded
    media = {"type": "MEDIA", "file": {"1": ["a", "b"]}, "media_info": {"length": {"a": 100, "b": 200}}}
    events = [[time, "child", behavior, target, ""] for time, behavior, target in marks]
    content = {"behaviors_conf": ethogram, "observations": {"v": {**media, "events": events, **observation}}}
    Path("v.boris").write_text(json.dumps(content))
    return "v.boris"


RUNNING = [(1, "look", "toy"), (4, "look", "toy"), (4.001, "look", "doctor")]
LATE_LOOK = [(200, "look", "toy"), (202, "look", "toy")]


@pytest.mark.parametrize(
    ("observation", "end"), [({}, 300), ({"time offset": 0.5}, 300.5), ({"observation time interval": [0, 90]}, 90)]
)
def test_a_last_state_left_running_ends_with_the_recording(observation, end):
    assert read(project(RUNNING, **observation))[1] == (4.001, end, "child", "look", "doctor")


def test_a_state_that_only_its_rival_would_end_may_run_for_long():
    assert read(project([(5, "smile", ""), *LATE_LOOK], excluded="cry"))[0][:2] == (5, 300)


@pytest.mark.parametrize(
    ("marks", "more"),
    [
        ([(5, "smile", ""), *LATE_LOOK], {}),
        ([(190, "look", "doctor"), *LATE_LOOK], {}),
        ([(190, "look", "doctor"), *LATE_LOOK, (210, "look", "doctor"), (212, "look", "doctor")], {}),
        ([(5, "smile", ""), (9, "cry", ""), (12, "cry", "")], {"excluded": "cry"}),
        (RUNNING, {"type": "LIVE", "file": {}}),
    ],
)
def test_a_forgotten_stop_is_still_refused(marks, more):
    refused(project(marks, **more), "has no STOP")


def test_a_boris_observations_interval_is_in_the_videos_time():
    file = project(LATE_LOOK, **{"time offset": 100, "observation time interval": [20, 150]})
    assert [event[:2] for event in read(file) if event[3] == "hidden"] == [(0, 120), (250, 86_400)]


def export(events, variables):
    """As BORIS builds it: headings are the keys of a dictionary, and cells a list."""
    front = {"Observation id": "v", "Description": "", "Time offset (s)": 0, "Media duration (s)": 2000, "FPS": 25}
    back = ["Subject", "Behavior", "Behavioral category", "Modifier #1", "Behavior type", "Time", "Media file name"]
    headings = [*dict.fromkeys([*front, *variables, *back, "Image index", "Image file path", "Comment"])]
    rows = [
        [*front.values(), *variables.values(), e.actor, e.behavior, "", e.target, kind, time, "a.mp4", 7, "NA", ""]
        for time, e, kind in labs.marks(events)
    ]
    return [headings + [""] * (len(rows[0]) - len(headings)), *rows]


NAMES = ["Time", "Subject", "Behavior", "Comment", "Description", "Start", "Stop", "Status", "Age"]


@settings(max_examples=60)
@given(st.dictionaries(st.sampled_from(NAMES), st.sampled_from(["2", "2025-01-01T09:30:00", "left"])))
def test_boris_variables_may_have_any_name(variables):
    assert {*scbu.read_events(labs.table("v.tsv", export(EVENTS, variables), "\t")).events} == {*EVENTS}


def test_shifted_headings_in_an_export_that_was_edited():
    rows = export(LOOKS, {"Time": 2})
    assert scbu.read_events(labs.table("v.csv", [[*row, "site"] for row in rows[:1]] + rows[1:])).events == LOOKS
    refused(labs.table("v.csv", [[*row[:-3], row[-1]] for row in rows]), "the same time")


def test_an_exports_last_state_ends_with_the_recording_too():
    assert read(labs.table("v.csv", export(LOOKS, {})[:-1]))[-1][:2] == (4.5, 2000)


def test_observers_older_headings():
    Path("log.txt").write_text(
        '"Header Lines:";"1"\n"Relative Time (seconds)";"Observation Name";"Subject";"Behavior";"Event Type"\n'
        '"2.5";"v";"child";"cry";"State start";\n"4";"v";"child";"cry";"State stop";\n'
    )
    assert read("log.txt") == [(2.5, 4, "child", "cry", "")]


@pytest.mark.parametrize(("rows_of", "column"), [(labs.observer_rows, 1), (labs.boris_new_rows, 6)])
def test_a_state_that_begins_before_zero_is_cut_to_it(rows_of, column):
    rows = rows_of(LOOKS)
    rows[1][column] = "-0,04"
    assert [event[:2] for event in read(labs.table("v.csv", rows, ";"))] == [(0, 2.5), (4.5, 6.5)]
    rows[1][column], rows[2][column] = -9, -8
    refused(labs.table("v.csv", rows), "before the clock starts")


FORMATS = {
    "hh:mm:ss.ms": lambda time: labs.time_cell(time).isoformat("milliseconds"),
    "ss.msec": lambda time: str(float(round(time, 3))),
    "msec": lambda time: str(round(time * 1000)),
}
TIME_FORMATS = st.sets(st.sampled_from([*FORMATS]), min_size=1).map(
    lambda own: [name for name in FORMATS if name in own]
)


def times(event, formats, duration):
    return [FORMATS[name](time) for time in (*event.span, event.end - event.start)[: 2 + duration] for name in formats]


@settings(max_examples=40)
@given(TIME_FORMATS, st.booleans(), st.booleans(), st.booleans())
def test_elans_rows_with_any_options(formats, duration, participant, file):
    rows = [
        [f"{e.actor} {e.behavior}", *[""] * participant, *times(e, formats, duration), e.target, *["a.eaf"] * file]
        for e in EVENTS
    ]
    assert {*scbu.read_events(labs.table("v.txt", [["#file:///a.mp4 -- offset: 0"], *rows], "\t")).events} == {*EVENTS}


@settings(max_examples=20)
@given(TIME_FORMATS, st.booleans())
def test_elans_column_per_tier_with_any_options(formats, duration):
    tiers = list(dict.fromkeys(event.actor for event in EVENTS))
    header = [f"{time} - {name}" for time in ("Begin Time", "End Time", "Duration")[: 2 + duration] for name in formats]
    rows = [
        [*times(e, formats, duration), *(f"{e.behavior} {e.target}" if tier == e.actor else "" for tier in tiers)]
        for e in EVENTS
    ]
    assert {*scbu.read_events(labs.table("v.txt", [[*header, *tiers], *rows], "\t")).events} == {*EVENTS}


def per_tier(*rows):
    header = ["Begin Time - ss.msec", "End Time - ss.msec", "trial", "doctor", "child", "target@child"]
    return labs.table("v.txt", [header, *rows], "\t")


def test_an_elan_exports_reference_tiers_and_repeated_values():
    inner = [11, 12, "P2", "prompt", "", ""], [13, 14, "P2", "", "look", "doctor"]
    assert read(per_tier([10, 20, "P2", "", "", ""], *inner)) == [
        (10, 20, "", "trial", "P2"),
        (11, 12, "doctor", "prompt", ""),
        (13, 14, "child", "look", "doctor"),
    ]
    refused(per_tier(*inner), "one annotation in pieces")


def test_an_elan_export_of_several_files_is_never_blended():
    rows = [["child", "", 1.5 + at, 2.0 + at, "smile", "ab"[at % 2] + ".eaf"] for at in range(6)]
    refused(labs.table("v.txt", rows, "\t"), "'a.eaf', 'b.eaf'")
    assert [event[0] for event in read("v.txt", observation="b.eaf")] == [2.5, 4.5, 6.5]
    refused(labs.table("v.txt", [["child", 12, 14, "smile"]], "\t"), "any unit")


def test_elan_ids_may_repeat_while_each_reference_has_one_parent():
    def with_one_id(events):
        text = labs.elan("v.eaf", events).read_text()
        Path("v.eaf").write_text(re.sub(r'(<ALIGNABLE_ANNOTATION ANNOTATION_ID|ANNOTATION_REF)="\w+"', r'\1="a"', text))
        return "v.eaf"

    events = [LOOKS[0], Event(4, 5, "child", "point", "tree")]
    assert scbu.read_events(with_one_id(events)).events == events
    with pytest.raises(InputError, match="several have that ID"):
        scbu.read_events(with_one_id(LOOKS))
    Path("v.eaf").write_text(re.sub(r"<REF_ANNOTATION.*?</REF_ANNOTATION>", "", Path("v.eaf").read_text(), flags=re.S))
    assert [event[:2] for event in read("v.eaf")] == [(1.5, 2.5), (4.5, 6.5)]
