"""One fold of the cross-validation: train, choose on validation, and only then score the test children."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from scbu.methods.eye_contact.cohort import Clip, Fold
from scbu.methods.eye_contact.episodes import ScoredRecording, choose_finding
from scbu.methods.eye_contact.network import TwoStreams
from scbu.methods.eye_contact.train import Trainer
from scbu.methods.training import export
from scbu.methods.training.loop import History
from scbu.perception.video.fusion import Scores, fuse
from scbu.records.eye_contact import Adult, ContactCard
from scbu.util import progress
from scbu.util.errors import InputError
from scbu.util.files import digest


class FoldCard(ContactCard):
    """The card of a fold's saved weights. It also says what they came from, so that a run can be resumed."""

    inputs: str
    histories: dict[str, History]


@dataclass(frozen=True)
class FoldResult:
    """A fold's model, what was chosen on its validation children, and its scores for its test children."""

    fold: Fold
    file: Path
    card: FoldCard
    validation_f1: float
    best_view: int
    clips: list[Clip]
    scores: Scores
    scans: dict[int, ScoredRecording]


@dataclass(frozen=True)
class CrossValidation:
    """Trains and tests the folds of one run, and holds what they share."""

    trainer: Trainer
    clips: Sequence[Clip]
    adult: Adult
    seed: int
    shuffled: bool

    def run_fold(self, fold: Fold, file: Path) -> FoldResult:
        """Train and test one `fold`. Its weights are saved to `file`, or read from it if they are there."""
        train, validation, test = ([clip for clip in self.clips if clip.session in part] for part in fold)
        if self.shuffled:
            train, validation = (_shuffled(clips, self.seed) for clips in (train, validation))
        model, card = self._trained(fold, train, validation, file)
        validation_scores = self.trainer.score_clips(model, validation)
        labels = [clip.contact for clip in validation]
        singles = [f1_score(labels, fuse(view[None]) >= 0.5) for view in validation_scores]
        return FoldResult(
            fold,
            file,
            card,
            validation_f1=float(f1_score(labels, fuse(validation_scores) >= 0.5)),
            best_view=int(np.argmax(singles)),
            clips=test,
            scores=self.trainer.score_clips(model, test),
            scans=self._scans(model, fold.test),
        )

    def _trained(
        self, fold: Fold, train: list[Clip], validation: list[Clip], file: Path
    ) -> tuple[TwoStreams, FoldCard]:
        trainer, sessions = self.trainer, self.trainer.sessions
        used = [(s.truth, [(f.key, f.shift) for f in s.frame_caches]) for s in sessions]
        inputs = digest(trainer.recipe, trainer.backbone.digest, used, fold, self.adult, self.seed, self.shuffled)
        saved = None
        with suppress(InputError):  # Not there, or damaged.
            saved = load_fold(file)
        if saved:
            if saved[1].inputs != inputs:
                raise InputError(f"{file}: from other data or settings, and it would be replaced; write elsewhere")
            progress.log.info("%s was trained already", file.name)
            return saved
        model, histories = trainer.train(train, validation, self.seed, file.stem)
        card = FoldCard(
            recipe=trainer.recipe,
            resnet=trainer.backbone.architecture,
            adult=self.adult,
            synthetic=sessions[0].synthetic,
            shuffled=self.shuffled,
            finding=choose_finding(list(self._scans(model, fold.validation).values())),
            inputs=inputs,
            histories=histories,
        )
        export.save_weights(model, card, file)
        return model, card

    def _scans(self, model: TwoStreams, numbers: Sequence[int]) -> dict[int, ScoredRecording]:
        sessions, step = self.trainer.sessions, self.trainer.recipe.sampling.step
        return {n: ScoredRecording(self.trainer.scan(model, sessions[n]), sessions[n].truth, step) for n in numbers}


def load_fold(file: Path) -> tuple[TwoStreams, FoldCard]:
    """Load a fold's model and its card from `file`. It needs no download."""
    return export.load_weights(file, FoldCard, lambda card: TwoStreams(card.recipe, card.resnet))


def _shuffled(clips: Sequence[Clip], seed: int) -> list[Clip]:
    labels = np.random.default_rng(seed).permutation([clip.contact for clip in clips]).tolist()
    return [clip._replace(contact=label) for clip, label in zip(clips, labels, strict=True)]
