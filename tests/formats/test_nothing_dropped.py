"""No key of a YAML file, and no option of a command, is dropped without a word."""

import re
from pathlib import Path

import pytest
import typer
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import scbu
from scbu.cli import app
from scbu.evals.records.sweep import Sweep
from scbu.formats import visit_writer
from scbu.methods.gaze.records import LstmSweep
from scbu.paradigms.protocol_files import load_protocol
from scbu.records import CodeMap, Panel, Visit
from scbu.util.errors import InputError
from scbu.util.files import read_yaml
from tests.conftest import FEW_RESPONSES, TYPICAL, run
from tests.support import labs


def loaded(text, kind):
    Path("file.yaml").write_text(text)
    return read_yaml(Path("file.yaml"), kind) if kind else load_protocol(Path("file.yaml"))


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        (Visit, "events: a\nchild: {age_months: 24, hearing:loss}", "line 2: 'hearing:loss' has no value; put a space"),
        (Visit, "child:\n  hearing:\n  sex: male", "line 2: 'hearing' has no value"),
        (Visit, "child: {name: A, B}", "'B' has no value; write 'key: value'"),
        (Visit, "child: {hearng: null}", "hearng: unknown key"),
        (Visit, "room: {flower:40}", "'flower:40' has no value"),
        (Visit, "codes:\nevents: a", "'codes' has no value"),
        (Panel, "members:\n  - {model: rubric, private:false}", "line 2: 'private:false' has no value"),
        (Panel, "members:\n  - model: rubric\n    private:", "line 3: 'private' has no value"),
        (Panel, "members: rubric\ndefaults: {privat: null}", "privat: unknown key"),
        (CodeMap, "codes: {Gaze:look}", "'Gaze:look' has no value"),
        (CodeMap, "actors:\ncoded:", "'coded' has no value"),
        (Sweep, "cohort: a.csv\nbudget:", "'budget' has no value"),
        (LstmSweep, "{windows: 5, rate:10}", "'rate:10' has no value"),
        (None, "extends: standard\ninstructions:\n  P10:", "line 3: 'P10' has no value"),
        (None, "extends: standard\nparadigms: {RN: {window:3}}", "'window:3' has no value"),
    ],
)
def test_a_key_with_no_value_is_named(kind, text, message):
    with pytest.raises(InputError, match=rf"file\.yaml.*{re.escape(message)}"):
        loaded(text, kind)


@settings(max_examples=30)
@given(st.from_regex(r"[a-z]{3,8}", fullmatch=True), st.sampled_from(["", ":", ": null", ": ~", ": ''", ":yes"]))
def test_an_unknown_key_never_vanishes(key, rest):
    with pytest.raises(InputError, match=f"x{key}"):
        loaded(f"child: {{sex: male, x{key}{rest} }}", Visit)


def test_an_empty_value_stays_where_it_has_a_meaning():
    assert loaded("actors:\ncodes:\n  Gaze:  # to do\njoin:\n  # - toward", CodeMap).codes == {"Gaze": None}
    visit = loaded("child: {hearing: null}\nroom:\n  door:\n  toy: null", Visit)
    assert (visit.child.hearing, visit.room) == ("unknown", {"door": None, "toy": None})
    assert "P10" not in loaded("extends: standard\ninstructions: {P10: null}", None).instructions


def test_the_review_app_keeps_a_null():
    loaded("events: a\nchild:\n  vision: null\n", Visit)
    assert loaded(visit_writer.changed(Path("file.yaml"), {("child", "sex"): "male"}), Visit).child.sex == "male"


def single_options(command, path=()):
    for name, inner in getattr(command, "commands", {}).items():
        yield from single_options(inner, (*path, name))
    for each in command.params if path else ():
        if each.param_type_name == "option" and not (each.multiple or each.is_flag):
            yield path, each.opts


def test_every_option_that_takes_one_value_is_refused_twice():
    options = list(single_options(typer.main.get_command(app)))
    assert {("models", "check"), ("train", "face"), ("assess",)} <= {path for path, _ in options}
    for path, names in options:
        done = CliRunner().invoke(app, [*path, names[0], "1", names[-1], "2"])
        assert done.exit_code == 2 and f"{names[0]} is given 2 times" in done.output


def test_two_coders_in_one_file_are_compared_with_each_other():
    first, second = (scbu.read_events(example).events for example in (TYPICAL, FEW_RESPONSES))
    file = labs.table("two.csv", [*labs.boris_new_rows(first, "A"), *labs.boris_new_rows(second, "B")[1:]])
    apart = scbu.agree(labs.table("a.csv", labs.plain_rows(first)), labs.table("b.csv", labs.plain_rows(second)))
    assert scbu.agree(file, file, observation=("A", "B")) == apart
    done = run("agree", file, file, "--observation", "A", "--observation", "B")
    assert done.stdout == run("agree", "a.csv", "b.csv").stdout and "itself" not in done.stderr
    assert "compared with itself" in scbu.agree(file, file, observation="A").notes[0]
    with pytest.raises(InputError, match="3 observations"):
        scbu.agree(file, file, observation=["A", "B", "A"])
