"""Trains a fold's two streams, and scores clips and whole recordings with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Self

import numpy as np

from scbu.methods.eye_contact.cohort import Clip, Session
from scbu.methods.eye_contact.dataset import ComputedFeed, Feed, Sample, Segmented, augment
from scbu.methods.eye_contact.network import Backbone, TwoStreams
from scbu.methods.training import loop
from scbu.perception.video.contact_model import as_logits
from scbu.perception.video.fusion import Scores
from scbu.records.eye_contact import STREAMS, Recipe


@dataclass
class Learner:
    """One recipe, on one cohort's frames. Use it in a `with` block."""

    recipe: Recipe
    backbone: Backbone
    sessions: Sequence[Session]

    def __enter__(self) -> Self:
        films = [film for session in self.sessions for film in session.films]
        self.views = max(len(session.films) for session in self.sessions)
        # A crop differs each time, so what follows it cannot be computed once.
        self._feeds = {
            name: ComputedFeed(name, stream, films) if self.recipe.streams[name].crop == "none" else Feed(name)
            for name, stream in self._pretrained().streams.items()
        }
        return self

    def __exit__(self, *_: object) -> None:
        for feed in self._feeds.values():
            feed.close()

    def train(
        self, train: Sequence[Clip], validation: Sequence[Clip], seed: int, title: str
    ) -> tuple[TwoStreams, dict[str, loop.History]]:
        """Each stream learns alone from every view, and keeps its best epoch on validation."""
        taught, checked, histories = _samples(train), _samples(validation), {}
        share = float(np.mean([sample.contact for sample in taught]))
        with loop.seeded(seed):
            model = self._pretrained()
            for name, own in self.recipe.streams.items():
                feed = self._feeds[name]
                histories[name] = loop.fit(
                    feed.model(model.streams[name]),
                    Segmented(feed, taught, own.segments, training=True),
                    own.schedule,
                    Segmented(feed, checked, own.segments),
                    augment=None if own.crop == "none" else partial(augment, crop=own.crop, is_flow=name == "flow"),
                    positive_weight=(1 - share) / share if self.recipe.balance else 1,
                    name=f"{title}, {name}",
                )
        return model.eval(), histories

    def score_clips(self, model: TwoStreams, clips: Sequence[Clip]) -> Scores:
        """Probabilities for each view, stream and clip."""
        scores = np.full((self.views, len(STREAMS), len(clips)), np.nan)
        views, numbers = np.transpose([(view, number) for number, clip in enumerate(clips) for view in clip.views])
        for stream, (name, own) in enumerate(self.recipe.streams.items()):
            scores[views, stream, numbers] = self._predict(model, name, _samples(clips), own.segments)
        return scores

    def scan(self, model: TwoStreams, session: Session) -> Scores:
        """Logits for each view, stream and step of a whole recording. It knows nothing of the coding."""
        stride, steps = self.recipe.sampling.stride, ceil(session.seconds / self.recipe.sampling.step)
        logits = np.full((self.views, len(STREAMS), steps), np.nan)
        for view, film in enumerate(session.films):
            frames = np.intersect1d(film.frames, np.arange(steps) * stride)
            samples = [Sample(film, frame) for frame in frames[:, None]]
            for stream, name in enumerate(STREAMS if samples else ()):
                logits[view, stream, frames // stride] = as_logits(self._predict(model, name, samples, 1))
        return logits

    def _predict(self, model: TwoStreams, name: str, samples: Sequence[Sample], segments: int) -> Scores:
        feed, schedule = self._feeds[name], self.recipe.streams[name].schedule
        return loop.predict(feed.model(model.streams[name]), Segmented(feed, samples, segments), schedule)[1]

    def _pretrained(self) -> TwoStreams:
        return TwoStreams(self.recipe, self.backbone.architecture, self.backbone.weights)


def _samples(clips: Sequence[Clip]) -> list[Sample]:
    return [Sample(film, frames, clip.contact) for clip in clips for film, frames in clip.views.values()]
