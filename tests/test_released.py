"""What a release stored still opens whole. `released` has a folder for each, about a fictional child."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import scbu
from scbu.review.visit_review import VisitReview
from tests.conftest import ROOT


@pytest.fixture(autouse=True, params=sorted((ROOT / "tests" / "released").iterdir()), ids=lambda folder: folder.name)
def stored(request, isolated):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)


def holds(found, stored):
    """Whether all that was stored is there. A later release may add keys."""
    if isinstance(stored, dict):
        return all(key in found and holds(found[key], value) for key, value in stored.items() if key != "format")
    if isinstance(stored, list) and not all(isinstance(each, str) for each in stored):
        return len(found) == len(stored) and all(map(holds, found, stored))
    return sorted(found) == sorted(stored) if isinstance(stored, list) else found == stored


def test_a_signed_review_with_its_correction():
    desk = VisitReview(Path("visit"), {})
    assert (desk.status, desk.signature.conclusion) == ("signed", "TD")
    assert desk.results()[0].trials[3].latency == scbu.script("visit").trials[3].latency == 2


@pytest.mark.parametrize(
    ("file", "kind"), [("result.json", scbu.Assessment), ("script.json", scbu.Script), ("coding.json", scbu.Coding)]
)
def test_records(file, kind):
    assert holds(scbu.load(file, kind).model_dump(mode="json"), json.loads(Path(file).read_text()))


@pytest.mark.parametrize("file", ["events.csv", "events.eaf", "events.boris"])
def test_events(file):
    assert set(scbu.read_events(file).events) == set(scbu.load("coding.json", scbu.Coding).events)


def test_a_log():
    log, raw = scbu.load("log.parquet", scbu.Log), pl.read_parquet("log.parquet")
    assert log.table.select(raw.columns).equals(raw) and log.notes == ["Fictional."]
