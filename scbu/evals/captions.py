"""Generic captions of a visit: from a table of any video model's, or from a small model on this machine."""

import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from scbu.formats.cells import from_cell
from scbu.formats.codings import Layout, one_coding
from scbu.formats.source import Source, unpack
from scbu.formats.table import Table, find_header
from scbu.pipeline.auto_coding import Machine
from scbu.records.visit import CAPTIONER
from scbu.util import hub
from scbu.util.cache import Cached
from scbu.util.errors import InputError
from scbu.util.files import digest
from scbu.util.intervals import Span

_HEADINGS = (("start",), ("end",), ("caption", "text", "description"))
_QUESTION = "These frames are from one short video. Describe what the people in it do."
_FRAMES, _LONGEST_REPLY = 3, 60
_MOST_CHARACTERS = 100_000
_one_at_a_time = threading.Lock()


def captions_of(table: Path | None, machine: Machine, trials: Sequence[Span]) -> list[tuple[Span, str]]:
    """The table's captions or, without one, a caption for each trial that the first video shows."""
    if table:
        return _read(table, machine.loaded.visit.observation)
    if not machine.loaded.visit.videos:
        raise InputError(
            f"{machine.loaded.path}: has no video to caption; name a table in the cohort's 'captions' column"
        )
    return [(span, words) for span in trials if (words := _caption(machine, span))]


def _read(file: Path, observation: str | None) -> list[tuple[Span, str]]:
    source = Source(next(iter(unpack(file).values())), str(file), observation)
    if not (header := find_header(source, *_HEADINGS)):
        raise InputError(f"{file}: captions are a table with the columns start, end and caption")
    if len(source.text) > _MOST_CHARACTERS:
        raise InputError(f"{file}: more than the limit of {_MOST_CHARACTERS:,} characters of captions")
    table, columns = Table(source, header), [header.find(*names) for names in _HEADINGS]
    begins, ends = map(table.clock, columns[:2])
    # A caption has no actor, and is no code.
    layout = Layout(times=columns[:2], codes=[None], others=columns[2:])
    with table.reading():
        cells = one_coding(table, layout, essential=4)
        rows = [((begins(start), ends(end)), from_cell(words)) for start, end, _, words in cells if words]
    if not rows:
        raise InputError(f"{file}: holds no caption")
    return sorted(rows)


def _caption(machine: Machine, span: Span) -> str:
    video, model = machine.cameras.recordings[0].video, machine.loaded.visit.captions or CAPTIONER
    from scbu.perception.frames import sample_frames

    step = (span[1] - span[0]) / _FRAMES
    times = [round(time, 3) for at in range(_FRAMES) if (time := span[0] + (at + 0.5) * step - video.offset) >= 0]
    entry = Cached("perception", f"{machine.cameras.digest(video.path)}/scene-{digest(model, _QUESTION, times)}.txt")
    if (words := entry.read()) is None:
        firsts = (next(sample_frames(video.path, 8, time, time + 1), (time, None))[1] for time in times)
        images = [image for image in firsts if image is not None]
        with _one_at_a_time:
            entry.write(words := _describe(model, images).encode() if images else b"")
    return words.decode()


def _describe(name: str, images: list[Any]) -> str:
    processor, model = _load(name)
    chat = [{"role": "user", "content": [*({"type": "image"} for _ in images), {"type": "text", "text": _QUESTION}]}]
    text = processor.apply_chat_template(chat, add_generation_prompt=True)
    inputs = processor(text=text, images=images, return_tensors="pt", do_image_splitting=False)
    (tokens,) = model.generate(**inputs, max_new_tokens=_LONGEST_REPLY, do_sample=False)
    return " ".join(processor.decode(tokens[inputs["input_ids"].shape[1] :], skip_special_tokens=True).split())


_load = cache(hub.captioner)
