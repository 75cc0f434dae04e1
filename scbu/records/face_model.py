"""The multi-scale face model's settings, and the card of a saved one."""

from typing import Annotated, Literal

from pydantic import Field

from scbu.records.base import Format, Listed, Record, Typed
from scbu.records.training import Card, Schedule

SMILE_LABELS = ("smile", "smiles", "smiling", "happy")


class FaceSettings(Typed):
    """A preset, or a user's file of the same keys."""

    format: Format = 1
    backbone: str
    """A DINOv2 model, by its Hugging Face name or its folder. Each branch starts from its first layers."""
    layers: int = Field(ge=1, le=48)
    frozen_layers: int = Field(default=0, ge=0)
    """How many of those are not trained."""
    scales: Listed[int] = Field(min_length=1, max_length=8)
    """Each branch's side, in pixels."""
    dropout: float = Field(ge=0, lt=1)
    schedule: Schedule
    other_learning_rates: Listed[Annotated[float, Field(gt=0, le=1)]] = Field(default_factory=list, max_length=30)
    """Tried in the folds too. The best mean AUC on validation wins."""
    folds: int = Field(default=5, ge=2, le=20)
    keep_heads: float = Field(gt=0, le=1)
    keep_channels: float = Field(gt=0, le=1)
    """The shares of attention heads and of hidden channels that pruning leaves in each layer."""
    fine_tuning: Schedule
    calibration_images: int = Field(default=256, ge=1, le=2048)
    """How many of the training faces are used for pruning and for quantising."""


class Shape(Record):
    """What a network is built from."""

    scales: list[int]
    layers: int
    patch: int
    width: int
    heads: int
    head_size: int
    channels: int
    dropout: float


class FaceCard(Card):
    """What a saved face model says of itself.

    Its input is a batch of RGB faces from 0 to 1, channels first, at the largest scale.
    """

    method: Literal["face"] = "face"
    shape: Shape
    label: str
    """What a high score means."""
    threshold: float = Field(gt=0, lt=1)
    grey: bool
    """It has seen no colour, so it is given none."""
