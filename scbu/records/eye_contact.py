"""How an eye-contact model is made, and what a saved one says of itself."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from scbu.records.base import Format, Typed
from scbu.records.training import Card, Schedule

STREAMS = ("rgb", "flow")
MOST_VIEWS = 8
Adult = Literal["doctor", "parent"]


class Sampling(Typed):
    """How a video becomes snippets. A snippet is a frame, with the optical flow that led up to it."""

    rate: float = Field(ge=2, le=60)
    """Frames per second."""
    size: int = Field(ge=32, le=1024)
    """The side of the square to which each frame is squeezed."""
    flows: int = Field(ge=1, le=16)
    stride: int = Field(default=1, ge=1, le=30)
    """In a whole recording, one frame in this many is scored."""

    @property
    def step(self) -> float:
        """Seconds between the scored frames."""
        return self.stride / self.rate


class StreamRecipe(Typed):
    """One stream's network, and its training."""

    size: int = Field(ge=32, le=1024)
    segments: int = Field(ge=1, le=64)
    """Snippets taken from each clip."""
    stages: int = Field(default=4, ge=0, le=4)
    """How many of the ResNet's stages follow its stem."""
    frozen: bool = False
    """The pretrained part is left as it is."""
    added: int = Field(default=0, ge=0, le=2048)
    """The width of a new stage after the pretrained ones, if there is one."""
    dropout: float = Field(ge=0, lt=1)
    crop: Literal["none", "multi_scale", "random_resized"] = "none"
    """With any crop, half the training clips are also mirrored."""
    schedule: Schedule


class Recipe(Typed):
    """The content of a preset."""

    format: Format = 1
    backbone: str
    """A ResNet's Hugging Face name, or its folder."""
    sampling: Sampling
    rgb: StreamRecipe
    flow: StreamRecipe
    longest_other: float | None = Field(default=None, ge=0.5)
    """Seconds. A longer time without eye contact is cut into several clips."""
    balance: bool = False
    """Both kinds of clip weigh the same in the loss."""

    @property
    def streams(self) -> dict[str, StreamRecipe]:
        """Each stream's recipe, by its name."""
        return {"rgb": self.rgb, "flow": self.flow}


class EpisodeRule(Typed):
    """How scores become episodes. It is chosen on validation."""

    window: int = Field(ge=1)
    """How many scored frames are averaged."""
    thresholds: list[float] = Field(min_length=1)
    """The score at which eye contact is found, for one view, two views, and so on."""

    @model_validator(mode="after")
    def _is_centred(self) -> Self:
        if self.window % 2 == 0:
            raise ValueError("the window must be odd")
        return self


class ContactCard(Card):
    """What is needed to build a trained model again, and to run it."""

    method: Literal["eye-contact"] = "eye-contact"
    recipe: Recipe
    resnet: dict[str, Any]
    """The backbone's architecture."""
    adult: Adult
    """Eye contact with anyone else is not what it learned."""
    synthetic: bool
    """It has learned from rendered scenes."""
    shuffled: bool
    """It has learned from shuffled labels, as a control."""
    finding: EpisodeRule
