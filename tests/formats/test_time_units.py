"""The units that a table's headings state, and those that they leave open."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scbu import formats
from scbu.records import Visit
from scbu.util.errors import InputError


def document(headings, *times, fps=None):
    Path("v.csv").write_text("\n".join([f"{headings},actor,behavior", *(f"{row},child,look" for row in times)]))
    return formats.read(Path("v.csv"), Visit(fps=fps))


@pytest.mark.parametrize(
    ("headings", "times", "assumed"),
    [
        ("start,end", "99,105", True),
        ("start,end", "1:39,1:45", False),
        ("start (s),end", "99,105", False),
        ("start (mm:ss),end (mm:ss)", "1:39,1:45", False),
        ("start (min),end (min)", "1.65,1.75", False),
        ("start (min),end (min)", "1:39,1:45", False),
        ("start (frames),end (frames)", "2475,2625", False),
        ("StartFrame,EndFrame", "2475,2625", False),
        ("frame_onset,duration", "2475,150", False),
        ("start_frame,end_frame,start,end", "1,2,99,105", True),
    ],
)
def test_a_stated_unit_is_converted_and_an_unstated_one_is_marked(headings, times, assumed):
    found = document(headings, times, fps=25)
    assert (found.events[0].span, found.unit_assumed) == ((99, 105), assumed)


@pytest.mark.parametrize(
    ("headings", "times", "message"),
    [
        ("start_frame,end_frame", ["750,800"], "'start_frame' counts frames.*--fps"),
        ("start (min),end (min)", ["1.30,1.45"], "decimal minutes, or minutes and seconds"),
        ("start (days),end (days)", ["0.02,0.03"], "not one that SCBU reads"),
        ("start,end", ["0:30,0:32", "0.000405093,0.000428241"], "fraction of a day"),
        ("start (mm:ss),end", ["0.020833333,0.022222222"], "fraction of a day"),
        ("start,end,start", ["1,2,3"], "appears twice"),
    ],
)
def test_times_with_two_readings_are_refused(headings, times, message):
    with pytest.raises(InputError, match=message):
        document(headings, *times)


@settings(max_examples=30)
@given(st.integers(0, 100_000), st.integers(0, 500), st.sampled_from([24, 25, 29.97, 60]))
def test_frames_keep_their_place(first, length, fps):
    (event,) = document("start (frames),end", f"{first},{first + length}", fps=fps).events
    assert (round(event.start * fps), round(event.end * fps)) == (first, first + length)


def test_a_table_like_datavyus_in_seconds_is_refused():
    Path("v.csv").write_text("child.onset,child.offset,child.behavior\n12.5,14,smile\n")
    with pytest.raises(InputError, match="may be seconds"):
        formats.read(Path("v.csv"), Visit())
