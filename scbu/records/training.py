"""How a model is trained, and what a saved one says of itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isnan, nan
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import AllowInfNan, BeforeValidator, Field, ValidationError

from scbu.records.base import Format, Record, Typed
from scbu.util.errors import InputError
from scbu.util.files import explain

CARD_KEY = "scbu"
_Figure = Annotated[float, AllowInfNan(), BeforeValidator(lambda given: nan if given is None else given)]


@dataclass(frozen=True)
class Estimate:
    """A figure, and its 95% interval. What is not defined is NaN, and null in JSON."""

    value: _Figure
    low: _Figure = nan
    high: _Figure = nan

    def __str__(self) -> str:
        reach = "no interval" if isnan(self.low) else f"{self.low:.3f} to {self.high:.3f}"
        return "not defined" if isnan(self.value) else f"{self.value:.3f} ({reach})"


class Schedule(Typed):
    """The settings of one fit."""

    epochs: int = Field(ge=1, le=10_000)
    batch: int = Field(ge=1, le=65_536)
    learning_rate: float = Field(gt=0, le=1)
    weight_decay: float = Field(default=0, ge=0)
    patience: int | None = Field(default=None, ge=1)
    """Stop after this many epochs without a better AUC on validation."""
    cosine: bool = False
    """The learning rate falls to 0 over the epochs."""
    mixed_precision: bool = False


class Card(Record):
    """What a saved model says of itself.

    Each method's own card adds what its model is built from, and narrows `method` to its name.
    """

    format: Format = 1
    method: str


_Card = TypeVar("_Card", bound=Card)


def read_card(metadata: Mapping[str, str], kind: type[_Card], file: Path) -> _Card:
    """Return the card of class `kind` from the `metadata` of the model in `file`."""
    if CARD_KEY not in metadata:
        raise InputError(f"{file}: not a model that SCBU saved")
    try:
        return kind.model_validate_json(metadata[CARD_KEY])
    except ValidationError as error:
        raise InputError(f"{file}: not the kind of model that is needed here ({explain(error)})") from error
