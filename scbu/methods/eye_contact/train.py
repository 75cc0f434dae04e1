"""Trains a fold's two streams, and scores clips and whole recordings with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Self

import numpy as np

from scbu.methods.eye_contact.cohort import Clip, CodedSession
from scbu.methods.eye_contact.dataset import ClipView, FeatureReader, SegmentDataset, SnippetReader, augment
from scbu.methods.eye_contact.network import ResNetBackbone, TwoStreams
from scbu.methods.training import loop
from scbu.perception.video.contact_model import as_logits
from scbu.perception.video.fusion import Scores
from scbu.records.eye_contact import STREAMS, Recipe


@dataclass
class Trainer:
    """Trains and runs one recipe's models on one cohort's frames. Use it in a `with` block."""

    recipe: Recipe
    backbone: ResNetBackbone
    sessions: Sequence[CodedSession]

    def __enter__(self) -> Self:
        frame_caches = [frame_cache for session in self.sessions for frame_cache in session.frame_caches]
        self.views = max(len(session.frame_caches) for session in self.sessions)
        # A crop differs each time, so what follows it cannot be computed once.
        self._readers = {
            name: FeatureReader(name, stream, frame_caches)
            if self.recipe.streams[name].crop == "none"
            else SnippetReader(name)
            for name, stream in self._pretrained().streams.items()
        }
        return self

    def __exit__(self, *_: object) -> None:
        for reader in self._readers.values():
            reader.close()

    def train(
        self, train: Sequence[Clip], validation: Sequence[Clip], seed: int, title: str
    ) -> tuple[TwoStreams, dict[str, loop.History]]:
        """Fit a new model to the `train` clips, and return it with each stream's history.

        Each stream learns alone from every view, and keeps its best epoch on the `validation` clips. The `seed` makes
        it repeat, and `title` names its progress bar.
        """
        train_samples = _samples(train)
        validation_samples = _samples(validation)
        histories = {}
        share = float(np.mean([sample.contact for sample in train_samples]))
        with loop.seeded(seed):
            model = self._pretrained()
            for name, own in self.recipe.streams.items():
                reader = self._readers[name]
                histories[name] = loop.fit(
                    reader.model(model.streams[name]),
                    SegmentDataset(reader, train_samples, own.segments, training=True),
                    own.schedule,
                    SegmentDataset(reader, validation_samples, own.segments),
                    augment=None if own.crop == "none" else partial(augment, crop=own.crop, is_flow=name == "flow"),
                    positive_weight=(1 - share) / share if self.recipe.balance else 1,
                    name=f"{title}, {name}",
                )
        return model.eval(), histories

    def score_clips(self, model: TwoStreams, clips: Sequence[Clip]) -> Scores:
        """Return the `model`'s probability for each view, each stream and each of the `clips`."""
        scores = np.full((self.views, len(STREAMS), len(clips)), np.nan)
        views, numbers = np.transpose([(view, number) for number, clip in enumerate(clips) for view in clip.views])
        for stream, (name, own) in enumerate(self.recipe.streams.items()):
            scores[views, stream, numbers] = self._predict(model, name, _samples(clips), own.segments)
        return scores

    def scan(self, model: TwoStreams, session: CodedSession) -> Scores:
        """Return the `model`'s logit for each view, stream and step of a whole `session`, without using its coding."""
        stride = self.recipe.sampling.stride
        steps = ceil(session.seconds / self.recipe.sampling.step)
        logits = np.full((self.views, len(STREAMS), steps), np.nan)
        for view, frame_cache in enumerate(session.frame_caches):
            frames = np.intersect1d(frame_cache.frames, np.arange(steps) * stride)
            samples = [ClipView(frame_cache, frame) for frame in frames[:, None]]
            for stream, name in enumerate(STREAMS if samples else ()):
                logits[view, stream, frames // stride] = as_logits(self._predict(model, name, samples, 1))
        return logits

    def _predict(self, model: TwoStreams, name: str, samples: Sequence[ClipView], segments: int) -> Scores:
        reader, schedule = self._readers[name], self.recipe.streams[name].schedule
        return loop.predict(reader.model(model.streams[name]), SegmentDataset(reader, samples, segments), schedule)[1]

    def _pretrained(self) -> TwoStreams:
        return TwoStreams(self.recipe, self.backbone.architecture, self.backbone.weights)


def _samples(clips: Sequence[Clip]) -> list[ClipView]:
    return [
        ClipView(frame_cache, frames, clip.contact) for clip in clips for frame_cache, frames in clip.views.values()
    ]
