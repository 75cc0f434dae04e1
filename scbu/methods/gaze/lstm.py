"""The paper's LSTM, and one fit of it. Needs the `train` extra."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.utils.data import Dataset

from scbu.formats.cohort import MAX_VISITS
from scbu.formats.visit_yaml import open_visit
from scbu.methods.gaze.areas import AREAS
from scbu.methods.gaze.cohort import Child
from scbu.methods.gaze.records import GazeCard, LstmSweep
from scbu.methods.gaze.windows import one_hot, windows_of
from scbu.methods.training import export, loop
from scbu.methods.training.metrics import Floats
from scbu.pipeline.provenance import origin_of
from scbu.util.cache import Cached, Origin
from scbu.util.files import digest


class Lstm(nn.Module):
    """From windows of one-hot areas to a logit each, read from the last cell."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.cells, self.output = nn.LSTM(len(AREAS), hidden, batch_first=True), nn.Linear(hidden, 1)

    def forward(self, windows: Tensor) -> Tensor:
        """The logits."""
        logits: Tensor = self.output(self.cells(windows)[0][:, -1])
        return logits


class Windows(Dataset[tuple[Tensor, int]]):
    """Some children's windows, each with its child's label."""

    def __init__(self, children: Sequence[Child], rate: float, window: int, shift: int) -> None:
        each = [windows_of(child, rate, window, shift) for child in children]
        self.counts, self.codes = list(map(len, each)), np.concatenate(each)
        self.labels = np.repeat([int(child.label == "ASD") for child in children], self.counts)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        return torch.from_numpy(one_hot(self.codes[index])), self.labels[index]


def fitted(
    train: Sequence[Child], validation: Sequence[Child], sweep: LstmSweep, window: int, shift: int, seed: int
) -> tuple[Lstm, GazeCard]:
    """The model at its best epoch on validation. Fits are cached, so a sweep that was stopped goes on."""
    learned, checked = (Windows(children, sweep.rate, window, shift) for children in (train, validation))
    seen = sorted(each.digest for child in (*train, *validation) for each in child.recordings)
    data = [(part.codes.tobytes().hex(), part.labels.tolist()) for part in (learned, checked)]
    code = [torch.__version__, *(Path(str(file)).read_text("utf-8") for file in (__file__, loop.__file__))]
    key = digest(data, seen, sweep.model_dump(exclude={"windows", "shifts"}), window, shift, seed, code)
    origins = [_origin(each.entry.path, each.digest) for child in (*train, *validation) for each in child.recordings]
    entry = Cached("gaze", f"{key}.weights", origins)
    if saved := entry.read():
        described, _, weights = saved.partition(b"\n")
        (model := Lstm(sweep.hidden)).load_state_dict(safetensors.torch.load(weights))
        return model.eval(), GazeCard.model_validate_json(described)
    with loop.seeded(seed):
        model, positive = Lstm(sweep.hidden), float(learned.labels.mean())
        history = loop.fit(
            model,
            learned,
            sweep.schedule,
            checked,
            positive_weight=(1 - positive) / positive,
            name=f"Window {window}, shift {shift}",
        )
    card = GazeCard(
        rate=sweep.rate,
        window=window,
        shift=shift,
        hidden=sweep.hidden,
        epoch=history.kept,
        validation_auc=history.validation_auc[history.kept - 1],
        seen=seen,
    )
    tensors = {name: tensor.cpu().clone() for name, tensor in model.state_dict().items()}
    entry.write(card.model_dump_json().encode() + b"\n" + safetensors.torch.save(tensors))
    return model, card


@lru_cache(maxsize=MAX_VISITS)
def _origin(path: Path, points: str) -> Origin:
    """Worked out once for all of a sweep's fits, unless the points have changed."""
    return origin_of(path, open_visit(path, {}))


def probabilities(model: Lstm, card: GazeCard, children: Sequence[Child], sweep: LstmSweep) -> list[Floats]:
    """For each child, those of their windows."""
    windows = Windows(children, card.rate, card.window, card.shift)
    return np.split(loop.predict(model, windows, sweep.schedule)[1], np.cumsum(windows.counts)[:-1])


def load(file: Path) -> tuple[Lstm, GazeCard]:
    """A saved `model.safetensors`."""
    return export.load_weights(file, GazeCard, lambda card: Lstm(card.hidden))


def save(model: Lstm, card: GazeCard, folder: Path) -> None:
    """As `model.safetensors` and `model.onnx`."""
    export.save_weights(model, card, folder / "model.safetensors")
    export.save_onnx(export.as_onnx(model, torch.zeros(2, card.window, len(AREAS))), card, folder / "model.onnx")
