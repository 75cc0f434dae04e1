"""Real clips, through the command. The times are those in the data's SOURCES.md."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import polars as pl
import pytest

import scbu
from tests.conftest import assess, require, run, write_visit


@pytest.fixture(scope="module")
def clips(data):
    require(find_spec("mediapipe"), "the video extra")
    return data / "clips"


@pytest.fixture(scope="module")
def staged(clips, tmp_path_factory):
    from tests.support.staging import stage

    turn, smile, room = (clips / name for name in ("head_turn.gif", "neutral_to_smile.mp4", "backs_and_empty_room.mp4"))
    cuts = [
        (turn, 0.75, 0.75, 3),
        (turn, 0.75, 1.1, 2),  # Turned from 3.15.
        (turn, 0.75, 0.75, 5),
        (smile, 0, 0, 2),
        (smile, 0, 2, 3),  # Smiling from 12.8.
        (room, 0, 4, 5),
        (smile, 0, 0, 5),
    ]
    return stage(tmp_path_factory.mktemp("staged") / "front.mp4", cuts, options={"movflags": "faststart"})


def spans(path, behavior):
    return [event.span for event in scbu.read_events(path).events if event.behavior == behavior]


def test_staged_visit_goes_from_video_to_report(staged):
    trials = ["1,5,doctor,trial,P2", "2,2.5,doctor,prompt,", "6,9.5,doctor,trial,P2", "10.5,15,doctor,trial,P3"]
    trials += ["15.5,19.5,doctor,trial,P4", "21,24,doctor,trial,P7", "30,40,doctor,trial,P5"]
    result = assess(write_visit(trials, f"videos: [{{path: {staged}}}]"), "--model", "rubric")
    turn, still, smile, empty, picture, after_the_end = result["trials"]
    assert [(r["behavior"], r["target"]) for r in turn["responses"]] == [("look", "doctor")]
    assert turn["responses"][0]["start"] == pytest.approx(3.15, abs=0.25)
    assert turn["latency"] == pytest.approx(1.15, abs=0.25)
    assert still["outcome"] == "no_response"
    assert [(r["behavior"], r["level"]) for r in smile["responses"]] == [("smile", "full")]
    assert smile["responses"][0]["start"] == pytest.approx(12.8, abs=0.25)
    assert {empty["outcome"], picture["outcome"], after_the_end["outcome"]} == {"not_observed"}
    assert any("flower" in note and "room:" in note for note in result["notes"])
    [change] = result["emotion"]
    assert change["start"] < 12.7 < change["end"] and "brightened" in change["description"]
    assert result["result"] == "inconclusive"
    assert "Not observed" in Path("out/report.html").read_text()


def test_saved_log_and_saved_events_give_the_same_trials(staged):
    trials = ["101,105,doctor,trial,P2", "110.5,115,doctor,trial,P3", "115.5,119.5,doctor,trial,P4"]
    visit = write_visit([*trials, "121,124,doctor,trial,P8"], f"videos: [{{path: {staged}, offset: 100}}]")
    assert run("perceive", visit, "--out", "seen").returncode == 0
    assert run("events", visit, "-o", "events.csv").returncode == 0
    log = pl.read_parquet("seen/log.parquet")
    assert log["time"].to_list() == [100 + step / 8 for step in range(200)]
    assert log["role"].unique().to_list() == ["child"] and log["arousal"].null_count() == 200
    assert log.filter(pl.col("time").is_between(115.5, 119.5))["yaw"].null_count() == 33
    direct = scbu.script(visit)
    assert [trial.outcome for trial in direct.trials] == ["responded", "responded", "not_observed", "not_observed"]
    assert scbu.script("events.csv").text == direct.text
    from_log = write_visit([*trials, "121,124,doctor,trial,P8"], "log: ../seen/log.parquet", "again")
    assert scbu.script(from_log).text == direct.text


def test_yaw_is_positive_toward_the_images_right(clips):
    table = scbu.perceive(clips / "head_turn.gif").table
    yaw = dict(zip(table["time"], table["yaw"], strict=True))
    assert yaw[0.25] < -30 and abs(yaw[0.75]) < 12 and yaw[1.125] > 20
    assert table["smile"].max() < 0.5


def test_a_raised_index_finger_is_a_point(clips):
    assert spans(clips / "index_finger.mkv", "point") == [pytest.approx((0.8, 1.3), abs=0.25)]
    table = scbu.perceive(clips / "index_finger.mkv").table
    assert not table.filter(pl.col("time") < 0.5)["hand_raised"].any()
    assert table.filter(pl.col("time") == 1)["hand_raised"].item()


def test_crying_is_not_smiling(clips):
    smiles = spans(clips / "cry_to_smile.mp4", "smile")
    assert smiles[0][0] > 9 and sum(end - start for start, end in smiles) > 8
    assert scbu.perceive(clips / "cry_to_smile.mp4").table.filter(pl.col("time") < 3)["valence"].mean() < -0.1


@pytest.mark.parametrize("clip", ["two_head_tilt.gif", "three_walking.gif", "room_four_small_faces.gif"])
def test_nobody_is_taken_for_the_child_among_several_people(clips, clip):
    coding = scbu.read_events(clips / clip)
    assert [event.behavior for event in coding.events] == ["hidden"]
    assert "more than one person" in coding.notes[0]


def test_the_back_of_a_head_is_not_a_face(clips):
    from tests.support.staging import stage

    video = stage("backs.mp4", [(clips / "backs_and_empty_room.mp4", 22, 28, 6)])
    assert spans(video, "hidden") == [(0, 6)]


def test_frame_rate_does_not_move_events(clips):
    from tests.support.staging import stage

    cuts = [(clips / "neutral_to_smile.mp4", 0, 2, 2)]
    onsets = [spans(stage(f"{fps}.mp4", cuts, fps), "smile")[0][0] for fps in (10, 60)]
    assert onsets == pytest.approx([0.75, 0.75], abs=0.13)


def test_a_video_is_watched_once(clips, monkeypatch):
    first = scbu.perceive(clips / "head_turn.gif")
    monkeypatch.setattr("scbu.perception.watch.watch", lambda _: pytest.fail("watched again"))
    assert scbu.perceive(shutil.copy(clips / "head_turn.gif", "renamed.gif")).table.equals(first.table)


@pytest.mark.parametrize("source", ["staged", "neutral_to_smile.mp4", "index_finger.mkv", "speech.wav"])
def test_a_cut_off_or_pictureless_file_is_one_clear_line(clips, staged, source):
    content = (staged if source == "staged" else clips / source).read_bytes()
    Path("cut.mp4").write_bytes(content[: len(content) // 2])
    done = run("perceive", "cut.mp4", "--out", "seen")
    assert done.returncode == 2 and not Path("seen").exists()
    assert "Traceback" not in done.stderr
    assert done.stderr.splitlines()[-1].strip().startswith("scbu: cut.mp4: ")


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_a_phones_rotation_is_undone(clips, quarter_turns):
    from tests.support.staging import stage

    video = stage("phone.mp4", [(clips / "head_turn.gif", 1.1, 1.1, 1)], quarter_turns=quarter_turns)
    assert scbu.perceive(video).table["yaw"].median() == pytest.approx(28, abs=8)
