import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scbu
from scbu.formats import events_csv
from scbu.formats.times import parse_time
from scbu.records import Event
from scbu.util.errors import InputError
from tests.conftest import TYPICAL

CLEAN = (TYPICAL / "events.csv").read_text()
HEADER, *ROWS = CLEAN.splitlines()


def retimed(spell):
    cells = (row.split(",") for row in ROWS)
    return "\n".join([HEADER, *(",".join([spell(float(a)), spell(float(b)), *rest]) for a, b, *rest in cells)])


AS_SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "byte-order mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "title and blank rows": ("Séance 3\n,,,,\n\n" + CLEAN.replace("\n", "\n,,,,\n\n")).encode("cp1252"),
    "comments and full stops": CLEAN.replace("child,", "child.,").replace("P3\n", "P3\n# restless, tired\n").encode(),
    "header repeated": "\n".join([HEADER, *ROWS[:9], HEADER.title(), *ROWS[9:]]).encode(),
    "capitals": CLEAN.upper().encode(),
    "lower case": CLEAN.lower().encode(),
    "spaces": CLEAN.replace(",", " , ").encode(),
    "other headings": CLEAN.replace(HEADER, "Start (s),End time,Actor,Behaviour,Target").encode(),
    "unsorted and doubled": "\n".join([HEADER, *reversed(ROWS), *ROWS[:9]]).encode(),
    "mm:ss": retimed(lambda t: f"{int(t // 60):02}:{t % 60:06.3f}").encode(),
    "hh:mm:ss": retimed(lambda t: f"0:{int(t // 60):02}:{t % 60:06.3f}").encode(),
}


@pytest.mark.parametrize("way", AS_SAVED)
def test_a_file_as_people_save_it_gives_the_same_script(way):
    Path("saved.csv").write_bytes(AS_SAVED[way])
    assert scbu.script("saved.csv").text == scbu.script(shutil.copy(TYPICAL / "events.csv", ".")).text


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("5,4,child,look,doctor\n", "row 2: it ends (4) before it starts (5)"),
        ("1,2,child,look,toy\nsoon,4,child,look,doctor\n", "row 3: 'soon' is not a time"),
        ("#VALUE!,4,child,look,doctor\n", "'#VALUE!' is not a time"),
        ("-1,4,child,look,doctor\n", "'-1' is not a time"),
        ("1:75,2:00,child,look,doctor\n", "stop at 59"),
        ("60000,77000,doctor,trial,P2\n", "not milliseconds"),
        ("600000,601000,child,look,toy\n", "not milliseconds"),
        ("1,5,2,5,child,look,doctor\n", "more cells than columns"),
        ("1,2,,look,doctor\n", "'actor' is empty"),
        ("1,,doctor,trial,P2\n", "needs an end"),
        ("1,9,doctor,trial,P2\n3,4,child,lo", "cut off"),
        ("", "no events"),
        ("1,9,doctor,trial,P17\n", "'P17' as its target, which is not an instruction"),
        ("1,9,doctor,trial,P2\n8,12,doctor,trial,P3\n", "overlap"),
        ("1,9,child,look,doctor\n", "no trial could be placed"),
    ],
)
def test_a_bad_table_names_the_file_and_the_cause(rows, message):
    Path("bad.csv").write_text(f"{HEADER}\n{rows}")
    with pytest.raises(InputError, match=rf"^bad\.csv.*{re.escape(message)}"):
        scbu.script("bad.csv")


@given(st.integers(0, 86_399_999))
def test_each_spelling_of_a_time_is_the_same_time(milliseconds):
    minutes, rest = divmod(milliseconds, 60_000)
    tail = f"{rest / 1000:06.3f}"
    spellings = [f"{milliseconds / 1000}", f"{minutes}:{tail}", f"{minutes // 60}:{minutes % 60:02}:{tail}"]
    assert {parse_time(s.replace(".", mark)) for s in spellings for mark in ".,"} == {milliseconds / 1000}


def test_formulas_are_written_as_text():
    text = events_csv.write([Event(start=0.0, end=1.0, actor="child", behavior="=cmd()", note="+1")])
    assert text.splitlines()[1] == "0.0,1.0,child,'=cmd(),,'+1"
