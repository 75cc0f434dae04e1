"""A visit: who was assessed, and where the recordings and events are."""

import re
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal, TypedDict

from pydantic import Field, field_validator, model_validator

from scbu.records.base import MAX_SECONDS, Format, Listed, Record, Typed, Words

AnyPath = str | PathLike[str]
Direction = Annotated[float, Field(ge=-180, le=180)]
"""Degrees from the seated child's straight ahead, positive to the child's left. 180 is behind, either side."""
Sense = Literal["normal", "loss", "unknown"]

_SEXES = {"m": "male", "boy": "male", "f": "female", "girl": "female", "unknown": None}
_SENSES = {
    "normal": r"normal|typical|ok|passed|corrected|no (\w+ )?loss",
    "unknown": r"unknown|untested|not tested|none given",
    "loss": r"((known|mild|moderate|severe|profound|partial|hearing|vision|visual) )*"
    r"(loss|impaired|impairment|deaf|blind|low vision)",
}


class Child(Typed):
    """What is known about the child."""

    age_months: float | None = Field(default=None, ge=0, le=1200)
    sex: Literal["male", "female"] | None = None
    name: str = Field(default="", exclude=True, repr=False)
    """Used to take the name out of free text. It is never written to a result."""
    hearing: Sense = "unknown"
    vision: Sense = "unknown"

    @field_validator("sex", mode="before")
    @classmethod
    def _read_sex(cls, given: object) -> object:
        return _SEXES.get(given.lower(), given.lower()) if isinstance(given, str) else given

    @field_validator("hearing", "vision", mode="before")
    @classmethod
    def _read_sense(cls, given: object) -> object:
        if not isinstance(given, str):
            return given
        return next((sense for sense, words in _SENSES.items() if re.fullmatch(words, given.lower())), given)


class Video(Typed):
    """One camera's recording, or a log made from it. A plain string is read as its `path`."""

    path: Path
    offset: float = Field(default=0, ge=-MAX_SECONDS, le=MAX_SECONDS)
    """The time on the visit's clock at which the recording starts."""
    direction: Direction | None = None
    """Where the camera stands. The first video's default is 0, facing the child; the others have none."""
    elevation: float = Field(default=0, ge=-60, le=60)
    """Degrees by which the camera is above the child's eyes."""

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, given: object) -> object:
        return {"path": given} if isinstance(given, str | Path) else given


class Recording(Record):
    """A video, and what its file says of itself."""

    video: Video
    seconds: float
    fps: float
    has_sound: bool


class Settings(TypedDict, total=False):
    """The keys of `visit.yaml` that a call or a command may give too. They outrank the file's."""

    codes: AnyPath | None
    protocol: AnyPath | None
    templates: AnyPath | None
    observation: str | None
    face: int | None
    fps: float | None


class Visit(Typed):
    """The content of `visit.yaml`."""

    format: Format = 1
    child: Child = Field(default_factory=Child)
    context: str = ""
    events: Listed[Path] = Field(default_factory=list, max_length=64)
    log: Video | None = None
    """A behaviour log to use in place of running perception on the videos."""
    videos: Listed[Video] = Field(default_factory=list, max_length=64)
    coded: Words | None = None
    room: dict[str, Direction | None] = Field(default_factory=dict)
    """Each target's direction, such as `flower: 40`; `P2.doctor: 135` holds for one instruction."""
    codes: Path | None = None
    """A code map."""
    protocol: Path | None = None
    """A protocol file, or the bare name of a shipped protocol."""
    templates: Path | None = None
    """A folder whose templates replace SCBU's of the same name."""
    observation: str | None = None
    """Which observation or sheet is this visit, in a file that holds several."""
    face: int | None = None
    """Which face is the child's, in a log that holds several."""
    fps: float | None = Field(default=None, gt=0, le=1000)
    """The video's frame rate, for a log that has frame numbers and no times."""

    @property
    def camera(self) -> Video:
        """The first view's camera: as `log` describes it, and otherwise as the first video does."""
        first = self.videos[0] if self.videos else Video(path=Path())
        return first.model_copy(update=self.log.model_dump(exclude_unset=True)) if self.log else first
