"""No word of a path reaches a result. The children are fictional."""

import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

import scbu
from scbu.records.review import Signature
from scbu.report.html import render_for_family
from tests.conftest import FEW_RESPONSES, ROOT, TYPICAL, like, run
from tests.support.scripted import says

pytestmark = pytest.mark.slow

SECRET = "Okafor_2025-03-04"


def letter(result):
    fields = {"by": "The clinician", "at": datetime.now(UTC), "words": "", "note": "", "to_family": ""}
    return render_for_family(result, Signature(**fields, conclusion="TD"))


def a_folder(folder):
    shutil.copy(TYPICAL / "events.csv", folder / f"{SECRET}.csv")
    (folder / f"{SECRET}-protocol.yaml").write_text("extends: standard\nmin_trials: 7")
    (folder / "visit.yaml").write_text(f"events: {SECRET}.csv\nprotocol: {SECRET}-protocol.yaml")
    return [folder]


def a_lone_file(suffix):
    def write(folder):
        scbu.export_events(TYPICAL, folder / f"{SECRET}{suffix}")
        return [folder / f"{SECRET}{suffix}"]

    return write


def an_observation(folder):
    shutil.copytree(TYPICAL, folder, dirs_exist_ok=True)
    scbu.export_events(folder, file := folder / f"{SECRET}.boris")
    file.write_text(file.read_text().replace('"visit"', f'"{SECRET}"'))
    return [file, "--observation", SECRET]


def a_log(folder):
    shutil.copy(ROOT / "tests/released/0.1.0/log.parquet", folder / f"{SECRET}.parquet")
    shutil.copy(TYPICAL / "events.csv", folder)
    (folder / "visit.yaml").write_text(f"events: events.csv\nlog: {SECRET}.parquet")
    return [folder]


@pytest.mark.parametrize("write", [a_folder, a_lone_file(".csv"), a_lone_file(".eaf"), an_observation, a_log])
def test_no_word_of_a_path_reaches_a_result_a_letter_or_a_prompt(server, write):
    Path(SECRET).mkdir()
    done = run("assess", *write(Path(SECRET)), "--model", server.member("a", says("TD")), "--out", "out")
    assert done.returncode == 0, done.stderr
    result = scbu.load("out/result.json")
    texts = [letter(result), server.requests[0].text, *(file.read_text() for file in Path("out").iterdir())]
    assert not re.search("okafor|2025-03-04", "".join(texts), re.IGNORECASE)
    assert re.fullmatch(r"Visit [\d-]+", result.source) and result.source in done.stderr


def test_a_visits_number_outlasts_a_move_and_differs_from_anothers():
    titles = [scbu.assess(visit, "rubric").source for visit in (TYPICAL, shutil.copytree(TYPICAL, "b"), FEW_RESPONSES)]
    assert titles[0] == titles[1] != titles[2]


@pytest.mark.parametrize("code", ["LAB-017", "0017"])
def test_the_labs_code_titles_the_report_and_goes_to_no_model(server, code):
    Path("own").mkdir()
    Path("own/script.j2").write_text("{{ child }}")
    visit = like(TYPICAL, f"child: {{id: {code}}}\ncontext: {code} is shy.\ntemplates: ../own")
    result = scbu.assess(visit, server.member("a", says("TD")), out="out")
    assert f"<title>SCBU report: {code}<" in Path("out/report.html").read_text() and code in letter(result)
    assert "is shy" in server.requests[0].text and code not in server.requests[0].text


def test_the_letter_for_a_stored_result_names_no_file():
    stored = scbu.load(ROOT / "tests/released/0.1.0/result.json").replace(source=f"{SECRET}.csv")
    assert "Okafor" not in letter(stored)
