"""A local vision-language model's words for a change of expression. Nothing checks them."""

import hashlib
from functools import cached_property
from typing import Any

import polars as pl

from scbu.perception.cameras import Cameras
from scbu.perception.frames import sample_frames
from scbu.perception.nets import Region
from scbu.perception.plugin import Image
from scbu.records.log import RATE, Log
from scbu.util import hub, intervals
from scbu.util.cache import Cached

_QUESTION = "Describe the facial expression in one short sentence."
_SIZE = 384


class Captioner:
    """Describes the child's face before and after a change. The model loads for the first caption not in the cache."""

    def __init__(self, model: str, cameras: Cameras, log: Log) -> None:
        self._name, self._cameras = model, cameras
        self._faces = log.table.filter(pl.col("role") == "child", pl.col("valence").is_not_null())

    def caption(self, span: intervals.Span) -> str:
        """What the model sees at a segment's start, and where valence is furthest from that."""
        during = self._faces.filter(pl.col("time").is_between(*span, closed="left"))
        if during.is_empty():
            return ""
        view = during.filter(pl.col("view") == pl.col("view").get(pl.col("confidence").arg_max()))
        peak = (view["valence"] - view["valence"][0]).abs().arg_max() or 0
        return " ".join(
            f"{when}: {self._describe(view.row(at, named=True))}" for when, at in (("Before", 0), ("Then", peak))
        )

    def _describe(self, row: dict[str, Any]) -> str:
        video = self._cameras.recordings[int(row["view"]) - 1].video
        time, place = row["time"] - video.offset, [row[key] for key in ("head_x", "head_y", "head_size")]
        key = hashlib.sha256(repr([self._name, _QUESTION, round(time, 3), place]).encode()).hexdigest()[:16]
        entry = Cached("perception", f"{self._cameras.digest(video.path)}/caption-{key}.txt")
        if (words := entry.read()) is None:
            image = next(
                (image for _, image in sample_frames(video.path, RATE, time, time + 1) if image is not None), None
            )
            if image is None:
                return "no picture."
            height, width = image.shape[:2]
            # Only the head, so that the model has no room to invent things in.
            head = Region(place[0] * width, place[1] * height, 1.6 * place[2] * height).crop(image, _SIZE)
            entry.write(words := self._ask(head).encode())
        return words.decode()

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        return hub.captioner(self._name)

    def _ask(self, head: Image) -> str:
        processor, model = self._model
        chat = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": _QUESTION}]}]
        prompt = processor.apply_chat_template(chat, add_generation_prompt=True)
        inputs = processor(text=prompt, images=[head], return_tensors="pt", do_image_splitting=False)
        output = model.generate(**inputs, max_new_tokens=40, do_sample=False)
        return " ".join(processor.decode(output[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True).split())
