"""Writes a synthetic cohort as a lab would keep its own: a table of visits, each with videos and a coding."""

from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np

from scbu.formats import events_csv
from scbu.formats.table_writer import simulated_cohort
from scbu.methods.eye_contact.drawing import SIDE, Camera
from scbu.methods.eye_contact.scene import FPS, Scene, make_scene
from scbu.perception.plugin import Image
from scbu.perception.snippets import RENDERED
from scbu.records import Event
from scbu.records.event import MUTUAL_GAZE
from scbu.util import progress
from scbu.util.atomic import private_draft, write_private


def render_cohort(folder: Path, seed: int, children: int, seconds: float = 24) -> Path:
    """Returns the table's path. The less sociable half stand for the ASD group. An earlier run's visits are kept."""
    table = folder / "cohort.csv"
    with simulated_cohort(table) as rows, progress.bar("Rendering", children, "visit") as bar:
        for child in range(children):
            name, sociable = f"synthetic-{seed}-{child + 1}-{seconds:g}s", child % 2 == 0
            if not (folder / name / "visit.yaml").exists():
                render_visit(folder / name, make_scene(np.random.default_rng([seed, child]), seconds, sociable))
            rows.append({"path": name, "label": "TD" if sociable else "ASD"})
            bar.update()
    return table


def render_visit(folder: Path, scene: Scene) -> None:
    """A video per camera, the true eye contact, and last the `visit.yaml` that names them."""
    videos = [f"view-{view}.mp4" for view in range(1, len(scene.cameras) + 1)]
    for view, name in enumerate(videos):
        write_video(folder / name, Camera(scene, view).pictures())
    spans = [(round(start, 3), round(end, 3)) for start, end in scene.contacts()]
    events = [Event(*span, "child", MUTUAL_GAZE, "doctor") for span in spans]
    # A coding cannot be empty, and a child may make no eye contact.
    write_private(folder / "events.csv", events_csv.write([Event(0, 0, "doctor", "prompt", note=RENDERED), *events]))
    listed = "".join(f"  - {{path: {name}, offset: 0}}\n" for name in videos)
    write_private(folder / "visit.yaml", f"# {RENDERED}\nformat: 1\nevents: events.csv\nvideos:\n{listed}")


def write_video(file: Path, pictures: Iterable[Image]) -> None:
    """The file says of itself that it is synthetic, so whatever is made from it can say so too."""
    with private_draft(file) as draft, av.open(str(draft), "w", format="mp4") as container:
        container.metadata["comment"] = RENDERED
        # With mbtree, x264 can give other pixels for the same pictures.
        options = {"crf": "20", "preset": "veryfast", "threads": "1", "mbtree": "0"}
        stream = container.add_stream("libx264", FPS, options)
        stream.width, stream.height, stream.pix_fmt = SIDE, SIDE, "yuv420p"
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(stream.encode())
