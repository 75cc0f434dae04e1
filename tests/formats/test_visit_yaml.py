import re
from pathlib import Path

import pytest

import scbu
from scbu.formats.visit_yaml import open_visit
from scbu.util.errors import InputError
from tests.conftest import TYPICAL, like


def test_typed_values_mean_what_was_typed():
    yaml = "Child: {Age months: 026, Sex: F, name: No, hearing: Mild loss, vision: ~}\ncoded: Look, smile"
    yaml += "\nvideos: a.mp4"
    visit = open_visit(like(TYPICAL, yaml), {})
    child = visit.child
    assert (child.age_months, child.sex, child.name, child.hearing, child.vision) == (
        26,
        "female",
        "No",
        "loss",
        "unknown",
    )
    assert visit.coded == {"look", "smile"}
    assert [video.path for video in visit.videos] == [Path("visit/a.mp4")]


@pytest.mark.parametrize(
    ("yaml", "message"),
    [
        ("child: {age: 26}", "child.age: unknown key"),
        ("child: {age_months: two}", "child.age_months"),
        ("child: {hearing: no}", "child.hearing: Input should be 'normal', 'loss' or 'unknown'"),
        ("child: {hearing: loss}\nchild: {sex: male}", "given twice"),
        ("child: {hearing: loss}\nChild: {sex: male}", "given twice"),
        ("child: {sex: male", "not valid YAML"),
        ("coded: [lok]", "'lok' is not one of"),
        ("format: 2", "upgrade SCBU"),
        ("context: " + "[" * 5000, "nested too deeply"),
    ],
)
def test_a_bad_visit_names_the_file_and_the_cause(yaml, message):
    with pytest.raises(InputError, match=rf"visit\.yaml.*{re.escape(message)}"):
        scbu.script(like(TYPICAL, yaml))


def test_visit_yaml_adds_to_what_a_script_says_of_the_child(data):
    Path("visit.yaml").write_text(f"events: {data}/published/td-28mo.txt\nchild: {{hearing: loss}}")
    child = scbu.script("visit.yaml").child
    assert (child.age_months, child.sex, child.hearing) == (28, "male", "loss")


@pytest.mark.parametrize("name", ["Roë Râbî-Liçbôvô", "Zoë", "Ñé", "李明"])
def test_a_name_in_utf_8_is_read_as_it_is(name):
    Path("visit.yaml").write_text(f"events: e.csv\nchild: {{name: {name}}}", encoding="utf-8")
    assert open_visit(Path("visit.yaml"), {}).child.name == name
