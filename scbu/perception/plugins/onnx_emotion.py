"""Valence and arousal from a trained ONNX model: one of EmotiEffLib's, or the user's own."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from pydantic import Field

from scbu.perception.plugin import Frame, FramePlugin, Row
from scbu.perception.video.nets import Region
from scbu.util.errors import InputError


class OnnxEmotion(FramePlugin):
    """Writes valence and arousal from an ONNX model. The defaults suit EmotiEffLib's `enet_b0_8_va_mtl.onnx`."""

    requires = "onnxruntime"
    needs = ("_face", "mouth_covered")
    writes = {"valence": pl.Float64, "arousal": pl.Float64}
    estimates = "from the user's trained model"

    class Options(FramePlugin.Options):
        """The settings under `onnx-emotion:`, for a model that takes one RGB face as (1, 3, size, size)."""

        model: Path
        size: int = Field(default=224, ge=16, le=1024)
        mean: tuple[float, float, float] = (0.485, 0.456, 0.406)
        std: tuple[float, float, float] = (0.229, 0.224, 0.225)
        outputs: tuple[int, int] = (-2, -1)
        """Where valence and arousal are, among its outputs laid end to end."""

    options: Options

    def see(self, frame: Frame, people: list[Row]) -> None:
        """Run the model on each uncovered face among `people` in the `frame`."""
        options = self.options
        for person in people:
            if person.get("_face") is None or person.get("mouth_covered"):
                continue
            x, y, side, angle = person["_face"]
            face = Region(x, y, side / 1.5, angle).crop(frame.image, options.size)
            scaled = ((face / 255 - options.mean) / options.std).transpose(2, 0, 1)[None].astype(np.float32)
            try:
                session = _session(options.model, options.model.stat().st_mtime_ns)
                outputs = np.concatenate(session.run(None, {session.get_inputs()[0].name: scaled}), axis=None)
                # EmotiEffLib's are not bounded.
                person["valence"], person["arousal"] = np.clip(outputs[list(options.outputs)], -1, 1).tolist()
            except Exception as error:  # ONNX Runtime's errors share no other base.
                raise InputError(
                    f"{options.model}: cannot be run on a face of {options.size} pixels ({error})"
                ) from error


@lru_cache(maxsize=1)
def _session(model: Path, modified: int) -> Any:
    from onnxruntime import InferenceSession

    return InferenceSession(model, providers=["CPUExecutionProvider"])
