"""Columns that no reader knows: the harmless are ignored, and any that could split or negate rows is refused."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scbu
from scbu.formats.cohort import read_cohort
from scbu.util.errors import InputError
from tests.conftest import FEW_RESPONSES, TYPICAL
from tests.support import labs

EVENTS, OTHERS = (scbu.read_events(example).events for example in (TYPICAL, FEW_RESPONSES))
TRIALS = [event for event in EVENTS if event.behavior == "trial"]
LAYOUTS = [labs.plain_rows, labs.boris_new_rows, labs.boris_aggregated_rows, labs.observer_rows, labs.datavyu_wide_rows]


def with_column(heading, value, rows=None):
    header, *rows = rows or labs.plain_rows(EVENTS)
    rows = ([*row, *[""] * len(header)][: len(header)] for row in rows)
    return labs.table("v.csv", [[*header, heading], *([*row, value(at)] for at, row in enumerate(rows))])


def trial_at(at):
    return sum(trial.start <= EVENTS[at].start for trial in TRIALS)


HARMLESS = {
    "": lambda at: at,
    "id": lambda at: f"e{at + 1}",
    "site": lambda at: "north",
    "valid": lambda at: 1,
    "exclude": lambda at: 0,
    "age": lambda at: "" if at else 24,
    "Dauer": lambda at: round(EVENTS[at].end - EVENTS[at].start, 2),
    "Bild": lambda at: round(EVENTS[at].start * 29.97),
    "start_frame": lambda at: round(EVENTS[at].start * 25),
    "clock": lambda at: labs.time_cell(EVENTS[at].start + 9 * 3600).isoformat("seconds"),
    "coder remarks": lambda at: "" if at % 7 else "unsure",
    "Bemerkung": lambda at: {3: "sehr unruhig heute", 20: "müde"}.get(at, ""),
    "kind": lambda at: "staging" if EVENTS[at].behavior in ("trial", "prompt") else "act",
    "item": trial_at,
    "task": lambda at: f"task {trial_at(at) % 3}",
}
DOUBTFUL = {
    "valid": lambda at: int(at != 5),
    "exclude": lambda at: "x" if at == 5 else "",
    "occurred": lambda at: "no",
    "value": lambda at: at % 2,
    "ok": lambda at: at != 5,
    "qc": lambda at: "rejected" if at == 5 else "",
    "state": lambda at: "not valid" if at % 9 == 5 else "",
    "certainty": lambda at: round(at * 37 % 101 / 101, 3),
    "Kind": lambda at: "AB"[at > 30],
    "Tag": lambda at: 1 + at // 30,
    "who else": lambda at: {0: "Ann", 30: "Bo"}.get(at, ""),
    "": lambda at: "AB"[at % 2],
}


@pytest.mark.parametrize("heading", HARMLESS)
def test_a_harmless_column_changes_nothing(heading):
    assert scbu.read_events(with_column(heading, HARMLESS[heading])).events == EVENTS


@pytest.mark.parametrize("heading", DOUBTFUL)
def test_a_column_that_could_split_or_negate_rows_is_named(heading):
    with pytest.raises(InputError, match=f"v.csv: the column {repr(heading) if heading else 'number 6'} holds"):
        scbu.read_events(with_column(heading, DOUBTFUL[heading]))


@pytest.mark.parametrize("rows_of", LAYOUTS)
def test_each_reader_refuses_two_children_until_one_is_named(rows_of):
    first, second = rows_of(EVENTS), rows_of([event for event in EVENTS if event.behavior != "point"])
    file = with_column("infant", lambda at: "A" if at < len(first) - 1 else "B", [*first, *second[1:]])
    with pytest.raises(InputError, match=r"'infant' holds 'A', 'B'.*--observation"):
        scbu.read_events(file)
    assert scbu.script(file, observation="a").trials == scbu.script(TYPICAL).trials
    assert all(event.behavior != "point" for event in scbu.read_events(file, observation="B").events)


@settings(max_examples=25)
@given(st.text("bcdfgh", min_size=3, max_size=8), st.sampled_from([(0, 1), ("pre", "post"), (101, 102)]), st.randoms())
def test_two_codings_are_never_blended_whatever_the_heading_and_order(heading, names, chance):
    rows = [
        [*row, name, 22 + 5 * names.index(name), number]
        for name, events in zip(names, (EVENTS, OTHERS), strict=True)
        for number, row in enumerate(labs.plain_rows(events)[1:], 1)
    ]
    chance.shuffle(rows)
    file = labs.table("v.csv", [[*labs.plain_rows([])[0], heading, "months", "no."], *rows])
    with pytest.raises(InputError, match=heading):
        scbu.read_events(file)
    assert {*scbu.read_events(file, observation=str(names[1])).events} == {*OTHERS}


def test_a_row_that_is_ruled_out_cannot_be_picked():
    with pytest.raises(InputError, match="rows that count"):
        scbu.read_events(with_column("valid", DOUBTFUL["valid"]), observation="0")


def test_a_cohorts_excluded_rows_are_not_scored_as_a_subgroup():
    Path("cohort.csv").write_text("path,label,exclude\na,TD,\nb,ASD,yes\n")
    with pytest.raises(InputError, match="'exclude' may rule rows out"):
        read_cohort("cohort.csv")
