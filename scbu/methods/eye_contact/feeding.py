"""What the training loop is fed: each clip of each view, as snippets from equal segments of it."""

import tempfile
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import Dataset

from scbu.methods.eye_contact.films import Film, Frames
from scbu.methods.eye_contact.network import Consensus, Stream
from scbu.methods.training.loop import device
from scbu.util import progress
from scbu.util.files import cache_folder

_BATCH = 32


class Sample(NamedTuple):
    """A clip as one view saw it."""

    film: Film
    frames: Frames
    contact: bool = False


class Feed:
    """One stream's snippets, as they are stored."""

    def __init__(self, name: str) -> None:
        self.name = name

    def read(self, film: Film, frames: Frames) -> Tensor:
        """A row per frame."""
        return torch.from_numpy(np.stack([film.snippet(self.name, frame) for frame in frames.tolist()]))

    def model(self, stream: Stream) -> nn.Module:
        """The part of a stream that takes these clips."""
        return Consensus(stream)

    def close(self) -> None:
        """Let go of what it holds."""


class ComputedFeed(Feed):
    """The snippets after a stream's fixed part. No label touches that, so all folds and epochs share it."""

    def __init__(self, name: str, stream: Stream, films: Sequence[Film]) -> None:
        super().__init__(name)
        self._file = tempfile.TemporaryFile(dir=cache_folder("perception"))  # noqa: SIM115
        self._firsts, rows = dict[Film, int](), 0
        fixed = stream.fixed.to(device()).eval()
        with progress.bar(f"Running the fixed layers ({name})", len(films), "video") as bar, torch.no_grad():
            for film in films:
                self._firsts[film], rows = rows, rows + len(film.frames)
                for frames in np.split(film.frames, range(_BATCH, len(film.frames), _BATCH)):
                    features = fixed(super().read(film, frames).to(device())).half().cpu().numpy()
                    self._file.write(features.tobytes())
                bar.update()
        self._shape = features.shape[1:]

    def read(self, film: Film, frames: Frames) -> Tensor:
        """A row per frame."""
        found = np.empty((len(frames), *self._shape), np.float16)
        for row, place in zip(found, self._firsts[film] + np.searchsorted(film.frames, frames), strict=True):
            self._file.seek(int(place) * row.nbytes)
            self._file.readinto(row)
        return torch.from_numpy(found)

    def model(self, stream: Stream) -> nn.Module:
        """The part of a stream that takes these clips."""
        return Consensus(stream.learned)

    def close(self) -> None:
        """Delete the features."""
        self._file.close()


class Segmented(Dataset[tuple[Tensor, float]]):
    """A snippet from each segment: anywhere in it for training, and otherwise its middle."""

    def __init__(self, feed: Feed, samples: Sequence[Sample], segments: int, training: bool = False) -> None:
        self._feed, self._samples, self._segments, self._training = feed, samples, segments, training

    def __len__(self) -> int:
        return len(self._samples)

    def __getitem__(self, index: int) -> tuple[Tensor, float]:
        film, frames, contact = self._samples[index]
        within = torch.rand(self._segments).double().numpy() if self._training else 0.5
        picked = ((np.arange(self._segments) + within) * len(frames) / self._segments).astype(int)
        return self._feed.read(film, frames[picked]), float(contact)
