"""Writes that really fail: on a small disk in memory that is filled, and under a limit on the size of files."""

import os
import re
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pytest

from scbu.evals import evaluate
from tests.conftest import FEW_RESPONSES, assess, write_visit
from tests.support import disturbed
from tests.support.forked import Forked, scbu_command
from tests.support.work import *  # noqa: F403

PAGE = 4096


@pytest.fixture
def disk(isolated):
    (folder := Path("disk").absolute()).mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "none", folder], capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield folder
    subprocess.run(["umount", folder], check=True)


def leave_free(disk, size):
    (ballast := disk / "ballast").write_bytes(bytes(max(shutil.disk_usage(disk).free - size, 0)))
    return ballast


def fails_plainly(done, work, folder, words):
    assert (done.code, done.out.replace("saved\n", "")) == (1, ""), done.err
    # The review's saves are not a command, so their error is the one that the app shows.
    assert "Traceback" not in done.err or isinstance(work, disturbed.Saving), done.err
    line = done.err.splitlines()[-1]
    assert (words in line or "Is the disk full?" in line) and re.search(r"/cache\b|'out\b|'visit\b", line), line
    assert list(folder.rglob(".scbu-*")) == []


def recovers(work, folder, server, expected, calls):
    Forked(work.run, folder).succeed()
    assert work.outcome(folder) == expected and len(server.requests) <= calls + work.in_flight


def test_a_full_disk_is_a_plain_error_and_the_work_goes_on_afterwards(work, server, disk, full):
    if not full and not isinstance(work, disturbed.Debate):
        pytest.skip("runs with --full")
    folder = disk / "trial"
    Forked(work.run, work.prepare(folder)).succeed()
    expected, calls, needed = work.outcome(folder), len(server.requests), shutil.disk_usage(disk).used
    failed = 0
    for free in [needed * share // 12 // PAGE * PAGE for share in range(12)] if full else [needed // 2]:
        shutil.rmtree(folder)
        server.requests.clear()
        work.prepare(folder)
        ballast = leave_free(disk, free)
        done = Forked(work.run, folder).end()
        work.check(folder, done.out)
        if done.code:
            failed += 1
            fails_plainly(done, work, folder, "No space left")
        ballast.unlink()
        recovers(work, folder, server, expected, calls)
    assert failed
    print(f"{failed} runs met the full disk")


def test_a_limit_on_the_size_of_files_is_the_same(work, server, full):
    if not full and not isinstance(work, disturbed.Saving):
        pytest.skip("runs with --full")
    Forked(work.run, work.prepare(Path("calm"))).succeed()
    expected, calls = work.outcome(Path("calm")), len(server.requests)
    largest = max(file.stat().st_size for file in disturbed.visible(Path("calm")))
    for limit in (largest // 3, largest - 100):
        server.requests.clear()
        done = Forked(work.run, folder := work.prepare(Path(str(limit))), file_limit=limit).end()
        work.check(folder, done.out)
        fails_plainly(done, work, folder, "File too large")
        recovers(work, folder, server, expected, calls)


@pytest.mark.parametrize("kind", ["assessment", "evaluation"])
def test_an_earlier_result_outlasts_a_later_one_that_does_not_fit(kind, cohort, server, full):
    if kind == "assessment":
        assess(FEW_RESPONSES, "--model=rubric")
        later = partial(scbu_command, *disturbed.Debate(server).arguments, "--strategy=vote")
    elif full:
        evaluate(cohort, "rubric", out="out")
        later = disturbed.Sweep(server, cohort).run
    else:
        pytest.skip("runs with --full")
    before = {file: file.read_bytes() for file in disturbed.visible(Path("out"))}
    (folder := Path("elsewhere")).mkdir()
    Forked(later, folder).succeed()
    shutil.copytree(folder / "cache", "cache", dirs_exist_ok=True)
    done = Forked(later, file_limit=max(file.stat().st_size for file in disturbed.visible(folder / "out")) - 200).end()
    assert done.code == 1 and "File too large: 'out" in done.err
    assert {file: file.read_bytes() for file in disturbed.visible(Path("out"))} == before


def test_a_full_cache_is_not_scored_as_a_visit_that_failed(clip, disk, monkeypatch):
    write_visit(["0,2,doctor,trial,P2"], f"videos: {clip}")
    Path("cohort.csv").write_text(f"path,label\nvisit,TD\n{FEW_RESPONSES},ASD\n")
    monkeypatch.setenv("SCBU_CACHE", os.fspath(disk))
    leave_free(disk, 2 * PAGE)
    with pytest.raises(OSError, match=r"No space left.*perception"):
        evaluate("cohort.csv", "rubric")


def test_aligning_faces_on_a_full_disk_is_an_error_and_no_crash(disk, monkeypatch, full):
    if not full:
        pytest.skip("runs with --full")
    from scbu.methods.face.dataset import read_faces
    from tests.methods.test_face_model import draw_faces

    draw_faces("faces", people=10)
    monkeypatch.setenv("SCBU_CACHE", os.fspath(disk))
    with pytest.raises(OSError, match="No space left"):
        read_faces(Path("faces"), 224, None, None, align=False)
    assert disturbed.visible(disk / "faces") == []
