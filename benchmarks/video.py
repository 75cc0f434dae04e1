"""Perception, beside MediaPipe Holistic on every frame."""

import tempfile
from pathlib import Path

import av
from mediapipe.python.solutions.holistic import Holistic

import scbu
from benchmarks.timing import ROOT, command, row, timed
from tests.support.staging import stage

CLIPS = ROOT.parent / "shared" / "data" / "clips"


def holistic_on_every_frame(video: Path) -> None:
    """What MediaPipe's own examples do."""
    with Holistic(refine_face_landmarks=True) as holistic, av.open(str(video)) as container:
        for frame in container.decode(video=0):
            holistic.process(frame.to_ndarray(format="rgb24"))


def main() -> None:
    """Print the table."""
    cuts = [(CLIPS / "cry_to_smile.mp4", 0, 17, 17), (CLIPS / "index_finger.mkv", 0, 2.9, 3)]
    row(
        "Staged video, 640x360, 30 frames/s",
        "Holistic",
        "`scbu.perceive()`",
        "Speed-up",
        "`scbu perceive`",
        header=True,
    )
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            video = stage(Path(folder, "staged.mp4"), cuts * copies, fps=30)
            theirs = timed(lambda video=video: holistic_on_every_frame(video))
            ours = timed(lambda video=video: scbu.perceive(video))
            row(f"{20 * copies} s", theirs, ours, f"{theirs / ours:.1f}x", command("perceive", video, "--out", folder))
