"""One fictional visit in every lab's format, and what each format can get wrong."""

import gzip
import json
import random
import shutil
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

import scbu
from scbu.records import Event
from scbu.util.errors import InputError
from tests.conftest import FEW_RESPONSES, TYPICAL, run
from tests.support import labs
from tests.support.reading import LOOKS, read, refused


@pytest.mark.parametrize("example", [TYPICAL, FEW_RESPONSES], ids=lambda example: example.name)
@pytest.mark.parametrize("way", labs.WAYS)
def test_the_same_visit_in_each_format_gives_identical_trials(way, example):
    file = labs.WAYS[way]([event for event in scbu.read_events(example).events if event.behavior != "coded"])
    assert (
        scbu.script(file.rename("no-suffix")).trials == scbu.script(shutil.copy(example / "events.csv", "own")).trials
    )


@pytest.mark.parametrize("rows_of", [labs.boris_new_rows, labs.boris_aggregated_rows, labs.observer_rows])
def test_an_export_that_a_person_has_saved_again(rows_of):
    header, *rows = (
        [str(cell).upper().replace(".", ",") for cell in row] for row in rows_of(scbu.read_events(TYPICAL).events)
    )
    rows[::3] = [[cell.title() if len(cell) > 3 else cell for cell in row] for row in rows[::3]]
    random.Random(0).shuffle(rows)
    file = labs.table("v.csv", [["Séance 3"], [], header, *rows[:9], [""] * 8, header, *rows[9:]], ";", "cp1252")
    assert scbu.script(file).trials == scbu.script(TYPICAL).trials


@pytest.mark.parametrize(
    ("without", "message"),
    [
        (1, "row 2: the STOP of 'look' at 2.5 s has no START"),
        (2, "row 2: the START of 'look' at 1.5 s has no STOP"),
        (3, "row 4: the STOP of 'look' at 6.5 s has no START"),
        (4, "row 4: the START of 'look' at 4.5 s has no STOP"),
    ],
)
def test_an_unpaired_mark_is_named(without, message):
    rows = labs.boris_new_rows(LOOKS)
    refused(labs.table("v.csv", rows[:without] + rows[without + 1 :]), message)


def test_an_observer_state_without_a_stop_has_its_duration_or_is_refused():
    starts = [row for row in labs.observer_rows(LOOKS) if row[-1] != "State stop"]
    assert [event[:2] for event in read(labs.table("v.csv", starts))] == [(1.5, 2.5), (4.5, 6.5)]
    starts[2][2] = 0
    refused(labs.table("v.csv", starts), "row 3: the START of 'look' at 4.5 s has no STOP")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "Subject,Behavior,Behavior type,Start (s),Stop (s)\nchild,look,STATE,3,NA\n",
            "row 2: the START at 3 s has no",
        ),
        ("Subject,Behavior,Behavior type,Start (s),Stop (s)\nchild,look,STATE,3,2\n", "row 2: it ends (2) before"),
        ("Time,Subject,Behavior,Status\n1,child,look,BEGIN\n", "row 2: 'BEGIN' is not START, STOP or POINT"),
        (
            "start,end,actor,behavior\n3300,7750,child,look\n9900,16200,child,smile\n",
            "row 2: the times look like milli",
        ),
        (
            "start,end,actor,behavior\n1:02:00,1:04:00,child,look\n1:09:00,1:10:00,child,cry\n2:00:00,2:03:00,child,cry\n",
            "whole minute",
        ),
        ('start,end,actor,behavior,note\n1,2,child,look,"so\n3,4,child,smile,\n', "row 2: a quotation mark is opened"),
        ("#4\nlooks (MATRIX,true,)-at|NOMINAL\n00:00:09:000,00:00:08:000,(toy)\n", "row 3 (column 'looks'): it ends"),
        ("#4\nlooks (MATRIX,true,)-at|NOMINAL\n00:00:07:000,00:00:08:000,(to", "row 3 (column 'looks'): the cell"),
        ('{"behaviors_conf": {}, "observ', "cut off"),
    ],
)
def test_a_bad_file_names_its_row(text, message):
    Path("bad").write_text(text)
    refused("bad", message)


def test_a_stated_unit_is_believed():
    assert read(labs.table("v.csv", [["start (s)", "end (s)", "actor", "behavior"], [3300, 7750, "child", "cry"]]))[0][
        :2
    ] == (3300, 7750)


def test_visits_in_one_file_are_never_blended():
    export = labs.table("v.csv", labs.boris_new_rows(LOOKS[:1], "Ann") + labs.boris_new_rows(LOOKS[1:], "#2")[1:])
    book = labs.workbook("v.xlsx", Ann=labs.plain_rows(LOOKS[:1]), **{"#2": labs.plain_rows(LOOKS[1:])})
    for file in (export, book):
        refused(file, "holds 2 observation(s) or sheet(s): 'Ann', '#2'")
        assert [read(file, observation=name)[0][0] for name in ("ann", "#2")] == [1.5, 4.5]
        assert len(read(file, observation="#2")) == 1
    assert run("events", export, "--observation", "Bob").returncode == 2


def test_trials_and_coding_may_be_separate_files():
    events = scbu.read_events(TYPICAL).events
    labs.table("trials.csv", labs.plain_rows([event for event in events if event.actor != "child"]))
    labs.elan("child.eaf", [event for event in events if event.actor == "child"])
    Path("visit.yaml").write_text("events: [trials.csv, child.eaf]")
    assert [trial.responses for trial in scbu.script(".").trials] == [t.responses for t in scbu.script(TYPICAL).trials]


def test_datavyus_escapes_text_columns_and_unset_offsets():
    db = (
        "#4\nsaid (TEXT,true,)\n00:00:01:000,00:00:02:000,oh\\, a\\\nbird\n"
        "cue (MATRIX,false,)-kind|NOMINAL,by|NOMINAL\n00:00:03:000,00:00:00:000,(a\\,b,<by>)\n"
    )
    assert read(labs.opf("v.opf", db)) == [(1, 2, "said", "oh, a\nbird", ""), (3, 3, "cue", "kind=a,b", "")]


def test_a_spreadsheets_error_is_not_an_empty_cell():
    with xlsxwriter.Workbook("v.xlsx") as book:
        sheet = book.add_worksheet("Events")
        for number, row in enumerate(labs.plain_rows(LOOKS)):
            sheet.write_row(number, 0, row)
        sheet.write_formula("B3", "=1/0", None, "#DIV/0!")
    refused("v.xlsx", "sheet 'Events', row 3: '#DIV/0!' is not a time")


@pytest.mark.parametrize("way", ["xlsx", "ELAN", "ELAN with an origin, packed", "Datavyu"])
def test_a_cut_off_file_is_refused(way):
    file = labs.WAYS[way](scbu.read_events(TYPICAL).events)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    refused(file, "cut off")


def test_entities_are_not_expanded():
    text = labs.elan("v.eaf", LOOKS).read_text().replace(">toy<", ">&a;<")
    Path("v.eaf").write_text(
        text.replace("<ANNOTATION_DOCUMENT", '<!DOCTYPE a [<!ENTITY a "toy">]><ANNOTATION_DOCUMENT')
    )
    refused("v.eaf", "declares XML entities")


def test_what_a_file_unpacks_to_is_bounded():
    Path("v.gz").write_bytes(gzip.compress(b" " * 101_000_000, 1))
    refused("v.gz", "unpacked: larger than the limit of 100 MB")
    with zipfile.ZipFile("v.opf", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("db", b" " * 101_000_000)
    refused("v.opf", "unpacked: larger than the limit of 100 MB")
    with xlsxwriter.Workbook("v.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "start")
        sheet.write("XFD1048576", "stray")
    refused("v.xlsx", "delete stray cells")


def test_codes_are_printed_whatever_the_locale(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "Zoë,笑" in run("events", labs.table("v.csv", labs.plain_rows([Event(1, 2, "Zoë", "笑")]))).stdout


@pytest.mark.parametrize("column", ["Child ID", "participant", "session", "Coder"])
def test_any_column_that_tells_codings_apart_is_heeded(column):
    header, *rows = labs.plain_rows(LOOKS)
    file = labs.table("v.csv", [["visit", column, *header], [1, "A", *rows[0]], [1, "B", *rows[1]]])
    refused(file, f"'A', 'B', going by '{column}'")
    assert [event[0] for event in read(file, observation="B")] == [4.5]


def test_what_lies_outside_a_boris_observations_interval_was_not_seen():
    scbu.export_events(FEW_RESPONSES, "v.boris")
    project = json.loads(Path("v.boris").read_text())
    project["observations"]["visit"]["observation time interval"] = [0, 120]
    Path("v.boris").write_text(json.dumps(project))
    assert [trial.start for trial in scbu.script("v.boris").trials if trial.act is False] == [30, 90]


def test_times_in_another_unit_than_the_trials_are_refused():
    trial = ["0:30.5", "0:50.5", "doctor", "trial", "P2"]
    header = labs.plain_rows([])
    refused(
        labs.table("v.csv", [*header, trial, ["00:33:00", "00:35:00", "child", "look", "doctor"]]),
        "row 3: the times are whole",
    )
    with pytest.raises(InputError, match="look like milliseconds"):
        scbu.script(labs.table("v.csv", [*header, trial, [32033.3, "", "child", "look", "doctor"]]))


def test_a_packed_workbook_is_read_and_a_swelling_one_is_not():
    assert len(read(labs.packed(labs.WAYS["xlsx"](LOOKS)))) == 2
    refused(labs.workbook("v.xlsx", Sheet=[["x" * 32_000]] * 4000), "unpacked: larger than the limit")
