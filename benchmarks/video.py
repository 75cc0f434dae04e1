"""Perception, beside MediaPipe Holistic. Every video is staged from clips of adults."""

import math
import tempfile
from dataclasses import replace
from pathlib import Path

import av
from mediapipe.python.solutions.holistic import Holistic

import scbu
from benchmarks.timing import ROOT, command, empty_cache, row, timed
from tests.support import room

CLIPS = ROOT.parent / "shared" / "data" / "clips"
HD = {"size": (1920, 1080), "fps": 30, "grain": 4}
SECONDS = 60


def child(height: float, at: tuple[float, float]) -> room.Actor:
    """Stage a child of that `height`, placed `at`, who raises a finger every few seconds and is never still."""
    return room.signer(CLIPS, height, at, room.back_and_forth(2.9))


def three() -> list[room.Actor]:
    """Stage three people: one points, one turns her head and one smiles, all the time."""
    turns = room.woman(CLIPS, 0.6, (0.15, 0.65), room.back_and_forth(1.8))
    return [turns, room.man(CLIPS, 0.5, (0.84, 0.55), room.back_and_forth(2.2)), child(0.7, (0.5, 1))]


def holistic(video: Path, rate: float) -> None:
    """Do to `video` what MediaPipe's own examples do, on `rate` frames a second."""
    with Holistic(refine_face_landmarks=True) as model, av.open(str(video)) as container:
        container.streams.video[0].thread_type, tick = "AUTO", 0
        for frame in container.decode(video=0):
            if frame.time >= tick / rate - 1e-6:
                model.process(frame.to_ndarray(format="rgb24"))
                tick += 1


def looped(video: Path, times: int, seconds: float = SECONDS) -> Path:
    """Repeat `video`, which lasts `seconds`, that many `times` without encoding it again."""
    long = video.with_stem(f"{video.stem}-{times}")
    with av.open(str(long), "w") as output:
        with av.open(str(video)) as source:
            streams = [output.add_stream_from_template(stream) for stream in source.streams]
        for turn in range(times):
            with av.open(str(video)) as source:
                for packet in source.demux():
                    if packet.dts is not None and (packet.pts >= 0 or not turn):
                        shift = round(turn * seconds / packet.time_base)
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        packet.stream = streams[packet.stream.index]
                        output.mux(packet)
    return long


def visit(video: Path, minutes: int) -> Path:
    """Make a visit of `minutes` from `video`, with 7 minutes of listed trials in every 25."""
    folder = video.parent / f"{video.stem}-visit-{minutes}"
    folder.mkdir()
    trials = (f"{30 + n * 93.75},{56.25 + n * 93.75},doctor,trial,P{n % 16 + 1}" for n in range(minutes * 16 // 25))
    (folder / "events.csv").write_text("\n".join(["start,end,actor,behavior,target", *trials]))
    (folder / "visit.yaml").write_text(f"events: events.csv\nvideos: {looped(video, minutes)}\n")
    return folder


def speed(folder: Path) -> None:
    """Print the table of speeds, working in `folder`."""
    one = room.film(folder / "one.mp4", SECONDS, [child(1, (0.5, 1))], **HD)
    sways = room.signer(CLIPS, 1, lambda t: (0.5 + 0.02 * math.sin(2 * t), 1), lambda t: min(t % 10, 2.9))
    calmer = room.film(folder / "calmer.mp4", SECONDS, [sways], **HD)
    several = room.film(folder / "three.mp4", SECONDS, three(), **HD)
    scbu.perceive(CLIPS / "index_finger.mkv")
    row(
        "60 s of 1080p at 30 frames/s",
        "Holistic",
        "`scbu.perceive()`",
        "Speed-up",
        "Goal",
        "`scbu perceive`",
        header=True,
    )
    scenes = {
        "one person, swaying, hands up every 10 s": (calmer, {30: 5, 8: 2}),
        "one person, hands up most of the time": (one, {30: 5, 8: 2}),
        "three people, all moving": (several, {30: 3}),
    }
    for name, (video, goals) in scenes.items():
        ours, whole = timed(lambda v=video: scbu.perceive(v), 3), command("perceive", video, "--out", folder)
        for rate, goal in goals.items():
            theirs = timed(lambda v=video, rate=rate: holistic(v, rate))
            row(f"{name}; Holistic at {rate} frames/s", theirs, ours, f"{theirs / ours:.1f}x", f"{goal}x", whole)


def length(folder: Path) -> None:
    """Print the table of long visits, working in `folder`."""
    lines = [(time, "Look at that flower. Where is the flower?") for time in range(2, SECONDS - 5, 10)]
    sound = room.soundtrack(SECONDS, lines)
    moving = room.film(folder / "moving.mp4", SECONDS, three(), sound, **HD)
    # As many rows and words for less work, to show how memory grows.
    still = room.film(folder / "still.mp4", SECONDS, [replace(actor, plays=lambda _: 0) for actor in three()], sound)
    scbu.perceive(room.film(folder / "warm.mp4", 5, [], room.soundtrack(5, lines[:1])))
    row("Three people and speech", "Minutes", "Trials of 26 s", "`scbu events`", header=True)
    for name, video, minutes in (("moving, 1080p", moving, 25), *(("still, 720p", still, n) for n in (10, 100))):
        row(name, minutes, minutes * 16 // 25, command("events", visit(video, minutes)))


def fidelity(folder: Path) -> None:
    """Print how far the events agree with those of every model on every frame, working in `folder`."""
    row("Video", "Events in both", "Only dense", "Only default", "F1 within 0.25 s", header=True)
    slow = lambda seconds: lambda time: room.back_and_forth(seconds)(time / 2)  # noqa: E731
    casts = {
        "pointing": [room.signer(CLIPS, 1, (0.5, 1), lambda time: min(room.back_and_forth(1.6)(time), 0.9))],
        "turning": [room.woman(CLIPS, 0.9, (0.5, 1), slow(1.8))],
        "smiling": [room.man(CLIPS, 0.9, (0.5, 1), slow(2.2))],
        "three people": three(),
    }
    videos = {name: room.film(folder / f"{name}.mp4", 30, cast, **HD) for name, cast in casts.items()}
    agreement(folder, {**videos, "`cry_to_smile.mp4`": CLIPS / "cry_to_smile.mp4"})


def fresh_fidelity(folder: Path) -> None:
    """Print that agreement for scenes that nothing was tuned on, working in `folder`.

    They are other sizes, speeds and frame rates of the same clips.
    """
    row("Video", "Events in both", "Only dense", "Only default", "F1 within 0.25 s", header=True)
    paced = lambda seconds, pace: lambda time: room.back_and_forth(seconds)(0.37 + pace * time)  # noqa: E731
    casts = {
        "slower signing, swaying": [room.signer(CLIPS, 0.95, lambda t: (0.4 + 0.03 * math.sin(t), 1), paced(2.9, 0.8))],
        "faster signing, beside an adult": [
            room.man(CLIPS, 0.6, (0.25, 0.62), paced(2.2, 1)),
            room.signer(CLIPS, 0.85, (0.72, 1), paced(2.9, 1.15)),
        ],
        "faster turning": [room.woman(CLIPS, 0.7, (0.6, 0.9), paced(1.8, 0.8))],
        "crying and smiling": [
            room.Actor(CLIPS / "cry_to_smile.mp4", (0.35, 0, 1, 1), 0.7, (0.5, 0.9), paced(14, 0.9))
        ],
    }
    videos = {name: room.film(folder / f"{name}.mp4", 30, cast, fps=25, grain=4) for name, cast in casts.items()}
    agreement(folder, videos)


def agreement(folder: Path, videos: dict[str, Path]) -> None:
    """Print a row of agreement for each of `videos`, and one for them all, working in `folder`."""
    totals = [0, 0, 0]
    for name, video in videos.items():
        (folder / "visit.yaml").write_text(f"videos: '{video}'\ndense: true")
        found = scbu.agree(folder, video, tolerance=0.25).events
        totals = [total + n for total, n in zip(totals, (found.matched, found.only_a, found.only_b), strict=True)]
        row(name, found.matched, found.only_a, found.only_b, f"{found.f1:.2f}")
    row("all", *totals, f"{2 * totals[0] / (totals[0] + sum(totals)):.2f}")


def main() -> None:
    """Print the tables."""
    for table in (speed, fidelity, fresh_fidelity, length):
        with tempfile.TemporaryDirectory() as folder, empty_cache():
            table(Path(folder))
        print()
