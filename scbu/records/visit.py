"""A visit: who was assessed, and where the recordings and events are."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from scbu.records.base import MAX_SECONDS, Format, Typed
from scbu.records.event import CHILD_BEHAVIORS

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
    """One camera's recording."""

    path: Path
    offset: float = Field(default=0, ge=-MAX_SECONDS, le=MAX_SECONDS)
    """The time on the visit's clock at which the recording starts."""
    direction: Direction | None = None
    """Where the camera stands. The first video's default is 0, facing the child; the others have none."""
    elevation: float = Field(default=0, ge=-60, le=60)
    """Degrees by which the camera is above the child's eyes."""


class Visit(Typed):
    """The content of `visit.yaml`."""

    format: Format = 1
    child: Child = Field(default_factory=Child)
    context: str = ""
    events: Path | None = None
    log: Path | None = None
    """A behaviour log to use in place of running perception on the videos."""
    videos: list[Video] = Field(default_factory=list, max_length=64)
    coded: frozenset[str] | None = None
    room: dict[str, Direction | None] = Field(default_factory=dict)
    """Each target's direction, such as `flower: 40`; `P2.doctor: 135` holds for one instruction."""

    @field_validator("videos", "coded", mode="before")
    @classmethod
    def _read_list(cls, given: object, info: ValidationInfo) -> object:
        if info.field_name == "coded":
            return re.findall(r"\w+", given) if isinstance(given, str) else given
        items = given if isinstance(given, list) else [given]
        return [{"path": item} if isinstance(item, str) else item for item in items]

    @field_validator("coded")
    @classmethod
    def _known_behaviors(cls, given: frozenset[str]) -> frozenset[str]:
        coded = frozenset(behavior.lower() for behavior in given)
        if unknown := coded - {*CHILD_BEHAVIORS, "hidden"}:
            raise ValueError(f"'{min(unknown)}' is not one of {', '.join(CHILD_BEHAVIORS)}")
        return coded - {"hidden"}
